# Gives ackcheck::ackcheck; ackcheck::testing where GoogleTest and RapidCheck are there; and
# ackcheck::svg where Graphviz is. To insist on those two, name them as COMPONENTS.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Threads)
find_dependency(PkgConfig)
pkg_check_modules(libyaml QUIET IMPORTED_TARGET yaml-0.1)
pkg_check_modules(libpcre2 QUIET IMPORTED_TARGET libpcre2-8)
if(NOT libyaml_FOUND OR NOT libpcre2_FOUND)
  set(ackcheck_FOUND FALSE)
  set(ackcheck_NOT_FOUND_MESSAGE "ackcheck needs libyaml and PCRE2 (libyaml-dev, libpcre2-dev)")
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/core.cmake)

if(NOT TARGET GTest::gmock)
  find_package(GTest QUIET)
endif()
if(NOT TARGET rapidcheck)
  find_package(rapidcheck QUIET)
endif()
if(TARGET GTest::gmock AND TARGET rapidcheck)
  include(${CMAKE_CURRENT_LIST_DIR}/testing.cmake OPTIONAL)
endif()

pkg_check_modules(graphviz QUIET IMPORTED_TARGET libgvc libcgraph)
if(graphviz_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/svg.cmake OPTIONAL)
endif()

foreach(component IN LISTS ackcheck_FIND_COMPONENTS)
  if(ackcheck_FIND_REQUIRED_${component} AND NOT TARGET ackcheck::${component})
    set(ackcheck_FOUND FALSE)
    set(ackcheck_NOT_FOUND_MESSAGE
        "there is no ackcheck::${component}: testing needs GoogleTest with gMock and RapidCheck, and "
        "svg needs Graphviz, both when ackcheck is built and now")
  endif()
endforeach()
