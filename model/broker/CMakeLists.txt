# It links no other target, so it sees no design, plan, client or guarantee.
ackcheck_library(ackcheck_broker)
find_package(Boost REQUIRED)
target_link_libraries(ackcheck_broker PRIVATE Boost::headers)
