ackcheck_library(ackcheck_sim)

find_package(Boost REQUIRED)
target_link_libraries(ackcheck_sim PUBLIC ackcheck_model PRIVATE Boost::headers Threads::Threads)
