# libFuzzer targets, one for each source here. They need clang, and all code instrumented:
#   CXX=clang++ CXXFLAGS='-g -fsanitize=fuzzer-no-link,address,undefined' \
#       cmake -S . -B build-fuzz -DFRESHET_TESTS=ON && cmake --build build-fuzz --target fuzz_brook
if(NOT CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    return()
endif()

add_executable(fuzz_brook brook.cpp)
target_link_libraries(fuzz_brook PRIVATE freshet_brook)
target_link_options(fuzz_brook PRIVATE -fsanitize=fuzzer)
