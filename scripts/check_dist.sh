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

# Runs a command, and fails if it loaded anything from the checkout.
bare() {
    env -i HOME="$scratch" LD_DEBUG=files LD_DEBUG_OUTPUT="$scratch/loaded" timeout 120 "$@"
    ! grep -h 'calling init' "$scratch"/loaded.* | grep -F -e "$checkout/" -e "$deps/" ||
        die "$1 loaded the libraries above from the checkout."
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
        driver=(env "VK_ADD_DRIVER_FILES=$PWD/driver.json")
    fi
    bare "${driver[@]}" "$archive/bin/drx" devices
    for example in "$archive"/examples/*.c; do
        ${CC:-cc} -I "$archive/include" "$example" -o example -L "$archive/lib" -ldirectrix \
            "-Wl,-rpath,$PWD/$archive/lib"
        bare "${driver[@]}" ./example
    done
done

echo "Checking drx layout"
bare "$name/bin/drx" layout DML_BINDING_PROPERTIES JOBOBJECT_EXTENDED_LIMIT_INFORMATION -o pages.txt
grep -Eq 'Windows x86 +24 ' pages.txt && grep -Eq 'Windows x86 +112 ' pages.txt ||
    die "the full archive's pages lack the sizes."
[[ -z $(find "$name" -lname '/*') ]] || die "the full archive has a link that leads out of it."
[[ $("$name-small/bin/drx" layout RECT 2>&1) == *"has no libclang"* ]] ||
    die "the small archive does not say that it has no libclang."
echo "Both archives work."
