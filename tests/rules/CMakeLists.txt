add_library(rules_objects STATIC objects.c)
target_link_libraries(rules_objects PUBLIC test_support clguard)

foreach(suite arguments buffers events images launches platform pointers programs queries
    rectangles severities svm tolerance vendors)
  clguard_test(rules_${suite} ${suite}.c LIBRARIES rules_objects)
endforeach()

clguard_test(rules_protected_memory protected_memory.c ../ext/common.c LIBRARIES rules_objects)
if(NOT WIN32)
  clguard_test(rules_linux_memory linux_memory.c LIBRARIES rules_objects)
endif()

foreach(tool coverage manual)
  add_executable(rules_${tool} ${tool}.c "${PROJECT_SOURCE_DIR}/src/report/rules.c")
  target_link_libraries(rules_${tool} PRIVATE test_support)
endforeach()

set(manual "${PROJECT_SOURCE_DIR}/docs/rules.md")
add_test(NAME rules_manual COMMAND rules_manual "${manual}")
add_custom_target(update_rules_manual COMMAND rules_manual "${manual}" --write)

# On Windows nothing forks, and a sanitizer cannot run in the small address space of handle-limit.
if(NOT WIN32 AND NOT CLGUARD_SANITIZE)
  set(suites "$<TARGET_PROPERTY:test_options,SUITES>")
  add_test(NAME rules_coverage COMMAND rules_coverage "${suites}" COMMAND_EXPAND_LISTS)
  set_tests_properties(rules_coverage PROPERTIES DEPENDS "${suites}")
endif()
