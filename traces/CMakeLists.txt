find_package(Boost REQUIRED)
find_package(nlohmann_json REQUIRED)

ackcheck_library(ackcheck_traces)
target_link_libraries(ackcheck_traces PUBLIC ackcheck_formats
                      PRIVATE Boost::headers nlohmann_json::nlohmann_json)

if(ACKCHECK_SVG)
  add_subdirectory(svg)
endif()
