find_package(PkgConfig REQUIRED)
pkg_check_modules(graphviz REQUIRED IMPORTED_TARGET GLOBAL libgvc libcgraph)

ackcheck_library(ackcheck_svg)
target_link_libraries(ackcheck_svg PRIVATE PkgConfig::graphviz Threads::Threads)
