# The parsers and the cache, without a driver.
clguard_test(verdicts verdicts.c LIBRARIES clguard_base)
clguard_test(signatures signatures.c)

if(WIN32)
  return()
endif()

add_library(moody MODULE moody.c)
target_link_libraries(moody PRIVATE test_common)
set_target_properties(moody PROPERTIES C_VISIBILITY_PRESET hidden)
add_library(isolate_common STATIC common.c)
target_link_libraries(isolate_common PUBLIC test_support)
target_compile_definitions(isolate_common PUBLIC MOODY_PATH="$<TARGET_FILE:moody>")
foreach(suite discovery compiler warm unnoticed)
  clguard_test(rehearse_${suite} ${suite}.c LIBRARIES isolate_common NEEDS moody)
endforeach()

add_library(stateful_driver MODULE stateful_driver.c)
target_link_libraries(stateful_driver PRIVATE test_common)
set_target_properties(stateful_driver PROPERTIES C_VISIBILITY_PRESET hidden)
add_library(host_llvm MODULE host_llvm.c)
target_link_libraries(host_llvm PRIVATE clguard_options)
target_compile_definitions(isolate_common PUBLIC
  STATEFUL_DRIVER_PATH="$<TARGET_FILE:stateful_driver>" HOST_LLVM_PATH="$<TARGET_FILE:host_llvm>")
foreach(suite builds resources)
  clguard_test(rehearse_${suite} ${suite}.c LIBRARIES isolate_common NEEDS stateful_driver host_llvm)
endforeach()

# It links the system's loader, and preloads the guard into every other run.
add_executable(bench_start bench_start.c)
target_link_libraries(bench_start PRIVATE clguard_options "${SYSTEM_LOADER}")
