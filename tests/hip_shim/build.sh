#!/bin/sh
# usage: build.sh HIP_INCLUDE CUDA_12 NVRTC_FOLDER OUT
# HIP_INCLUDE needs hip/nvidia_detail, which HIP 5.7 has; those headers do not compile with CUDA 13.
# Then run any program with LD_LIBRARY_PATH=OUT BRT_RUNTIME=hip.
set -eu
mkdir -p "$4"
g++ -O1 -w -shared -fPIC -D__HIP_PLATFORM_NVIDIA__ -I"$1" -I"$2/include" "$(dirname "$0")/shim.cpp" \
    -o "$4/libamdhip64.so" -Wl,-Bsymbolic "$2/lib/libcudart_static.a" -L"$2/lib/stubs" -lcuda "$3/libnvrtc.so"
ln -sf libamdhip64.so "$4/libhiprtc.so"
