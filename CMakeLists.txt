cmake_minimum_required(VERSION 4.4)
project(clguard VERSION 0.2.0 LANGUAGES C
  DESCRIPTION "An OpenCL library that returns error codes where programs would crash")

include(GNUInstallDirs)
include(cmake/options.cmake)
add_subdirectory(src)
include(cmake/packaging.cmake)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, which need cmocka and PoCL" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
