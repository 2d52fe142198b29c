find_package(benchmark REQUIRED)

add_executable(bench_cases cases.cpp)
ackcheck_target_defaults(bench_cases)
target_compile_definitions(bench_cases PRIVATE ACKCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_cases PRIVATE ackcheck_testing benchmark::benchmark_main)

add_executable(bench_features features.cpp)
ackcheck_target_defaults(bench_features)
target_link_libraries(bench_features PRIVATE ackcheck_review ackcheck_svg fmt::fmt)
