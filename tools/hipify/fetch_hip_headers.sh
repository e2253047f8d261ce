#!/bin/bash
# fetch_hip_headers.sh SUITE DIR: unpacks the HIP headers of a Debian suite into DIR/usr/include,
# without installing anything. "sid" has HIP 6.4; "trixie" has HIP 5.7 with the NVIDIA platform.
set -euo pipefail
suite=$1
mkdir -p "$2"
root=$(realpath "$2")
apt=$root/apt

packages=(libamdhip64-dev libhipblas-dev libhipfft-dev libhipsolver-dev libhipsparse-dev
    libhiprand-dev librocrand-dev libhipcub-dev librocprim-dev librocthrust-dev librccl-dev)
if [ "$suite" = sid ]; then
    packages+=(libhipblas-common-dev libhipblaslt-dev)
fi

mkdir -p "$apt/lists/partial" "$apt/sources"
awk -v RS= 'NR == 1' /etc/apt/sources.list.d/debian.sources |
    sed 's/^Suites:.*/Suites: trixie sid/' >"$apt/sources/hip.sources"
options=(-qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$apt/sources"
    -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
cd "$apt"
apt-get "${options[@]}" update
apt-get "${options[@]}" download rocm-device-libs-17/trixie "${packages[@]/%//$suite}"
for package in *.deb; do
    dpkg-deb -x "$package" "$root"
done
cd "$root"
rm -r "$apt"
