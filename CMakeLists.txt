cmake_minimum_required(VERSION 3.25)
project(ackcheck VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Simulator and model checker for RabbitMQ delivery semantics")

option(ACKCHECK_TOOLS "Build the ackcheck command" ${PROJECT_IS_TOP_LEVEL})
option(ACKCHECK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(ACKCHECK_SVG "Build ackcheck::svg, which needs Graphviz" OFF
                       "NOT ACKCHECK_TOOLS;NOT ACKCHECK_TESTS" ON)
option(ACKCHECK_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

function(ackcheck_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                         -Wno-missing-field-initializers $<$<BOOL:${ACKCHECK_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # When optimising, g++ 12 raises these falsely inside std::string.
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # The stable_sort of libstdc++ 12 uses a function that the library itself deprecates.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()

# Each folder is one library, and sees only the headers of the libraries that it links.
function(ackcheck_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  # A subfolder with a CMakeLists.txt of its own is another target.
  file(GLOB nested_lists */CMakeLists.txt)
  foreach(nested_list IN LISTS nested_lists)
    cmake_path(GET nested_list PARENT_PATH nested)
    file(GLOB_RECURSE nested_sources ${nested}/*.cpp)
    list(REMOVE_ITEM sources ${nested_sources})
  endforeach()
  add_library(${target} STATIC ${sources})
  ackcheck_target_defaults(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  set_property(GLOBAL APPEND PROPERTY ACKCHECK_LIBRARIES ${target})
endfunction()

add_subdirectory(model)
add_subdirectory(sim)
add_subdirectory(traces)
add_subdirectory(properties)

if(ACKCHECK_TOOLS)
  add_subdirectory(tools)
endif()
# After the command, which must not link a test library.
add_subdirectory(properties/testing)
add_subdirectory(properties/package)
if(ACKCHECK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples/library)
  add_subdirectory(tools/dev/bench/library)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "ackcheck")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Charts are laid out with the widths of Arial, which this font shares.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-liberation)
  # For use as a library.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS
      "libfmt-dev, libyaml-dev, libpcre2-dev, pkgconf, libgmock-dev, librapidcheck-dev")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Finds the ways in which a design can lose a message.")
  include(CPack)
endif()
