ackcheck_library(ackcheck_sim)

find_package(Boost REQUIRED)
target_link_libraries(ackcheck_sim PUBLIC ackcheck_formats PRIVATE Boost::headers Threads::Threads)
# worlds/ compiles the rules of model/, which are headers that users do not see.
target_include_directories(ackcheck_sim PRIVATE ${PROJECT_SOURCE_DIR})
