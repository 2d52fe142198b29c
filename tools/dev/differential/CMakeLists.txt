# Compares checks with and without reductions: in the tests, from seeds, and under libFuzzer.
add_library(differential STATIC comparison.cpp near_sound.cpp)
ackcheck_target_defaults(differential)
target_include_directories(differential PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(differential PUBLIC ackcheck_properties PRIVATE fmt::fmt)

add_executable(ackcheck-differential campaign.cpp)
ackcheck_target_defaults(ackcheck-differential)
target_link_libraries(ackcheck-differential PRIVATE differential fmt::fmt)
set_target_properties(ackcheck-differential PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/bin)
