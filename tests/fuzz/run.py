"""Runs the fuzz targets, one at a time, each in a scratch folder. See docs/fuzzing.md."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from seeds import ROOT, SEEDS, add_files

# For the short run: inputs after the seeds, some ten seconds' worth for each target.
RUNS = {
    "cache": 5000,
    "graph": 1500,
    "job": 15000,
    "nodes": 5000,
    "npy": 10000,
    "operator": 4000,
    "spirv": 5000,
    "text": 20000,
}
LIMITS = ["-rss_limit_mb=2048", "-timeout=30", "-close_fd_mask=3", "-len_control=0"]
# What comparisons teach the mutator depends on addresses, and a reload on the clock.
SEEDED = ["-seed=1", "-use_cmp=0", "-reload=0"]
# The driver keeps memory from one input to the next, so a search for leaks would follow each.
LEAKS_AT_END = {"job", "text"}
SANITIZERS = {
    "ASAN_OPTIONS": "quarantine_size_mb=64:new_delete_type_mismatch=0",
    "LSAN_OPTIONS": f"suppressions='{ROOT / 'scripts/leaks.supp'}':print_suppressions=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def arguments(options, target, scratch):
    """libFuzzer's, after it has been given its seeds."""
    if options.replay:
        return ["-close_fd_mask=0", options.replay.resolve()]
    seeds = SEEDS[target](options.build / "bin/drx")
    for index, seed in enumerate(seeds):
        (scratch / f"seed-{index}").write_bytes(seed)
    given = ["-seed_inputs=" + ",".join(f"seed-{index}" for index in range(len(seeds)))]
    if not options.seconds:
        return [*given, *SEEDED, f"-runs={len(seeds) + RUNS[target]}"]
    corpus = options.build / "fuzz/corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    return [*given, f"-max_total_time={options.seconds}", corpus]


def run(options, target):
    found = options.build / "fuzz/found"
    found.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="directrix-fuzz-") as scratch:
        add_files(Path(scratch))
        command = [options.build / "fuzz/tests/fuzzer", f"--target={target}", *LIMITS]
        command += [f"-artifact_prefix={found}/{target}-", "-print_final_stats=1"]
        command += ["-detect_leaks=0"] * (target in LEAKS_AT_END)
        command += arguments(options, target, Path(scratch))
        start = time.monotonic()
        result = subprocess.run(
            command,
            cwd=scratch,
            env=os.environ | SANITIZERS | {"DRX_CACHE_DIR": scratch},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
    edges = re.findall(r"(?m)^#\d+\s.*cov: (\d+)", result.stdout) or [0]
    inputs = re.findall(r"number_of_executed_units: (\d+)", result.stdout) or [0]
    if result.returncode or options.replay:
        print(re.sub(r"(?m)^#\d+\t.*\n", "", result.stdout))
    print(
        f"{target:<9} {'FAILED' if result.returncode else 'passed'}: {inputs[-1]} inputs, "
        f"{edges[-1]} edges, {time.monotonic() - start:.0f} s",
        flush=True,
    )
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", help='targets to run, such as "job npy"')
    parser.add_argument("--seconds", type=int, help="for each; default: a short, seeded run")
    parser.add_argument("--replay", type=Path, help="run only this input, a file TARGET-*")
    options = parser.parse_args()
    targets = [options.replay.name.partition("-")[0]] if options.replay else options.only.split()
    for target in targets:
        if target not in RUNS:
            parser.error(f"there is no target '{target}': {' '.join(RUNS)}")
    passed = [run(options, target) for target in targets or RUNS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
