"""Times an operator's compile with empty caches, again on the same device, and in a new process.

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


def compile_seconds(name: str, **fields: Any) -> float:
    desc = ml.Desc(name, **fields).with_outputs()
    start = time.perf_counter()
    ml.Function(desc)
    return time.perf_counter() - start


def print_first_and_second(name: str) -> None:
    compile_seconds("ACTIVATION_RELU", InputTensor=MATRIX)
    print(compile_seconds(name, **CASES[name]), compile_seconds(name, **CASES[name]))


def measure(name: str) -> tuple[float, float, float]:
    """The seconds cold, again in that process, and in the next process."""
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | dict.fromkeys(CACHE_VARIABLES, folder)
        command = [sys.executable, __file__, name]
        cold, again = map(float, subprocess.check_output(command, env=variables).split())
        return cold, again, float(subprocess.check_output(command, env=variables).split()[0])


def main() -> None:
    info = directrix.default_device().info
    print(
        f"{info.name}, driver {info.driver}. Medians of {RUNS}.\n\n"
        "| Operator | Cold, ms | Again, ms | Of cold | Next process, ms | Of cold |\n"
        "|---|--:|--:|--:|--:|--:|"
    )
    for name in CASES:
        runs = [measure(name) for _ in range(RUNS)]
        cold, *cached = map(statistics.median, zip(*runs, strict=True))
        cells = "".join(f" {each * 1e3:.2f} | {each / cold:.1%} |" for each in cached)
        print(f"| {name} | {cold * 1e3:.1f} |{cells}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print_first_and_second(sys.argv[1])
    else:
        main()
