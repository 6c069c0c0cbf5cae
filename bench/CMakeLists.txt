find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(mentalese_bench ${sources})
target_link_libraries(mentalese_bench
  PRIVATE mentalese_languages mentalese::prebuilt benchmark::benchmark_main)
