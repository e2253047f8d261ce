set(FRESHET_KERNEL_SEED 1 CACHE STRING "The seed of the differential test's kernels")

add_executable(random_kernels generator/main.cpp)
target_include_directories(random_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(random_kernels PRIVATE freshet_options)

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/random_kernels)
add_custom_command(OUTPUT ${prefix}.br ${prefix}.inc
    COMMAND random_kernels ${FRESHET_KERNEL_SEED} 40 ${prefix}.br ${prefix}.inc
    DEPENDS random_kernels
    VERBATIM)

freshet_test(differential freshet_cluster)
freshet_embed_kernels(test_differential fixed.br ${prefix}.br)
target_sources(test_differential PRIVATE ${prefix}.inc)
target_include_directories(test_differential PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(test_differential PRIVATE -O1)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name compounds groups)
    add_test(NAME differential_${name}
        COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py -v)
    set_tests_properties(differential_${name} PROPERTIES ENVIRONMENT FRESHET=$<TARGET_FILE:freshet>)
endforeach()
