find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(runner ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
set(built ${CMAKE_CURRENT_BINARY_DIR}/built)

add_test(NAME programs_build COMMAND ${runner} build ${built} --freshet $<TARGET_FILE:freshet>)
set_tests_properties(programs_build PROPERTIES FIXTURES_SETUP programs PROCESSORS 2)

foreach(device reference cpu cuda hip opencl)
    add_test(NAME programs_${device} COMMAND ${runner} run ${built} --device ${device})
    set_tests_properties(programs_${device} PROPERTIES
        FIXTURES_REQUIRED programs SKIP_RETURN_CODE 77
        ENVIRONMENT FRESHET_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
endforeach()

# The narrower vectors, and each call by itself.
foreach(setting FRESHET_ISA=sse2 FRESHET_ISA=avx2 FRESHET_EAGER=1)
    add_test(NAME programs_${setting} COMMAND ${runner} run ${built} --device cpu)
    set_tests_properties(programs_${setting} PROPERTIES
        FIXTURES_REQUIRED programs ENVIRONMENT ${setting})
endforeach()
