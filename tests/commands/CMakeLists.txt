find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    string(REPLACE test_ commands_ name ${name})
    add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${script} -v)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT FRESHET_BUILD=${PROJECT_BINARY_DIR})
endforeach()
