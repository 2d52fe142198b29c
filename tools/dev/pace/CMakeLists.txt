find_package(rabbitmq-c REQUIRED)

add_executable(ackcheck-pace pace.cpp)
ackcheck_target_defaults(ackcheck-pace)
set_target_properties(ackcheck-pace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_include_directories(ackcheck-pace PRIVATE ../../conformance)
target_link_libraries(ackcheck-pace PRIVATE ackcheck_conformance ackcheck_review rabbitmq::rabbitmq fmt::fmt)
