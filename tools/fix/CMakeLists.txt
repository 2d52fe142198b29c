find_package(nlohmann_json REQUIRED)

ackcheck_library(ackcheck_fix)
target_link_libraries(ackcheck_fix PUBLIC ackcheck_properties PRIVATE nlohmann_json::nlohmann_json)
# It builds on the remedies and the reports of properties/, which users do not see.
target_include_directories(ackcheck_fix PRIVATE ${PROJECT_SOURCE_DIR})
