freshet_test(hipify freshet_hipify)
target_compile_definitions(test_hipify PRIVATE HIPIFY_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME hipify_programs COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/programs.py amd $<TARGET_FILE:freshet>)
set_tests_properties(hipify_programs PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)
