freshet_test(hipify freshet_hipify)
target_compile_definitions(test_hipify PRIVATE HIPIFY_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME hipify_programs COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/programs.py amd $<TARGET_FILE:freshet>)
add_test(NAME hipify_twins COMMAND ${Python3_EXECUTABLE} -B
    ${PROJECT_SOURCE_DIR}/tools/hipify/prove.py)
set_tests_properties(hipify_programs hipify_twins PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(hipify_programs PROPERTIES PROCESSORS 2)
