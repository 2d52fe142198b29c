target_link_libraries(tests_reductions PRIVATE differential)
target_include_directories(tests_reductions PRIVATE ${PROJECT_SOURCE_DIR})
# It takes longest, so it starts first. Under a sanitizer, it draws a third of the designs.
set_tests_properties(reductions PROPERTIES COST 1000)
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  set_tests_properties(reductions PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=33")
endif()
