find_package(doctest REQUIRED)
cmake_path(SET shared NORMALIZE ${PROJECT_SOURCE_DIR}/../shared)
set(MENTALESE_SHARED_DIR ${shared} CACHE PATH "The human data and the reference values")
find_program(MENTALESE_PYTHON python3 HINTS /usr/bin REQUIRED)

# Test programs take far longer to compile than to run. The program and the examples, which the
# Python files test, keep the full optimisation.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(test_main STATIC main.cpp)
target_include_directories(test_main PUBLIC .)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  MENTALESE_SHARED_DIR="${MENTALESE_SHARED_DIR}" MENTALESE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_main PUBLIC doctest::doctest mentalese::prebuilt)
target_precompile_headers(test_main PRIVATE <mentalese/mentalese.hpp> <mentalese/study.hpp>)

# Tests marked `NeedsData` are an entry of their own, which shows as skipped without the data.
function(add_unit_tests folder)
  set(names ${folder})
  set(others "")
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} marks REGEX NeedsData)
    if(marks AND NOT others)
      set(others --test-suite-exclude=data)
      list(APPEND names ${folder}.data)
      add_test(NAME ${folder}.data COMMAND ${folder}_tests --test-suite=data)
      set_tests_properties(${folder}.data PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")
    endif()
  endforeach()
  add_test(NAME ${folder} COMMAND ${folder}_tests ${others})
  set_tests_properties(${names} PROPERTIES LABELS unit TIMEOUT 600)
endfunction()

# The *_test.cpp files of a folder are one program. They are compiled as one unit, since most of
# the time goes into the headers that they share; so each keeps its helpers in its own namespace.
add_custom_target(unit_tests)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(${folder}_tests PRIVATE test_main)
    target_precompile_headers(${folder}_tests REUSE_FROM test_main)
    add_unit_tests(${folder} ${sources})
    add_dependencies(unit_tests ${folder}_tests)
  endif()
endforeach()
foreach(folder allocation fitting wudsy)
  target_link_libraries(${folder}_tests PRIVATE mentalese_languages)
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(cluster_guide OBJECT docs/cluster_guide.cpp)
  target_link_libraries(cluster_guide PRIVATE mentalese::prebuilt MPI::MPI_CXX)
endif()

# The Python files use the built programs, and the compiler, as a user would.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "(.*)/test_(.*)\\.py" "\\1.\\2" name ${script})
  add_test(NAME ${name} COMMAND ${MENTALESE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  # A file shows as skipped if any of its tests is, and none fails.
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=" ENVIRONMENT
    "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support;MENTALESE_BUILD=${PROJECT_BINARY_DIR};MENTALESE_SHARED=${MENTALESE_SHARED_DIR};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
