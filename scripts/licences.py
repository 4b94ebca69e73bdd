"""Collects the licence texts for a bundle, lib/directrix, from the packages in .deps."""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# Packages whose code is there without a library of theirs, by the file that has or reads that code.
HEADERS = {
    "drx-compiler": "libvulkan-headers|spirv-headers|vulkan-memory-allocator|xxhash",
    "libdxcompiler.so": "spirv-headers|spirv-tools",
    "libffi.so.8": "cffi",
    "drx-layout": r"clang-\d+|mingw-w64-.*-headers-git",
}
# A licence's terms: the pinned package and file that end with them, and their first words.
TERMS = {
    "NCSA": (r"libllvm\d+", "llvm/LICENSE.TXT", "Developed by:"),
    "MIT": ("vulkan-memory-allocator", "LICENSE.txt", "Permission is hereby granted"),
    "BSD-3-Clause": ("libedit", "COPYING", "Redistribution and use"),
    "GPL-3.0": ("patchelf", "COPYING", "GNU GENERAL PUBLIC LICENSE"),
}
# These packages only name their licence.
LACKING = {"libstdcxx": "GPL-3.0", "libgcc": "GPL-3.0", "mesa-lavapipe": "MIT"}
# DXC comes with no licence file. These are the notices in its source at v1.8.2405.
DXC_NOTICES = {
    "NCSA": "DXC, LLVM and Clang, under the University of Illinois/NCSA Open Source License\n\n"
    "Copyright (c) 2003-2015 University of Illinois at Urbana-Champaign.\n"
    "Copyright (c) 2007-2015 University of Illinois at Urbana-Champaign.\n"
    "Copyright (C) 2004 eXtensible Systems, Inc.\n"
    "Copyright (C) Microsoft Corporation.\nAll rights reserved.",
    "MIT": "Miniz and DirectX-Headers\n\n"
    "Copyright 2013-2014 RAD Game Tools and Valve Software\n"
    "Copyright 2010-2014 Rich Geldreich and Tenacious Software LLC\n"
    "Copyright (c) Microsoft Corporation.\nAll Rights Reserved.",
    "BSD-3-Clause": "Regular expressions, written by Henry Spencer\n\n"
    "Copyright 1992, 1993, 1994 Henry Spencer.  All rights reserved.\n"
    "Copyright (c) 1994 The Regents of the University of California.  All rights reserved.",
}

Package = dict[str, Any]


def installed_packages() -> dict[str, Package]:
    """Where both prefixes have a package, they have one version of it."""
    packages = {}
    for part in ("layout", "build"):
        for record in sorted(ROOT.glob(f".deps/{part}/conda-meta/*.json")):
            package = json.loads(record.read_text()) | {"prefix": record.parents[1]}
            packages[package["name"]] = package
    return packages


def licence_folder(package: Package) -> Path:
    cached = Path(package["extracted_package_dir"]) / "info/licenses"
    if not cached.is_dir():
        sys.exit(
            f"error: {package['name']}'s licence is gone from {cached}. Delete .deps and retry."
        )
    return cached


def terms(packages: dict[str, Package], licence: str) -> str:
    pattern, file, start = TERMS[licence]
    name = max(name for name in packages if re.fullmatch(pattern, name))
    text = (licence_folder(packages[name]) / file).read_text(encoding="utf-8")
    return text[text.index(start) :]


def copy_own_licence(package: Package, folder: Path) -> None:
    installed = [file for file in package["files"] if file.startswith("share/licenses/")]
    folder.mkdir(parents=True, exist_ok=True)
    for file in installed:
        shutil.copy(package["prefix"] / file, folder)
    if not installed:
        shutil.copytree(licence_folder(package), folder, dirs_exist_ok=True)


def collect_licences(bundle: Path, folder: Path) -> None:
    """Fills `folder` with a folder for each package that has code in `bundle`, and INDEX.txt."""
    names = {path.name for path in bundle.iterdir()}
    libraries = {f"lib/{name}" for name in names}
    headers = "|".join(pattern for name, pattern in HEADERS.items() if name in names)
    packages = installed_packages()
    index = []
    for name, package in sorted(packages.items()):
        if re.fullmatch(headers, name) or not libraries.isdisjoint(package["files"]):
            index.append(f"{name} {package['version']}: {package['license']}\n")
            copy_own_licence(package, folder / name)
            if licence := LACKING.get(name):
                (folder / name / f"{licence}.txt").write_text(terms(packages, licence), "utf-8")
    if "libdxcompiler.so" in names:
        index.append(f"dxc 1.8.2405: {' AND '.join(DXC_NOTICES)}\n")
        parts = (f"{notice}\n\n{terms(packages, key)}" for key, notice in DXC_NOTICES.items())
        (folder / "dxc").mkdir(exist_ok=True)
        (folder / "dxc/LICENSE.txt").write_text(f"\n{'-' * 80}\n\n".join(parts), "utf-8")
    (folder / "INDEX.txt").write_text("".join(sorted(index)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("output", type=Path, help="the folder to fill")
    options = parser.parse_args()
    collect_licences(options.bundle, options.output)
