"""Makes relocatable archives in dist/ from a build folder and the packages in .deps.

small  the command, the library, DXC and the shared libraries that they need
full   small, lavapipe for machines without a GPU, and `drx layout` with libclang and its headers
tests  small, and the test programs, the validation layer and the script run-tests
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from licences import collect_licences
from reference import write_reference

ROOT = Path(__file__).resolve().parents[1]
PREFIX = (ROOT / ".deps/build").resolve()
BUNDLE = "lib/directrix"
LAYERS = "share/vulkan/explicit_layer.d"
# A test archive is sent to other machines, often through channels that stop at 64 MiB.
MAX_BYTES = {"small": 40_000_000, "tests": 60_000_000}
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|resolv))\.so\.\d+")
COMPONENTS = ["library", "development", "command"]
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
    listing = run("ldd", binary, LD_LIBRARY_PATH=str(PREFIX / "lib"))
    found = {}
    for name, path in re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
        if GLIBC.fullmatch(Path(name).name) or name.startswith("libdirectrix."):
            continue
        if not Path(path).resolve().is_relative_to(PREFIX):
            sys.exit(f"error: {binary} needs {name} ({path}), which is not in .deps")
        found[name] = Path(path)
    return found


class Stage:
    """The folder that becomes one archive."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def install(self, build: Path, component: str) -> None:
        options = ["--prefix", str(self.folder), "--component", component, "--strip"]
        run(PREFIX / "bin/cmake", "--install", build, *options, DESTDIR="")

    def add_binary(self, source: Path, name: str) -> None:
        """Adds a program or library, stripped, with the libraries that it needs."""
        self.copy_binary(source, name)
        for library, path in needed_libraries(source.resolve()).items():
            if not (self.folder / BUNDLE / library).exists():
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

    def add_package(self, build: Path, name: str) -> None:
        """Adds the Python package, less its link to the library."""
        ignore = shutil.ignore_patterns("__pycache__", "lib")
        source = build / "python/directrix"
        shutil.copytree(source, self.folder / name, ignore=ignore, dirs_exist_ok=True)

    def add_sources(self, *names: str) -> None:
        ignore = shutil.ignore_patterns("__pycache__", "CMakeLists.txt")
        for source in (ROOT / name for name in names):
            if source.is_dir():
                shutil.copytree(source, self.folder / source.name, ignore=ignore)
            elif source.exists():
                shutil.copy(source, self.folder)


def add_python(stage: Stage, build: Path) -> None:
    """With the part of cffi that loads a library, for machines that have only NumPy."""
    stage.add_package(build, "python/directrix")
    (stage.folder / "python/directrix/lib").symlink_to("../../lib")
    for backend in PREFIX.glob("lib/python3.*/site-packages/_cffi_backend.*.so"):
        stage.add_binary(backend, f"python/{backend.name}")


def add_product(stage: Stage, build: Path, kind: str) -> None:
    # An install leaves out the system's libraries, so this refuses a build that uses one.
    needed_libraries(build / "bin/drx")
    for component in COMPONENTS + (["lavapipe", "layout"] if kind == "full" else []):
        stage.install(build, component)
    add_python(stage, build)
    stage.add_sources("bench", "examples", "docs")
    write_reference(stage.folder / "docs/api.html")
    for program in ("bench/dispatch", "bench/graph", "bench/startup"):
        stage.add_binary(build / program, program)
    stage.add_sources("README.md", "LICENSE", "THIRD_PARTY_NOTICES.md")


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
        add_product(stage, build, kind)
        if kind == "tests":
            add_tests(stage, build)
        collect_licences(stage.folder / BUNDLE, stage.folder / "licenses")

        archive = Path(scratch) / target.name
        owner = ["--owner=0", "--group=0", "--numeric-owner"]
        # Each test program holds the library, so the window must reach back over a whole one.
        xz = "-T0 --lzma2=preset=1,dict=8MiB"
        run("tar", "--sort=name", *owner, "-C", scratch, "-cJf", archive, name, XZ_OPT=xz)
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
