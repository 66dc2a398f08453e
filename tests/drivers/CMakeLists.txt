# Comparisons with and without clguard on real drivers. A sanitizer would turn the crashes of the
# runs without clguard into reports, and cannot load Intel's GPU driver.
if(WIN32 OR CLGUARD_SANITIZE)
  return()
endif()

add_executable(violation_client violation_client.c buffer_violations.c context_violations.c
  image_violations.c kernel_violations.c "${PROJECT_SOURCE_DIR}/src/spec/opencl.c")
target_link_libraries(violation_client PRIVATE test_options clguard)
target_link_options(violation_client PRIVATE LINKER:--enable-new-dtags)
set(client CLIENT_PATH="$<TARGET_FILE:violation_client>")

clguard_test(violations violations.c NEEDS violation_client DEFINES ${client})
set_tests_properties(violations PROPERTIES TIMEOUT 900)

find_file(INTEL_GPU_DRIVER libigdrcl.so PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" /usr/lib64
  /usr/lib PATH_SUFFIXES intel-opencl DOC "Intel's GPU driver, which runs without hardware")
if(NOT INTEL_GPU_DRIVER)
  message(STATUS "Intel's GPU driver is not installed: its suites are left out")
  return()
endif()
file(GENERATE OUTPUT "${TEST_BINARY_DIR}/vendors/intel-gpu/intel.icd" CONTENT "${INTEL_GPU_DRIVER}\n")
clguard_test(intel_gpu intel_gpu.c)
clguard_test(violations_intel_gpu violations.c NEEDS violation_client
  DEFINES ${client} USE_INTEL_GPU)
set_tests_properties(violations_intel_gpu PROPERTIES TIMEOUT 900)
