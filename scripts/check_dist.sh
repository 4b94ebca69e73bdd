#!/usr/bin/env bash
# Unpacks the full and the small archive outside the checkout and uses them as a user would, with
# an empty environment.
source "$(dirname "$0")/common.sh"

version=$(sed -n 's/^#define DRX_VERSION_[A-Z]* //p' include/directrix/core.h | paste -sd .)
name=directrix-$version-linux-x86_64
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/a folder"
cd "$scratch/a folder"

# Runs a command with no program on PATH, and fails if it loaded Python or a file of the checkout.
bare() {
    timeout 120 env -i HOME="$scratch" PATH=/nowhere LD_DEBUG=files LD_DEBUG_OUTPUT="$scratch/loaded" "$@"
    ! grep -h 'calling init' "$scratch"/loaded.* | grep -F -e "$checkout/" -e "$deps/" -e libpython ||
        die "$* loaded the libraries above."
}

# Usage: has_text PACKAGE WORDS   Fails unless the archive has that package's licence.
has_text() {
    grep -rqF "$2" "$archive/licenses/$1" || die "$archive/licenses/$1 lacks '$2'."
}

for archive in "$name" "$name-small"; do
    echo "Checking $archive"
    tar -xf "$checkout/dist/$archive.tar.xz"
    for binary in "$archive"/bin/* "$archive"/lib/lib* "$archive"/lib/directrix/*; do
        [[ -d $binary || :$(patchelf --print-rpath "$binary") != *:[!\$]* ]] ||
            die "$binary has a run path that is not relative to it."
    done
    bare "$archive/bin/drx" ops >/dev/null
    bare "$archive/bin/drx" compile "$archive/examples/jobs/saxpy.hlsl" --no-cache -o saxpy.spv

    # The small archive needs a driver from the system, for which the full one's stands in.
    driver=()
    if [[ $archive == *-small ]]; then
        printf '{"file_format_version": "1.0.1", "ICD": {"api_version": "1.3.0", "library_path": "%s"}}' \
            "./$name/lib/directrix/libvulkan_lvp.so" >driver.json
        driver=("VK_ADD_DRIVER_FILES=$PWD/driver.json")
    fi
    bare "${driver[@]}" "$archive/bin/drx" devices
    # HLSL, an operator and a work graph, each of which checks its result.
    for job in saxpy cumulative_sum; do
        bare "${driver[@]}" "$archive/bin/drx" run "$archive/examples/jobs/$job.json"
    done
    bare "${driver[@]}" "$archive/bin/drx" run "$checkout/tests/docs/work-graphs/queens.hlsl" \
        --entry Place=0,0,0 Solutions=0 --expect Solutions=92
    for example in "$archive"/examples/*.c; do
        ${CC:-cc} -I "$archive/include" "$example" -o example -L "$archive/lib" -ldirectrix \
            "-Wl,-rpath,$PWD/$archive/lib"
        bare "${driver[@]}" ./example
    done

    has_text dxc "2003-2015 University of Illinois"
    has_text dxc "Redistributions in binary form must reproduce"
    has_text libstdcxx "GCC RUNTIME LIBRARY EXCEPTION"
    has_text libstdcxx "END OF TERMS AND CONDITIONS"
    [[ $archive == *-small ]] || has_text mesa-lavapipe "Permission is hereby granted"
done

echo "Checking drx layout"
bare "$name/bin/drx" layout DML_BINDING_PROPERTIES JOBOBJECT_EXTENDED_LIMIT_INFORMATION -o pages.txt
grep -Eq 'Windows x86 +24 ' pages.txt && grep -Eq 'Windows x86 +112 ' pages.txt ||
    die "the full archive's pages lack the sizes."
[[ -z $(find "$name" -lname '/*') ]] || die "the full archive has a link that leads out of it."
[[ $("$name-small/bin/drx" layout RECT 2>&1) == *"has no libclang"* ]] ||
    die "the small archive does not say that it has no libclang."
echo "Both archives work."
