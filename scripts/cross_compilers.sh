#!/usr/bin/env bash
# Builds into .deps/cross what Rust and Free Pascal need to check types for the two Windows
# targets. It follows `setup.sh dialects`, and needs no root.
source "$(dirname "$0")/common.sh"

folder=$deps/cross
pascal_version=3.2.2

# No target library is packaged for 32-bit Windows, and a type check needs only core's metadata.
build_rust_core() {
    local prefix=$deps/dialects target out
    for target in {x86_64,i686}-pc-windows-msvc; do
        echo "Building Rust's core for $target"
        out=$folder/rust/lib/rustlib/$target/lib
        mkdir -p "$out"
        local rustc=(env RUSTC_BOOTSTRAP=1 "$prefix/bin/rustc" --edition 2024 --crate-type rlib
            --emit metadata --cap-lints allow --target "$target" --sysroot "$folder/rust"
            --out-dir "$out")
        "${rustc[@]}" --crate-name core "$prefix/lib/rustlib/src/rust/library/core/src/lib.rs"
        echo '#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]' |
            "${rustc[@]}" --crate-name compiler_builtins -
    done
}

# conda-forge has no Free Pascal, so Debian's packages are unpacked, not installed.
unpack_pascal() {
    echo "Fetching Free Pascal $pascal_version"
    mkdir -p lists/partial cache
    local apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache"
        -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" download {fp-compiler,fp-units-rtl,fpc-source}-$pascal_version
    for package in *.deb; do
        dpkg-deb --extract "$package" .
    done
}

quietly() {
    "$@" >log 2>&1 || die "$1 failed: $(tail -n 5 log)"
}

# Usage: build_pascal_units COMPILER SYSTEM CPU
build_pascal_units() {
    local rtl=$source/rtl
    mkdir -p "../$2"
    quietly "$1" -n "-T$2" -Us -Sg -Fi"$rtl"/{inc,"$3",win,"$2"} "-FU../$2" "$rtl/$2/system.pp"
    quietly "$1" -n "-T$2" "-Fu../$2" -Fi"$rtl"/{inc,"$3"} "-FU../$2" "$rtl/objpas/objpas.pp"
}

build_pascal() (
    mkdir -p "$folder/pascal/work/units"
    cd "$folder/pascal/work"
    unpack_pascal
    echo "Building Free Pascal's i386 compiler and its system units for Windows"
    local lib=usr/lib/x86_64-linux-gnu/fpc/$pascal_version source=usr/share/fpcsrc/$pascal_version
    cp "$lib/ppcx64" ..
    cp -r "$lib/units/x86_64-linux/rtl" ../linux
    local fpc=(../ppcx64 -n -Fu../linux -FUunits) compiler=$source/compiler
    quietly "${fpc[@]}" -FE. "$compiler/utils/msg2inc.pp"
    quietly ./msg2inc "$lib/msg/errore.msg" msg msg
    quietly "${fpc[@]}" -dI386 -Fi. -Fu"$compiler"/{.,i386,x86,systems} -Fi"$compiler"/{.,i386,x86} \
        -FE.. -oppc386 "$compiler/pp.pas"
    build_pascal_units ../ppcx64 win64 x86_64
    build_pascal_units ../ppc386 win32 i386
    cd .. && rm -r work
)

[[ -f $deps/dialects.stamp ]] || exit 0
lock .deps
wanted=$(cat "$deps/dialects.stamp" && sha256sum <scripts/cross_compilers.sh)
[[ ! -f $folder.stamp || $(<"$folder.stamp") != "$wanted" ]] || exit 0
rm -rf "$folder.stamp" "$folder"
build_rust_core
if have apt-get; then
    build_pascal
else
    echo "No apt-get to fetch Free Pascal with: the tests will use the fpc on PATH, if any."
fi
echo "$wanted" >"$folder.stamp"
