find_package(Threads REQUIRED)

# The build tree is laid out like an installation, so that the parts find each other in both.
if(WIN32)
  set(system windows)
  set(CLGUARD_LIBRARY_FOLDER "${CMAKE_INSTALL_BINDIR}")
else()
  set(system posix)
  set(CLGUARD_LIBRARY_FOLDER "${CMAKE_INSTALL_LIBDIR}/clguard")
endif()
set(CLGUARD_LIBRARY_FOLDER "${CLGUARD_LIBRARY_FOLDER}" PARENT_SCOPE)

# Calls cross several small files on their way to the driver, so inlining across them matters.
include(CheckIPOSupported)
if(NOT CLGUARD_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# What the library shares with the programs.
file(GLOB base_sources CONFIGURE_DEPENDS spec/*.c os/${system}/*.c report/*.c driver/*.c isolate/*.c)
add_library(clguard_base OBJECT ${base_sources})
target_link_libraries(clguard_base PUBLIC clguard_options Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB guard_sources CONFIGURE_DEPENDS object/*.c api/*.c ext/*.c entry/*.c)
add_library(clguard_guard OBJECT ${guard_sources})
target_link_libraries(clguard_guard PUBLIC clguard_options)

add_library(clguard SHARED)
target_link_libraries(clguard PRIVATE clguard_base clguard_guard)
set_target_properties(clguard PROPERTIES OUTPUT_NAME OpenCL
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/$<1:${CLGUARD_LIBRARY_FOLDER}>"
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/$<1:${CLGUARD_LIBRARY_FOLDER}>")
include(../cmake/exports.cmake)

add_subdirectory(helper)
if(NOT WIN32)
  add_subdirectory(shim)
endif()
add_subdirectory(cli)
