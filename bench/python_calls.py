"""Times what Python adds to a cached call, beside the same C calls made with ready descs.

The peer makes them through cffi, so the cost of a cffi call that does nothing is added back for
each: all that is not the library's own work counts as overhead.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import directrix as drx
import numpy as np
from directrix import ffi, lib
from directrix._native import bindings_desc, desc

LIMIT_MICROSECONDS = 15
CALLS = 50
SAXPY = """StructuredBuffer<float> X; RWStructuredBuffer<float> Y; float A;
[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { Y[i] += A * X[i]; }"""

Call = Callable[[], object]


def microseconds(call: Call) -> float:
    """This thread's CPU time, which leaves out the device's threads and other processes."""
    drx.default_device().wait()
    start = time.thread_time()
    for _ in range(CALLS):
        call()
    return (time.thread_time() - start) / CALLS * 1e6


def report(name: str, ours: Call, peer: Call, c_calls: int, rounds: int) -> float:
    nothing = lib.drx_buffer_release
    calls = (ours, peer, lambda: nothing(ffi.NULL))
    times = [[microseconds(call) for call in calls] for _ in range(rounds)]
    whole = statistics.median(row[0] for row in times)
    added = statistics.median(row[0] - row[1] + c_calls * row[2] for row in times)
    print(f"| {name} | {whole:.1f} | {whole - added:.1f} | {added:.1f} |")
    return added


def submitted(record: Any, subject: Any, call: Any) -> Call:
    commands = drx.CommandList()._handle
    submit, reset, null = lib.drx_list_submit, lib.drx_list_reset, ffi.NULL
    return lambda: record(commands, subject, call) or submit(commands, null) or reset(commands)


def kernel_overhead(rounds: int) -> float:
    saxpy = drx.Kernel(source=SAXPY)
    x, y, factor = drx.array(np.ones(64, np.float32)), drx.zeros(64), ffi.new("float *", 2)
    call, bindings, _keeper = bindings_desc("drx_dispatch_desc", ["X", "Y", "A"])
    bindings[0].buffer, bindings[1].buffer = x._handle, y._handle
    bindings[2].data, bindings[2].size, call.threads = factor, 4, (64, 1, 1)
    peer = submitted(lib.drx_list_dispatch, saxpy._handle, call)
    name = "Kernel, two arrays and a constant"
    added = report(name, lambda: saxpy(X=x, Y=y, A=2.0, threads=64), peer, 3, rounds)
    np.testing.assert_array_equal(y.numpy(), 2 * 2 * CALLS * rounds)
    return added


def operator_overhead(rounds: int) -> float:
    x, scan = drx.array(np.ones(64, np.float32)), drx.ml.cumulative_summation
    tensor = drx.ml.Tensor("float32", 64)
    op = drx.ml.Desc("cumulative_summation", input=tensor, output=tensor, axis=0, exclusive=True)
    function, out = drx.ml.Function(op), ffi.new("drx_buffer **")
    call, bindings, _keeper = bindings_desc("drx_call_desc", ["InputTensor", "OutputTensor"])
    bindings[0].buffer = x._handle
    wanted = desc("drx_buffer_desc", size=x.nbytes, flags=lib.DRX_BUFFER_UNINITIALIZED)
    run = submitted(lib.drx_list_call, function._handle, call)

    def peer() -> None:
        lib.drx_buffer_create(x.device._handle, wanted, out)
        bindings[1].buffer = out[0]
        if run():
            sys.exit("error: the peer's call failed")
        lib.drx_buffer_release(out[0])

    np.testing.assert_array_equal(scan(x, axis=0, exclusive=True).numpy(), np.arange(64))
    name = "Operator, with a new output"
    return report(name, lambda: scan(x, axis=0, exclusive=True), peer, 5, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300, help=f"each of {CALLS} calls")
    rounds = parser.parse_args().rounds
    print(f"Python {sys.version.split()[0]}, {drx.default_device().info.name}; microseconds\n")
    print("| Call | Whole | Library and driver | Python |\n|---|---|---|---|")
    if max(kernel_overhead(rounds), operator_overhead(rounds)) > LIMIT_MICROSECONDS:
        sys.exit(f"error: a cached call may add at most {LIMIT_MICROSECONDS} microseconds")


if __name__ == "__main__":
    main()
