# How Freshet's own libraries and tests are declared.

add_library(freshet_options INTERFACE)
target_include_directories(freshet_options INTERFACE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_options(freshet_options INTERFACE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-semantic-interposition
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> # a unity build makes every source a header
    $<$<BOOL:${FRESHET_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13
   AND fmt_VERSION VERSION_LESS 10)
    # These fire, wrongly, inside fmt's formatting of floats.
    target_compile_options(freshet_options INTERFACE -Wno-array-bounds -Wno-stringop-overflow)
endif()
target_link_libraries(freshet_options INTERFACE fmt::fmt)

# Adds every folder of `parent` that has a CMakeLists.txt.
function(freshet_add_folders parent)
    file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()

# freshet_library(NAME DEPENDENCIES...): the sources under this folder, as freshet_NAME.
function(freshet_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(freshet_${name} STATIC ${sources})
    target_link_libraries(freshet_${name} PUBLIC freshet_options ${ARGN})
endfunction()

# freshet_test(NAME DEPENDENCIES...): the sources of this folder, as one GoogleTest program.
function(freshet_test name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(test_${name} ${sources})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_options(test_${name} PRIVATE -O0)
    target_link_libraries(test_${name} PRIVATE freshet_options GTest::gmock_main ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()
