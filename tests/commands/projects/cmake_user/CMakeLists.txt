cmake_minimum_required(VERSION 3.22)
project(User LANGUAGES CXX)

if(FRESHET_GIT)
    include(FetchContent)
    FetchContent_Declare(Freshet GIT_REPOSITORY ${FRESHET_GIT} GIT_TAG HEAD)
    FetchContent_MakeAvailable(Freshet)
else()
    find_package(Freshet 0.1 REQUIRED)
endif()

add_executable(app main.cpp)
target_compile_definitions(app PRIVATE OFFSET=1)
freshet_add_brook(app scale.br)

add_executable(fdtd)
freshet_add_brook(fdtd ${FDTD})
