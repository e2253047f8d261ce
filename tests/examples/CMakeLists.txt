find_package(PNG REQUIRED)
freshet_test(examples freshet_host PNG::PNG)
add_dependencies(test_examples freshet)
target_compile_definitions(test_examples PRIVATE
    FRESHET="$<TARGET_FILE:freshet>" EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
set_tests_properties(examples PROPERTIES
    ENVIRONMENT FRESHET_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)

# A sample of the benchmarks, for their results only.
find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
    add_test(NAME bench COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/bench/run.py
        multigrid md5 --size check --repeats 1 --peers openmp
        --freshet $<TARGET_FILE:freshet> --out ${CMAKE_CURRENT_BINARY_DIR}/bench)
endif()
