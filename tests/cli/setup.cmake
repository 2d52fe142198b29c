find_package(nlohmann_json REQUIRED)
target_link_libraries(tests_cli PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(tests_cli PRIVATE ACKCHECK_BIN_DIR="$<TARGET_FILE_DIR:ackcheck>")
add_dependencies(tests_cli ackcheck)
