add_subdirectory(broker)

ackcheck_library(ackcheck_model)
find_package(Boost REQUIRED)
target_link_libraries(ackcheck_model PUBLIC ackcheck_broker PRIVATE Boost::headers)

add_subdirectory(formats)
