#!/usr/bin/env bash
# Usage: build.sh FOLDER [-DNAME=VALUE...] TARGET...   Configures FOLDER if need be, then builds.
source "$(dirname "$0")/common.sh"

folder=$1
shift
options=(-DCMAKE_BUILD_TYPE=RelWithDebInfo "-DCMAKE_PREFIX_PATH=$deps/build;$deps"
    "-DDRX_LAYOUT_PREFIX=$deps/layout")
while [[ ${1-} == -D* ]]; do
    options+=("$1")
    shift
done
have cmake && have ninja ||
    die "cmake and ninja are not both on PATH. Put micromamba, mamba or conda on PATH, or see" \
        "\"System packages\" in docs/building.md."

lock "$folder"
# CMake remembers paths, so it starts afresh when the checkout, a pin or an option changes.
wanted=$(echo "$PWD" "${CC-}" "${CXX-}" "${options[@]}" && cat "$deps"/{build,dxc,layout}.stamp 2>&1 || :)
if [[ ! -f $folder/configured || $(<"$folder/configured") != "$wanted" ]]; then
    rm -f "$folder/configured" "$folder/CMakeCache.txt"
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING "${options[@]}"
    echo "$wanted" >"$folder/configured"
fi
cmake --build "$folder" --target "$@"
