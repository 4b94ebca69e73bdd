"""Runs the C tests, the examples and pytest under Vulkan validation, and sums them up.

A suite is a C test program (LAYER_NAME), an example (example_NAME) or a folder of pytest files
under tests/. Programs are found from their sources, so one that was not built fails.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
# The folders of tests whose oracles are in a part of .deps, with a Python of its own.
PARTS = {"operators": "oracles", "models": "models"}
LAYERS = "share/vulkan/explicit_layer.d"
# A finding must not look like the command's own exit status 1 or 2.
SANITIZER_OPTIONS = {
    # DXC's DXIL back end gives sized delete the wrong size.
    "ASAN_OPTIONS": "detect_leaks=1:exitcode=99:allocator_may_return_null=1"
    ":new_delete_type_mismatch=0"
    # GCC 12's runtime guesses the bounds of a loaded library's thread-local block from its address,
    # and the leak check crashes on a wrong guess. It still scans those blocks, as the loader's.
    ":intercept_tls_get_addr=0",
    "LSAN_OPTIONS": f"suppressions='{ROOT / 'scripts/leaks.supp'}':print_suppressions=0",
    "UBSAN_OPTIONS": "print_stacktrace=1:exitcode=99",
}


@dataclass
class Tally:
    passed: int = 0
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def add(self, suite: str, tally: "Tally") -> None:
        self.passed += tally.passed
        self.failed += [f"{suite}: {name}" for name in tally.failed]
        self.skipped += [f"{suite}: {name}" for name in tally.skipped]

    def __str__(self) -> str:
        return f"{self.passed} passed, {len(self.failed)} failed, {len(self.skipped)} skipped"


@dataclass
class Suite:
    name: str
    command: list[str | Path]
    count: Callable[[str], Tally]  # from the output
    variables: dict[str, str] = field(default_factory=dict)  # its own, in the environment
    own_group: bool = True  # else Ctrl-C reaches it directly, as it must where a thread waits


def count_cmocka(output: str) -> Tally:
    def names(result: str) -> list[str]:
        return sorted(set(re.findall(rf"\[ +{result} +\] (\w\S*)(?<!:)$", output, re.MULTILINE)))

    reasons = re.findall(r"^(refused: .*)\n\[ +SKIPPED +\] (\S+)", output, re.MULTILINE)
    why = {name: f" ({reason})" for reason, name in reasons}
    skipped = [name + why.get(name, "") for name in names("SKIPPED")]
    return Tally(output.count("[       OK ]"), names("FAILED"), skipped)


def count_pytest(report: Path) -> Tally:
    tally = Tally()
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
        name = f"{case.get('classname')}::{case.get('name')}"
        if case.find("failure") is not None or case.find("error") is not None:
            tally.failed.append(name)
        elif (skip := case.find("skipped")) is not None:
            tally.skipped.append(f"{name} ({skip.get('message')})")
        else:
            tally.passed += 1
    return tally


def pytest_suite(folder: Path, scratch: Path, name: str = "") -> Suite:
    name = name or folder.name
    report = scratch / f"{name}.xml"
    options = ["-q", "-p", "no:cacheprovider", f"--junit-xml={report}"]
    own = ROOT / ".deps" / PARTS.get(folder.name, "") / "bin/python3"
    python = own if folder.name in PARTS and own.exists() else sys.executable
    command: list[str | Path] = [python, "-m", "pytest", *options, folder]
    return Suite(name, command, lambda _: count_pytest(report))


def operator_suites(scratch: Path, shards: int, options: list[str]) -> list[Suite]:
    """The operators' tests, in parts that run side by side."""
    suites = []
    for shard in range(shards):
        suite = pytest_suite(ROOT / "tests/operators", scratch, f"operators_{shard}")
        suite.command += [f"--shard={shard}/{shards}", "--tb=short", *options]
        suite.own_group = False
        suites.append(suite)
    return suites


def engine_suite(build: Path) -> Suite:
    """That example starts Vulkan itself, so the loader is told of validation and of lavapipe."""

    def count(output: str) -> Tally:
        return Tally(failed=["validation"]) if "Validation Error" in output else Tally(1)

    variables = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LAYER_VALIDATE_SYNC": "1"}
    # What a driver keeps for life looks like a leak once the driver is unloaded.
    variables["VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING"] = "1"
    if (drivers := ROOT / ".deps/build/share/vulkan/icd.d").is_dir():
        variables["VK_ADD_DRIVER_FILES"] = str(drivers)
    return Suite("example_engine", [build / "examples/engine"], count, variables)


def find_suites(build: Path, scratch: Path) -> list[Suite]:
    suites = []
    for source in sorted(ROOT.glob("tests/*/test_*.c")):
        name = f"{source.parent.name}_{source.stem.removeprefix('test_')}"
        suites.append(Suite(name, [build / "tests" / name], count_cmocka))
    for source in sorted([*ROOT.glob("examples/*.c"), *ROOT.glob("examples/*.cpp")]):
        name = source.name.removesuffix(".c").replace(".", "_")
        suites.append(Suite(f"example_{name}", [build / "examples" / name], lambda _: Tally(1)))
    if (ROOT / "examples/vulkan").is_dir():
        suites.append(engine_suite(build))
    folders = sorted({source.parent for source in ROOT.glob("tests/*/test_*.py")})
    return suites + [pytest_suite(folder, scratch) for folder in folders]


def environment(build: Path, scratch: Path, sanitize: bool) -> dict[str, str]:
    variables = dict(os.environ)
    variables.update(
        DRX_BIN=str(build / "bin/drx"),
        DRX_CACHE_DIR=str(scratch / "cache"),
        DRX_VALIDATE="1",
        PYTHONPATH=str(build / "python"),
        CMOCKA_MESSAGE_OUTPUT="STANDARD",
    )
    # An unpacked test archive has its own layer. With neither, the system's is used.
    for folder in (build / LAYERS, ROOT / ".deps/build" / LAYERS):
        if folder.is_dir():
            variables["VK_ADD_LAYER_PATH"] = str(folder)
            break
    return variables | SANITIZER_OPTIONS if sanitize else variables


def device_variables(build: Path, profile: str | None, wave: int | None) -> dict[str, str]:
    variables = {"DRX_PROFILE": profile} if profile else {}
    if wave:
        # Lavapipe's wave is one vector of 32-bit lanes, whether or not the CPU has such vectors.
        variables.update(DRX_DEVICE="lavapipe", LP_NATIVE_VECTOR_WIDTH=str(32 * wave))
        # Mesa's cache would mix code of different widths, which then crashes.
        variables["MESA_SHADER_CACHE_DIR"] = str(build / f"mesa-cache-{wave}")
    return variables


def sanitized_python(build: Path) -> dict[str, str]:
    """Lets Python load the sanitized library. Python leaks by design, so leaks go unreported."""
    needed = subprocess.check_output(["ldd", build / "lib/libdirectrix.so"], text=True)
    runtimes = re.findall(r"lib(?:asan|clang_rt\.asan|stdc\+\+)\S* => (\S+)", needed)
    options = SANITIZER_OPTIONS["ASAN_OPTIONS"] + ":detect_leaks=0"
    return {
        "LD_PRELOAD": " ".join(runtimes),
        "ASAN_OPTIONS": options,
        # ASan opens the Vulkan loader on our behalf, and so does not search our run path.
        "LD_LIBRARY_PATH": str(ROOT / ".deps/build/lib"),
        # A finding ends the process, so pytest must not be holding its text back.
        "PYTEST_ADDOPTS": "--capture=sys " + os.environ.get("PYTEST_ADDOPTS", ""),
    }


def execute(suite: Suite, variables: dict[str, str], timeout: float) -> tuple[str, str | None]:
    """Returns the suite's output and, unless it ended well, what went wrong."""
    try:
        process = subprocess.Popen(
            suite.command,
            cwd=ROOT,
            env=variables | suite.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=suite.own_group,
        )
    except OSError as error:
        return "", f"cannot run {suite.command[0]}: {error.strerror}"
    try:
        output = process.communicate(timeout=timeout)[0]
    except (subprocess.TimeoutExpired, KeyboardInterrupt) as stop:
        (os.killpg if suite.own_group else os.kill)(process.pid, signal.SIGKILL)
        if isinstance(stop, KeyboardInterrupt):
            raise
        return process.communicate()[0], f"timed out after {timeout:g} s"
    if process.returncode < 0:
        return output, f"killed by {signal.Signals(-process.returncode).name}"
    return output, f"exit status {process.returncode}" if process.returncode else None


def run(suite: Suite, variables: dict[str, str], timeout: float, alone: bool = True) -> Tally:
    label = f"{suite.name:<28} "
    print(label * alone, end="", flush=True)
    start = time.monotonic()
    output, trouble = execute(suite, variables, timeout)
    tally = suite.count(output)
    # An example has no way to skip, so it ends with the library's refusal.
    refusal = re.search(r"needs \w+, which the device lacks", output)
    if trouble and refusal and suite.name.startswith("example_") and "DRX_PROFILE" in variables:
        tally, trouble = Tally(skipped=[f"refused: {refusal[0]}"]), None
    if not (trouble or tally.passed or tally.skipped):
        trouble = "ran no test"
    if trouble and not tally.failed:
        tally = Tally(0, [trouble], tally.skipped)
    print(f"{label * (not alone)}{tally}  ({time.monotonic() - start:.1f} s)", flush=True)
    if tally.failed:
        print(output, flush=True)
    return tally


def run_together(
    suites: list[Suite], variables: dict[str, str], timeout: float, total: Tally
) -> None:
    with ThreadPoolExecutor(len(suites)) as pool:
        tallies = pool.map(lambda suite: run(suite, variables, timeout, alone=False), suites)
        for suite, tally in zip(suites, tallies, strict=True):
            total.add(suite.name, tally)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder, or an unpacked test archive")
    parser.add_argument("--only", default="", help='suites to run, such as "gpu_* cli"')
    parser.add_argument("--sanitize", action="store_true", help="the build has ASan and UBSan")
    parser.add_argument("--timeout", type=float, default=900, help="seconds for each suite")
    parser.add_argument("--profile", help="lower the device to minimum, mobile, amd or intel")
    parser.add_argument("--wave", type=int, choices=(4, 8, 16), help="use lavapipe, at this size")
    parser.add_argument(
        "--sweep",
        nargs=argparse.REMAINDER,
        help="run only every case of the operators, a process to a core; the rest goes to pytest",
    )
    options = parser.parse_args()
    build = options.build.resolve()

    total = Tally()
    with tempfile.TemporaryDirectory(prefix="directrix-tests-") as scratch:
        suites = find_suites(build, Path(scratch))
        # These try the scripts, docs and examples on an ordinary build, which neither run has.
        if options.sanitize or (build / LAYERS).is_dir():
            ordinary = ("project", "docs", "install", "models", "abi")
            suites = [suite for suite in suites if suite.name not in ordinary]
        # That suite starts Pythons of its own, which cannot load a library built with ASan.
        if options.sanitize:
            suites = [suite for suite in suites if suite.name != "python"]
            for suite in suites:
                if suite.name == "operators":
                    suite.variables = sanitized_python(build)
        patterns = options.only.split() or ["*"]
        for pattern in patterns:
            if not any(fnmatch(suite.name, pattern) for suite in suites):
                parser.error(f"no suite matches '{pattern}': {' '.join(s.name for s in suites)}")

        variables = environment(build, Path(scratch), options.sanitize)
        variables |= device_variables(build, options.profile, options.wave)
        if options.sweep is not None:
            cores = len(os.sched_getaffinity(0))
            shards = operator_suites(Path(scratch), cores, ["--full", *options.sweep])
            run_together(shards, variables, options.timeout, total)
            suites = []
        for suite in suites:
            if any(fnmatch(suite.name, pattern) for pattern in patterns):
                total.add(suite.name, run(suite, variables, options.timeout))

    for name in total.skipped:
        print(f"SKIPPED {name}")
    for name in total.failed:
        print(f"FAILED {name}")
    print(total)
    return 1 if total.failed else 0


if __name__ == "__main__":
    sys.exit(main())
