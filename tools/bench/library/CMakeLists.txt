find_package(benchmark REQUIRED)

add_executable(bench_cases cases.cpp)
ackcheck_target_defaults(bench_cases)
target_compile_definitions(bench_cases PRIVATE ACKCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_cases PRIVATE ackcheck_testing benchmark::benchmark_main)
