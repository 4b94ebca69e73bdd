"""Measures how the time and memory of `drx run` grow when a job has ten times as much of one thing.

Figures are of a second run, so that the caches leave the compilers out, and less those of a job
with one of the thing. Each job checks its result. Needs no GPU.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MAIN = "RWStructuredBuffer<uint> Out; [numthreads(1, 1, 1)] void main() { Out[0] += Step; }"
Case = tuple[str, Json, list[Json], int]  # declarations, resources, dispatches, and the result


def buffer(values: list[int]) -> Json:
    return {"initialValuesDataType": "UINT32", "initialValues": values}


def dispatch(bindings: Json, constants: Json) -> Json:
    return {
        "type": "dispatch",
        "dispatchable": "add",
        "bindings": {"Out": "Out", **bindings},
        "constants": {"Step": 1, **constants},
    }


def commands(count: int) -> Case:
    return "", {}, [dispatch({}, {})] * count, count


def bindings(count: int) -> Case:
    """Buffers and constants that the shader declares, bound by each of ten commands."""
    source = "".join(f"StructuredBuffer<uint> B{i}; uint C{i};\n" for i in range(count))
    names = {f"B{i}": "Out" for i in range(count)}
    return source, {}, [dispatch(names, {f"C{i}": i for i in range(count)})] * 10, 10


def values(count: int) -> Case:
    return "", {"Values": buffer(list(range(count)))}, [dispatch({}, {})], 1


CASES: dict[Callable[[int], Case], int] = {commands: 1000, bindings: 1000, values: 100000}


def measure(drx: Path, case: Case) -> tuple[float, float]:
    """CPU seconds, and peak MiB."""
    declarations, resources, dispatches, result = case
    job = {
        "resources": {"Out": buffer([0]), **resources},
        "dispatchables": {"add": {"type": "hlsl", "sourcePath": "add.hlsl"}},
        "commands": [*dispatches, {"type": "expect", "resource": "Out", "values": [result]}],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "add.hlsl").write_text(f"uint Step; {declarations} {MAIN}")
        Path(folder, "job.json").write_text(json.dumps(job))
        command = [str(drx), "run", f"{folder}/job.json"]
        environment = os.environ | {"DRX_CACHE_DIR": folder}
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as second:
            _, status, usage = os.wait4(second.pid, 0)
    if status:
        raise SystemExit(f"the job failed with wait status {status}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drx", type=Path, help="the command")
    drx = parser.parse_args().drx
    rows = ["| Job with many | Count | Time, s | Memory, MiB |", "|---|---|---|---|"]
    for make, usual in CASES.items():
        least_seconds, least_mib = measure(drx, make(1))
        for count in (usual, 10 * usual):
            seconds, mib = measure(drx, make(count))
            figures = f"{seconds - least_seconds:.2g} | {mib - least_mib:.3g}"
            rows.append(f"| {make.__name__} | {count} | {figures} |")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
