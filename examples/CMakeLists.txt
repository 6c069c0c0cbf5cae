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

# Most of a command's compile time goes into headers that the others include too, so the program is
# two units. Just these commands have inner loops of their own, and the rest need little optimising.
set(with_loops cli/hlot_command.cpp cli/learn_command.cpp cli/score_command.cpp)
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*.cpp cli/compare/*.cpp)
list(REMOVE_ITEM commands ${with_loops})
add_library(mentalese_commands OBJECT ${commands})
target_compile_options(mentalese_commands PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(mentalese_commands PRIVATE MENTALESE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mentalese_commands PUBLIC mentalese_languages mentalese::prebuilt CLI11::CLI11
                      fmt::fmt nlohmann_json::nlohmann_json)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  target_compile_definitions(mentalese_commands PRIVATE MENTALESE_WITH_MPI)
  target_link_libraries(mentalese_commands PUBLIC MPI::MPI_CXX)
endif()
add_executable(mentalese_cli ${with_loops})
target_link_libraries(mentalese_cli PRIVATE mentalese_commands)
set_target_properties(mentalese_cli PROPERTIES OUTPUT_NAME mentalese)
set_target_properties(mentalese_cli mentalese_commands PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
install(TARGETS mentalese_cli OPTIONAL)
