find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME docs COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py -v)
set_tests_properties(docs PROPERTIES
    ENVIRONMENT "FRESHET=$<TARGET_FILE:freshet>;FRESHET_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
