"""Threads, signals and garbage collection."""

import gc
import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import directrix as drx
import numpy as np
import pytest

ADD = """RWStructuredBuffer<uint> Sum; uint Step;
[numthreads(1, 1, 1)] void main() { Sum[0] += Step; }"""

# Each of these runs for hours unless it is interrupted.
LONG_KERNEL = """
spin = drx.Kernel(source='''RWStructuredBuffer<uint> Out; [numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{ for (uint n = 0; n < 60000; n++) i = (i ^ i >> 7) * 31 + n; if (i == 5) Out[0] = i; }''')
out = drx.zeros(1, "uint32")
spin(Out=out, groups=1)
out.numpy()
def block():
    spin(Out=out, groups=(60000, 1000))
    out.numpy()
def afterwards():
    try:
        drx.default_device().wait(timeout=0.01)
    except TimeoutError:
        raise KeyboardInterrupt
"""
LONG_GRAPH = """
graph = drx.WorkGraph(source='''struct R { uint levels; }; RWStructuredBuffer<uint> Out;
[Shader("node")] [NodeLaunch("thread")] [NodeMaxRecursionDepth(12)]
void Root(ThreadNodeInputRecord<R> r, [MaxRecords(8)] NodeOutput<R> Root)
{
    uint count = r.Get().levels ? 8 : 0;
    ThreadNodeOutputRecords<R> parts = Root.GetThreadNodeOutputRecords(count);
    for (uint i = 0; i < count; i++) parts[i].levels = r.Get().levels - 1;
    parts.OutputComplete();
    InterlockedAdd(Out[0], 1);
}''')
def run(levels):
    out = drx.zeros(1, "uint32")
    graph.dispatch({"Root": [levels]}, Out=out, memory=graph.min_memory)
    return out.numpy()[0]
run(1)
def block():
    run(12)
def afterwards():
    assert run(2) == 73
    raise KeyboardInterrupt
"""
# The timer's thread needs the GIL, so it fires only if the blocked call has released it.
INTERRUPT = """
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    block()
except KeyboardInterrupt:
    print("interrupted", flush=True)
    afterwards()
"""


def python(script):
    variables = os.environ | {"PYTHONPATH": str(Path(drx.__file__).parents[1])}
    source = f"import os, signal, threading, directrix as drx\n{script}"
    return subprocess.run(
        [sys.executable, "-c", source], env=variables, capture_output=True, text=True, timeout=120
    )


@pytest.mark.parametrize("work", [LONG_KERNEL, LONG_GRAPH], ids=["kernel", "graph"])
def test_ctrl_c_interrupts_and_the_process_ends(work):
    if work is LONG_KERNEL and drx.default_device().info.kind != "software":
        pytest.skip("a dispatch that outlives its process may reset a GPU")
    ended = python(f"signal.signal(signal.SIGINT, signal.default_int_handler)\n{work}{INTERRUPT}")
    assert (ended.stdout, ended.returncode) == ("interrupted\n", -signal.SIGINT), ended.stderr


def test_the_process_may_end_with_work_in_flight():
    ended = python(f"drx.Kernel(source={ADD!r})(Sum=drx.zeros(1, 'u4'), Step=1, groups=1000)")
    assert (ended.returncode, ended.stderr) == (0, "")


def test_the_gil_is_released_while_compiling(tmp_path):
    """The compiler blocks on a pipe until this process's other thread writes to it."""
    os.mkfifo(tmp_path / "add.hlsl")
    writer = threading.Thread(target=(tmp_path / "add.hlsl").write_text, args=[ADD], daemon=True)
    threading.Timer(0.2, writer.start).start()
    assert "Sum" in drx.Shader(tmp_path / "add.hlsl", no_cache=True).resources


def test_threads_share_a_kernel():
    add = drx.Kernel(source=ADD)

    def count(step):
        total = drx.zeros(1, np.uint32)
        for _ in range(200):
            add(Sum=total, Step=step, threads=1)
        return total.numpy()[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count, range(4))) == [0, 200, 400, 600]


@pytest.mark.parametrize("order", [*itertools.permutations(["device", "kernel", "list"])])
def test_collection_in_any_order(order):
    held = {"device": drx.Device()}
    held["kernel"] = drx.Kernel(source=ADD, device=held["device"])
    total = drx.zeros(1, np.uint32, device=held["device"])
    with drx.CommandList(held["device"]) as held["list"]:
        held["kernel"](Sum=total[:], Step=3, threads=1)
    held["cycle"] = held
    for name in order:
        del held[name]
        gc.collect()
    assert total.numpy().tolist() == [3]


def test_devices():
    assert drx.default_device().info.name in [adapter.name for adapter in drx.adapters()]
    with pytest.raises(drx.NotFoundError, match="no device matches"):
        drx.Device("abacus")


FORK = """
values = drx.ml.activation_relu(drx.array([1.0]))
if os.fork():
    print(os.wait()[1], float(values[0]))
else:
    signal.alarm(60)
    for use in (values.numpy, lambda: drx.ml.activation_relu(values), drx.Device):
        try:
            use()
        except drx.UnsupportedError as error:
            print("spawn" in str(error), flush=True)
    # As multiprocessing's workers end. The validation layer's exit handler hangs after a fork.
    os._exit(0)
"""


def test_a_forked_process_gets_an_error_and_does_not_hang():
    assert python(FORK).stdout.split() == ["True", "True", "True", "0", "1.0"]
