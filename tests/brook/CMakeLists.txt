freshet_test(brook freshet_brook freshet_devices)
target_compile_definitions(test_brook PRIVATE FRESHET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
