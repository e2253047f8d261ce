# libFuzzer targets. They need clang, and all code instrumented: see docs/testing.md.
if(NOT CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    return()
endif()

foreach(name brook hipify)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE freshet_${name})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
