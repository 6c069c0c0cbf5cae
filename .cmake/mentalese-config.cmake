include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/mentalese-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/prebuilt.cmake)
