"""A shader, an operator and a work graph, through an installed package. See check_wheels.sh."""

import sys
from importlib.metadata import version
from pathlib import Path

import directrix as drx
import numpy as np

package = Path(drx.__file__).parent
assert package.is_relative_to(sys.prefix) and drx.__version__ == version("directrix")
assert (package / "py.typed").exists() and "def " in (package / "ml/__init__.pyi").read_text()

x = np.arange(6, dtype=np.float32).reshape(2, 3)
source = """RWStructuredBuffer<float> X;
[numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) { X[i] *= 2; }"""
drx.Kernel(source=source, isolate=True)(X=x, threads=x.size)
y = drx.ml.cumulative_summation(x, axis=1, exclusive=True).numpy()
assert y.tolist() == [[0, 0, 2], [0, 6, 14]]

source = """struct R { uint value; }; RWStructuredBuffer<uint> Sum;
[Shader("node")] [NodeLaunch("thread")]
void Root(ThreadNodeInputRecord<R> r) { InterlockedAdd(Sum[0], r.Get().value); }"""
total = np.zeros(1, np.uint32)
drx.WorkGraph(source=source).dispatch({"Root": [1, 2, 3]}, Sum=total)
assert total[0] == 6

maps = Path("/proc/self/maps").read_text().splitlines()
ours = [
    line for line in maps if any(name in line for name in ("libdirectrix", "glslang", "libdxc"))
]
assert ours and all(str(package.resolve()) in line for line in ours), ours
print(f"A shader, an operator and a work graph ran on {drx.default_device().info.name}.")
