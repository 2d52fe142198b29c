find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# What every test executable shares. Helpers for all of them go in tests/support, as headers.
add_library(tests_common INTERFACE)
target_include_directories(tests_common INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tests_common INTERFACE ACKCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
get_property(libraries GLOBAL PROPERTY ACKCHECK_LIBRARIES)
target_link_libraries(tests_common INTERFACE ${libraries} fmt::fmt GTest::gmock GTest::gtest_main
                      rapidcheck)

# Under a sanitizer the invariants would take many minutes, and find nothing more.
set(environment RC_PARAMS=seed=1)
if(NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  list(APPEND environment ACKCHECK_INVARIANTS=1)
endif()

# One executable, tests_NAME, for each subfolder that has sources.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(tests_${folder} ${sources})
  ackcheck_target_defaults(tests_${folder})
  target_link_libraries(tests_${folder} PRIVATE tests_common)
  # The time goes into the libraries; optimising the tests themselves only slows the build.
  target_compile_options(tests_${folder} PRIVATE -O0)
  add_test(NAME ${folder} COMMAND tests_${folder} --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${environment}")
  # For what only this folder needs, such as another library or a test label.
  include(${folder}/setup.cmake OPTIONAL)
endforeach()
