#!/usr/bin/env bash
# Builds Freshet with sanitizers in build-KIND, and runs its tests.
#
#   tools/sanitize.sh address [CTEST ARGS...]   every test, under ASan, LSan and UBSan
#   tools/sanitize.sh thread [CTEST ARGS...]    the tests that use threads, under TSan
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
kind=${1-}
build=$root/build-$kind

case $kind in
    address)
        flags="-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
        tests=.
        ;;
    thread)
        flags=-fsanitize=thread
        tests='^(api|cache|differential|examples|hipify|runtime|programs_(build|cpu)|commands_profile)$'
        ;;
    *)
        echo "usage: $0 address|thread [CTEST ARGS...]" >&2
        exit 2
        ;;
esac
"$root/dev" packages build test sanitize

# Compilers that add the flags come first on the PATH, so the programs that tests build get them too.
mkdir -p "$build/compilers"
for name in g++ c++ clang++; do
    printf '#!/bin/sh\nexec %q -O1 -g1 -fno-omit-frame-pointer %s "$@"\n' \
        "$(command -v "$name")" "$flags" >"$build/compilers/$name"
    chmod +x "$build/compilers/$name"
done
export PATH=$build/compilers:$PATH
unset CXX

cmake -S "$root" -B "$build" -G Ninja -DFRESHET_TESTS=ON -DCMAKE_BUILD_TYPE=None --log-level=WARNING
cmake --build "$build" --parallel "$(nproc)"

if [[ $kind == thread ]]; then
    # TSan cannot see libgomp's barriers. LLVM's runtime stands in, and its Archer tool reports them.
    archer=$(readlink -f "$(clang++ -print-resource-dir)/../../libarcher.so")
    mkdir -p "$build/openmp"
    ln -sf "$(dirname "$archer")/libomp.so.5" "$build/openmp/libgomp.so.1"
    export LD_LIBRARY_PATH=$build/openmp OMP_TOOL_LIBRARIES=$archer
fi
# The same kernels are checked under g++, and clang takes many minutes to instrument them.
export GTEST_FILTER='-Vectors.*/clang'
export FRESHET_SANITIZER=$kind FRESHET_THREADS=3 OMP_WAIT_POLICY=passive
# Following the thread-local storage of an OpenCL driver can crash g++ 12's leak checker.
export ASAN_OPTIONS=exitcode=66:intercept_tls_get_addr=0
# The benchmarks keep their host arrays until they exit, and PoCL's compiler leaks.
printf 'leak:%s\n' "$root/bench/" libpocl libLLVM libclang-cpp >"$build/leaks"
export LSAN_OPTIONS="suppressions='$build/leaks':print_suppressions=0"
export UBSAN_OPTIONS=exitcode=66:print_stacktrace=1
# By design, kernels read lanes past the end of a row and discard them, and a scatter's threads
# collide before it runs again in order.
printf 'race:%s\n' fr_load fr_fetch fr_scatter >"$build/races"
export TSAN_OPTIONS="suppressions='$build/races':ignore_noninstrumented_modules=1:halt_on_error=1"
# A suppression needs the stack of the earlier access, which a short history has often lost.
TSAN_OPTIONS+=:history_size=7
exec ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --timeout 7200 -R "$tests" "${@:2}"
