find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(mentalese_bench ${sources})
target_link_libraries(mentalese_bench
  PRIVATE mentalese_languages mentalese::prebuilt benchmark::benchmark_main)

add_executable(synthesis synthesis/solve.cpp)
target_link_libraries(synthesis PRIVATE mentalese::prebuilt)

option(MENTALESE_BENCHMARKS_UNTIMED "Only check that the benchmarks build, which is quicker" OFF)
if(MENTALESE_BENCHMARKS_UNTIMED)
  set_target_properties(mentalese_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(mentalese_bench PRIVATE -O0)
  target_compile_options(synthesis PRIVATE -O0)
endif()
