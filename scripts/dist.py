"""Makes relocatable archives in dist/ from a build folder and the packages in .deps.

small  the command, the library, DXC and the shared libraries that they need
full   small, lavapipe for machines without a GPU, and `drx layout` with libclang and its headers
tests  small, and the test programs, the validation layer and the script run-tests
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PREFIX = (ROOT / ".deps/build").resolve()
LAYOUT_PREFIX = (ROOT / ".deps/layout").resolve()
BUNDLE = "lib/directrix"
LAYERS = "share/vulkan/explicit_layer.d"
# A test archive is sent to other machines, often through channels that stop at 64 MiB.
MAX_BYTES = {"small": 40_000_000, "tests": 60_000_000}
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|resolv))\.so\.\d+")
# Packages whose code is in the archive without a file of theirs: headers, and LLVM, of which DXC is
# a fork. LLVM's licence file ends with the NCSA licence that DXC keeps.
COMPILED_IN = re.compile(
    r"libvulkan-headers|spirv-headers|vulkan-memory-allocator|xxhash|libllvm\d+"
)
LAYOUT_HEADERS = re.compile(r"clang-\d+|mingw-w64-.*-headers-git")
RUN_TESTS = """#!/bin/sh
# Runs this archive's C tests and examples, and tests/cli, from the root of a checkout.
# Needs Python 3.10 with pytest and NumPy. Takes --only "gpu_* cli" and --timeout SECONDS.
if [ ! -f scripts/run_tests.py ]; then
    echo "error: run this from the root of a Directrix checkout." >&2
    exit 2
fi
exec "${PYTHON:-python3}" scripts/run_tests.py "$(dirname "$0")" "$@"
"""


def run(*command: str | Path, **variables: str) -> str:
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def needed_libraries(binary: Path) -> dict[str, Path]:
    """All that `binary` loads, directly or not, apart from glibc and our own library."""
    listing = run("ldd", binary, LD_LIBRARY_PATH=f"{PREFIX}/lib:{LAYOUT_PREFIX}/lib")
    found = {}
    for name, path in re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
        if GLIBC.fullmatch(Path(name).name) or name.startswith("libdirectrix."):
            continue
        if not any(map(Path(path).resolve().is_relative_to, (PREFIX, LAYOUT_PREFIX))):
            sys.exit(f"error: {binary} needs {name} ({path}), which is not in .deps")
        found[name] = Path(path)
    return found


class Stage:
    """The folder that becomes one archive."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bundled: set[str] = set()

    def add_binary(self, source: Path, name: str) -> None:
        """Adds a program or library, stripped, with the libraries that it needs."""
        self.copy_binary(source, name)
        for library, path in needed_libraries(source.resolve()).items():
            if library not in self.bundled:
                self.copy_binary(path, f"{BUNDLE}/{library}")

    def copy_binary(self, source: Path, name: str) -> None:
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        run("strip", "--strip-unneeded", "-o", target, source)
        target.chmod(0o755)
        folders = [BUNDLE] if name.startswith("lib/") else ["lib", BUNDLE]
        paths = (os.path.relpath(self.folder / folder, target.parent) for folder in folders)
        run_path = ":".join(f"$ORIGIN/{path}" for path in paths)
        run(PREFIX / "bin/patchelf", "--set-rpath", run_path, target)
        if name.startswith(BUNDLE):
            self.bundled.add(target.name)

    def add_sources(self, *names: str) -> None:
        ignore = shutil.ignore_patterns("__pycache__", "CMakeLists.txt")
        for source in (ROOT / name for name in names):
            if source.is_dir():
                shutil.copytree(source, self.folder / source.name, ignore=ignore)
            elif source.exists():
                shutil.copy(source, self.folder)

    def add_licences(self) -> None:
        """Copies the licence files of each package that has code in the archive."""
        files = {f"lib/{name}" for name in self.bundled}
        folder = self.folder / "licenses"
        has_layout = "drx-layout" in self.bundled
        index = []
        prefixes = [PREFIX, LAYOUT_PREFIX] if has_layout else [PREFIX]
        for record in (
            path for each in prefixes for path in sorted(each.glob("conda-meta/*.json"))
        ):
            package = json.loads(record.read_text())
            name = package["name"]
            is_headers = COMPILED_IN.fullmatch(name) or LAYOUT_HEADERS.fullmatch(name)
            if not is_headers and files.isdisjoint(package["files"]):
                continue
            if (folder / name).exists():  # both prefixes have it, and the first one's is bundled
                continue
            index.append(f"{name} {package['version']}: {package['license']}\n")
            cached = Path(package["extracted_package_dir"]) / "info/licenses"
            installed = [file for file in package["files"] if file.startswith("share/licenses/")]
            if cached.is_dir():
                shutil.copytree(cached, folder / name)
            elif installed:
                (folder / name).mkdir(parents=True)
                for file in installed:
                    shutil.copy(record.parents[1] / file, folder / name)
            else:
                sys.exit(f"error: {name}'s licence is gone from {cached}. Delete .deps and retry.")
        (folder / "INDEX.txt").write_text("".join(index))


def add_product(stage: Stage, build: Path, library: Path) -> None:
    stage.add_binary(build / "bin/drx", "bin/drx")
    stage.add_binary(library, f"lib/{library.name}")
    for link in build.glob("lib/libdirectrix.so*"):
        if link.is_symlink():
            (stage.folder / "lib" / link.name).symlink_to(link.readlink())
    stage.add_binary(build / BUNDLE / "libdxcompiler.so", f"{BUNDLE}/libdxcompiler.so")
    stage.add_binary(build / BUNDLE / "drx-compiler", f"{BUNDLE}/drx-compiler")
    stage.add_binary(PREFIX / "lib/libvulkan.so.1", f"{BUNDLE}/libvulkan.so.1")
    stage.add_sources("include", "bench", "examples", "docs")
    for program in ("bench/dispatch", "bench/graph", "bench/startup"):
        stage.add_binary(build / program, program)
    stage.add_sources("README.md", "LICENSE", "THIRD_PARTY_NOTICES.md")


def add_layout(stage: Stage, build: Path) -> None:
    stage.add_binary(build / BUNDLE / "drx-layout", f"{BUNDLE}/drx-layout")
    data = f"{BUNDLE}/layout"
    for name in ("clang", "headers", "mingw"):
        # Clang's omp.h is a link into a package that is not installed.
        shutil.copytree(
            build / data / name, stage.folder / data / name, ignore=shutil.ignore_patterns("omp.h")
        )
    (stage.folder / data / "include").symlink_to("../../../include")


def add_tests(stage: Stage, build: Path) -> None:
    for program in [*build.glob("tests/*"), *build.glob("examples/*")]:
        if program.is_file() and os.access(program, os.X_OK):
            stage.add_binary(program, str(program.relative_to(build)))
    (stage.folder / "tests/directrix").symlink_to(f"../{BUNDLE}")
    # The manifest names the layer without a folder, so the loader finds it beside itself.
    layer = "libVkLayer_khronos_validation.so"
    stage.add_binary(PREFIX / "lib" / layer, f"{BUNDLE}/{layer}")
    shutil.copytree(PREFIX / LAYERS, stage.folder / LAYERS)
    script = stage.folder / "run-tests"
    script.write_text(RUN_TESTS)
    script.chmod(0o755)


def make_archive(build: Path, kind: str) -> None:
    library = (build / "lib/libdirectrix.so").resolve()
    version = library.name.removeprefix("libdirectrix.so.")
    name = f"directrix-{version}-linux-x86_64" + ("" if kind == "full" else f"-{kind}")
    target = ROOT / "dist" / f"{name}.tar.xz"
    target.parent.mkdir(exist_ok=True)
    print(f"Making {target.relative_to(ROOT)}", end="", flush=True)

    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        stage = Stage(Path(scratch) / name)
        add_product(stage, build, library)
        if kind == "full":
            stage.add_binary(build / BUNDLE / "libvulkan_lvp.so", f"{BUNDLE}/libvulkan_lvp.so")
            add_layout(stage, build)
        if kind == "tests":
            add_tests(stage, build)
        stage.add_licences()

        archive = Path(scratch) / target.name
        owner = ["--owner=0", "--group=0", "--numeric-owner"]
        run("tar", "--sort=name", *owner, "-C", scratch, "-cJf", archive, name, XZ_OPT="-T0 -1")
        size = archive.stat().st_size
        print(f": {size / 1e6:.1f} MB")
        if size > MAX_BYTES.get(kind, size):
            sys.exit(f"error: the {kind} archive must stay under {MAX_BYTES[kind] / 1e6:g} MB")
        archive.replace(target)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", type=Path)
    parser.add_argument("kinds", nargs="+", choices=["small", "full", "tests"])
    options = parser.parse_args()
    if not (PREFIX / "conda-meta").is_dir():
        sys.exit("error: archives bundle the pinned packages, so make needs a conda client on PATH")
    for tool in ("ldd", "strip", "tar", "xz"):
        if not shutil.which(tool):
            sys.exit(f"error: {tool} is not on PATH")
    for kind in options.kinds:
        make_archive(options.build.resolve(), kind)


if __name__ == "__main__":
    main()
