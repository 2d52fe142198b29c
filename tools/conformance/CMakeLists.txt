find_package(rabbitmq-c REQUIRED)

ackcheck_library(ackcheck_conformance)
target_link_libraries(ackcheck_conformance PUBLIC ackcheck_formats
                      PRIVATE ackcheck_sim ackcheck_traces rabbitmq::rabbitmq Threads::Threads)
