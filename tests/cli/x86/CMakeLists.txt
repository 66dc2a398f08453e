# A 32-bit client and driver, for which no 32-bit development files are needed.
set(CMAKE_C_FLAGS "-m32 -nostdlib -fno-stack-protector")

add_executable(client_32 client32.c)
target_link_libraries(client_32 PRIVATE "${LIBC_32}")
target_link_options(client_32 PRIVATE LINKER:--entry=run_client)
add_library(driver_32 MODULE client32.c)
target_compile_definitions(driver_32 PRIVATE DRIVER_LIBRARY)
