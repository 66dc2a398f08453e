if(WIN32)
  return()
endif()

# One small program, as it reaches OpenCL in each way. None of them knows where the guard is.
function(cli_client name)
  add_executable(client_${name} client.c)
  target_link_libraries(client_${name} PRIVATE test_options ${ARGN})
endfunction()
cli_client(linked "${SYSTEM_LOADER}")
cli_client(rpath "${SYSTEM_LOADER}" -Wl,--disable-new-dtags)
cli_client(runpath "${SYSTEM_LOADER}" -Wl,--enable-new-dtags)
set_target_properties(client_rpath client_runpath PROPERTIES BUILD_RPATH $ORIGIN/private)
cli_client(opens ${CMAKE_DL_LIBS})
target_compile_definitions(client_opens PRIVATE OPENS)
set(helpers clguard_cli client_linked client_rpath client_runpath client_opens interrupt odd_driver)

if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT CLGUARD_SANITIZE MATCHES thread)
  # Clang links its sanitizer statically, and then the order of libraries does not matter.
  cli_client(asan "${SYSTEM_LOADER}" -fsanitize=address)
  target_compile_options(client_asan PRIVATE -fsanitize=address)
  list(APPEND helpers client_asan)
endif()

add_library(interrupt MODULE interrupt.c)
target_link_libraries(interrupt PRIVATE test_options ${CMAKE_DL_LIBS})
add_library(odd_driver MODULE odd_driver.c)
target_link_libraries(odd_driver PRIVATE test_options)

find_file(LIBC_32 libc.so.6 PATHS /lib32 /lib/i386-linux-gnu NO_DEFAULT_PATH
  DOC "The 32-bit C library")
if(LIBC_32 AND TARGET clguard_shim32)
  add_subdirectory(x86)
  list(APPEND helpers client_32 driver_32)
endif()

foreach(suite command run install order packages doctor)
  clguard_test(cli_${suite} ${suite}.c shared.c NEEDS ${helpers}
    DEFINES CLGUARD="$<TARGET_FILE:clguard_cli>" HERE="${CMAKE_CURRENT_BINARY_DIR}"
      DOCS="${PROJECT_SOURCE_DIR}/docs" CMAKE="${CMAKE_COMMAND}" SANITIZERS="${CLGUARD_SANITIZE}")
endforeach()
target_link_libraries(test_cli_order PRIVATE clguard_base)
# It interrupts each command at every step.
set_tests_properties(cli_install PROPERTIES TIMEOUT 900)
