find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(mentalese_bench ${sources})
target_link_libraries(mentalese_bench
  PRIVATE mentalese_languages mentalese::prebuilt benchmark::benchmark_main)

set(MENTALESE_BENCHMARK_FLAGS "" CACHE STRING "More flags: -O0 checks quickly that benchmarks build")
target_compile_options(mentalese_bench PRIVATE ${MENTALESE_BENCHMARK_FLAGS})

add_executable(synthesis synthesis/solve.cpp)
target_link_libraries(synthesis PRIVATE mentalese::prebuilt)
target_compile_options(synthesis PRIVATE ${MENTALESE_BENCHMARK_FLAGS})
