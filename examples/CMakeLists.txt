if(MENTALESE_MISSING)
  add_executable(quickstart quickstart.cpp)
  target_link_libraries(quickstart PRIVATE mentalese::mentalese)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

# Each file here is one example, and a target of the same name.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE mentalese::prebuilt fmt::fmt)
endforeach()
target_sources(list_functions PRIVATE lists/task.cpp)

# The evaluators of the 28 languages are compiled once, for the program, tests and benchmarks.
add_library(mentalese_languages STATIC cli/languages/languages.cpp)
target_include_directories(mentalese_languages PUBLIC cli/languages)
target_link_libraries(mentalese_languages PUBLIC mentalese::prebuilt)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp cli/compare/*.cpp)
add_executable(mentalese_cli ${commands})
# Most of a command's compile time goes into headers that the others include too. It keeps the full
# optimisation, since the linker prefers its copy of an inline function to the library's.
set_target_properties(mentalese_cli PROPERTIES
  OUTPUT_NAME mentalese UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(mentalese_cli PRIVATE MENTALESE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mentalese_cli PRIVATE mentalese_languages mentalese::prebuilt CLI11::CLI11
                      fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(cli/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  target_compile_definitions(mentalese_cli PRIVATE MENTALESE_WITH_MPI)
  target_link_libraries(mentalese_cli PRIVATE MPI::MPI_CXX)
endif()
install(TARGETS mentalese_cli OPTIONAL)
