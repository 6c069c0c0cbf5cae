# The Python package. `pip install` builds this, and the library's own project does not.
cmake_minimum_required(VERSION 3.25)
project(mentalese_python LANGUAGES CXX)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
add_compile_options(-ffp-contract=off)
add_subdirectory(../.. library EXCLUDE_FROM_ALL)
if(MENTALESE_MISSING)
  message(FATAL_ERROR "The Python package needs ${MENTALESE_MISSING}: see docs/install.md")
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(_core NO_EXTRAS binding/module.cpp ../cli/languages/languages.cpp)
target_include_directories(_core PRIVATE include ../cli/languages)
target_compile_options(_core PRIVATE -Wall -Wextra -Wconversion -Wshadow)
target_link_libraries(_core PRIVATE mentalese::prebuilt)

# The wheel carries libcsv, so that it needs only the system's C++ runtime.
set_target_properties(_core PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
install(TARGETS _core RUNTIME_DEPENDENCIES PRE_INCLUDE_REGEXES libcsv PRE_EXCLUDE_REGEXES .
        DESTINATION mentalese)
install(DIRECTORY ../../include include ../report DESTINATION mentalese PATTERN __pycache__ EXCLUDE)
