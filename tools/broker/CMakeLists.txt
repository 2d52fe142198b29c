find_package(rabbitmq-c REQUIRED)

ackcheck_library(ackcheck_broker)
target_link_libraries(ackcheck_broker PUBLIC ackcheck_model
                      PRIVATE ackcheck_sim ackcheck_traces rabbitmq::rabbitmq Threads::Threads)
