"""Times an operator's compile with empty caches, and again in a new process with those caches.

The caches are ours and the driver's. Each process first compiles another operator, so that neither
figure holds the compilers' start.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "python"))  # in an archive

import directrix
from directrix import ml

RUNS = 5
TARGET = 0.1
CACHE_VARIABLES = ("DRX_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH")

MATRIX = ml.Tensor("float32", (4096, 4096))
IMAGES = ml.Tensor("float32", (8, 64, 56, 56))
CASES: dict[str, dict[str, Any]] = {
    "ELEMENT_WISE_ADD": {"ATensor": MATRIX, "BTensor": MATRIX},
    "CUMULATIVE_SUMMATION": {"InputTensor": MATRIX, "Axis": 1},
    "ACTIVATION_SOFTMAX1": {"InputTensor": MATRIX, "Axes": [1]},
    "MAX_POOLING": {"InputTensor": IMAGES, "WindowSize": [3, 3]},
    "GEMM": {"ATensor": MATRIX, "BTensor": MATRIX},
    "CONVOLUTION": {"InputTensor": IMAGES, "FilterTensor": ml.Tensor("float32", (64, 64, 3, 3))},
}


def compile_once(name: str) -> float:
    ml.Function(ml.Desc("ACTIVATION_RELU", InputTensor=MATRIX).with_outputs())
    desc = ml.Desc(name, **CASES[name]).with_outputs()
    start = time.perf_counter()
    function = ml.Function(desc)
    seconds = time.perf_counter() - start
    del function
    return seconds


def cold_and_cached(name: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | dict.fromkeys(CACHE_VARIABLES, folder)
        command = [sys.executable, __file__, name]
        cold = float(subprocess.check_output(command, env=variables))
        return cold, float(subprocess.check_output(command, env=variables))


def main() -> None:
    info = directrix.default_device().info
    print(f"{info.name}, driver {info.driver}. Medians of {RUNS}.\n")
    print(
        f"| Operator | Cold, ms | Cached, ms | Ratio (target: under {TARGET}) |\n|---|--:|--:|--:|"
    )
    for name in CASES:
        runs = [cold_and_cached(name) for _ in range(RUNS)]
        cold, cached = map(statistics.median, zip(*runs, strict=True))
        print(
            f"| {name} | {cold * 1e3:.1f} | {cached * 1e3:.2f} | {cached / cold:.3f} |", flush=True
        )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(compile_once(sys.argv[1]))
    else:
        main()
