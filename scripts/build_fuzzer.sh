#!/usr/bin/env bash
# Usage: build_fuzzer.sh FOLDER   Builds FOLDER/tests/fuzzer, with the pinned clang or the system's.
source "$(dirname "$0")/common.sh"

export CC=clang CXX=clang++
[[ ! -f $deps/fuzz.stamp ]] || CC=$deps/fuzz/bin/clang-22 CXX=$deps/fuzz/bin/clang++-22
exec scripts/build.sh "$1" -DDRX_SANITIZE=ON -DDRX_FUZZ=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_C_FLAGS=-gline-tables-only fuzzer
