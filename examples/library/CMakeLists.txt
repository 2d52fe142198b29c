# A project of its own that tests its messaging design with ackcheck:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE_ACKCHECK_IS_INSTALLED   # or -DACKCHECK_GIT=URL
#   cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.25)
project(orders LANGUAGES CXX)

find_package(GTest REQUIRED)
find_package(range-v3 REQUIRED)

set(ACKCHECK_GIT "" CACHE STRING "Fetch ackcheck from this URL instead of using an installed one")
set(ACKCHECK_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
if(ACKCHECK_GIT)
  include(FetchContent)
  FetchContent_Declare(ackcheck GIT_REPOSITORY ${ACKCHECK_GIT} GIT_TAG ${ACKCHECK_GIT_TAG})
  FetchContent_MakeAvailable(ackcheck)
elseif(NOT TARGET ackcheck::testing)
  find_package(ackcheck 0.1 REQUIRED COMPONENTS testing)
endif()

enable_testing()

add_executable(orders_report report.cpp)
target_link_libraries(orders_report PRIVATE ackcheck::ackcheck)
add_test(NAME orders_report COMMAND orders_report)

add_executable(orders_test orders_test.cpp)
target_link_libraries(orders_test PRIVATE ackcheck::testing GTest::gtest_main range-v3::range-v3)
add_test(NAME orders_test COMMAND orders_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(orders_test PROPERTIES ENVIRONMENT
                     "RC_PARAMS=seed=1;ACKCHECK_OUT=${CMAKE_CURRENT_BINARY_DIR}/ackcheck-out")
