ackcheck_library(ackcheck_model)

find_package(Boost REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
target_link_libraries(ackcheck_model PRIVATE Boost::headers nlohmann_json::nlohmann_json
                      PkgConfig::libyaml)
