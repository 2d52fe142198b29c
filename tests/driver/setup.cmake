target_include_directories(tests_driver PRIVATE ${PROJECT_SOURCE_DIR}/tools/conformance)
