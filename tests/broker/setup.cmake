target_include_directories(tests_broker PRIVATE ${PROJECT_SOURCE_DIR}/tools/broker)
