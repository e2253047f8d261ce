freshet_test(hipify freshet_hipify)
target_compile_definitions(test_hipify PRIVATE HIPIFY_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
