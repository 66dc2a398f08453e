# The shims that `clguard install --icd` copies. They use the C library of the process that loads
# them, so neither a 32-bit C library nor a particular version is needed. The user's flags may
# require both.
set(CMAKE_C_FLAGS "")
set(CMAKE_MODULE_LINKER_FLAGS "")
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

function(clguard_add_shim name)
  add_library(clguard_${name} MODULE shim.c ../os/posix/shim_paths.c)
  target_include_directories(clguard_${name} PRIVATE ..)
  target_compile_options(clguard_${name} PRIVATE ${ARGN} -Wall -Wextra -Wconversion
    -fno-stack-protector)
  target_link_options(clguard_${name} PRIVATE ${ARGN} -nostdlib)
  set_target_properties(clguard_${name} PROPERTIES PREFIX "" OUTPUT_NAME clguard-${name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/$<1:${CLGUARD_LIBRARY_FOLDER}>")
  add_dependencies(clguard clguard_${name})
  install(TARGETS clguard_${name} DESTINATION "${CLGUARD_LIBRARY_FOLDER}")
endfunction()

clguard_add_shim(shim)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  clguard_add_shim(shim32 -m32)
endif()
