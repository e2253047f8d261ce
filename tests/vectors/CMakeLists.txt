freshet_test(vectors freshet_brook freshet_codegen freshet_devices ${CMAKE_DL_LIBS})
find_program(FRESHET_CLANG clang++)
target_compile_options(test_vectors PRIVATE -O1)
target_compile_definitions(test_vectors PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${CMAKE_CURRENT_BINARY_DIR}"
    COMPILER="${CMAKE_CXX_COMPILER}" CLANG="$<$<BOOL:${FRESHET_CLANG}>:${FRESHET_CLANG}>")
