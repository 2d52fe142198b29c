ackcheck_library(ackcheck_formats)

find_package(Boost REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
pkg_check_modules(libpcre2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8)
target_compile_definitions(ackcheck_formats PRIVATE PCRE2_CODE_UNIT_WIDTH=8)
target_link_libraries(ackcheck_formats PUBLIC ackcheck_model
                      PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::libyaml
                              PkgConfig::libpcre2)
