# An optional library of the large functions that no grammar affects. It is built in the user's
# project, with their flags, and only if they link it: so the installed package holds no binary.
if(NOT TARGET mentalese_prebuilt)
  add_library(mentalese_prebuilt STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/prebuilt.cpp)
  add_library(mentalese::prebuilt ALIAS mentalese_prebuilt)
  target_compile_definitions(mentalese_prebuilt PUBLIC MENTALESE_PREBUILT)
  target_link_libraries(mentalese_prebuilt PUBLIC mentalese::io)
endif()
