# The process in which steps are rehearsed. The library looks for it in its own folder.
add_executable(clguard_helper main.c inspect.c open.c program.c
  ../os/${system}/worker/open_filter.c)
target_link_libraries(clguard_helper PRIVATE clguard_base)
add_dependencies(clguard clguard_helper)
set_target_properties(clguard_helper PROPERTIES OUTPUT_NAME clguard-helper
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/$<1:${CLGUARD_LIBRARY_FOLDER}>")
