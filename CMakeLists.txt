cmake_minimum_required(VERSION 3.22)
project(Freshet VERSION 0.1.0 LANGUAGES CXX)

option(FRESHET_TESTS "Build the tests" OFF)
option(FRESHET_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
# Several sources to a compilation make a full build three times faster.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

include(cmake/Targets.cmake)
include(cmake/Kernels.cmake)

freshet_add_folders(src)
include(cmake/Package.cmake)
if(FRESHET_TESTS)
    enable_testing()
    find_package(GTest REQUIRED)
    freshet_add_folders(tests)
endif()
