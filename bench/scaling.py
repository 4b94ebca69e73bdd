"""Measures how the time and memory of a graph grow when it has ten times the nodes.

Each size runs in a process of its own. Times are CPU seconds, the compiler's included, and memory
is the growth of the process's peak. Results are checked. Needs no GPU.
"""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import directrix as drx
import numpy as np
from directrix import ml

STATEMENTS = 30  # in each node of the work graph
Work = Callable[[], Callable[[], None]]  # compiles, and gives a run that checks its result


def operator_graph(count: int) -> Work:
    """Branches that nothing fuses and that are all alive at once, the worst case for packing."""
    graph = ml.Graph()
    x = graph.input("x", np.float32, (4,))
    sums = [graph.cumulative_summation(x + float(i), axis=0) for i in range(count // 2)]
    y = graph.join(sums, axis=0)
    values = np.arange(4, dtype=np.float32)
    expected = np.concatenate([np.cumsum(values + i) for i in range(count // 2)])

    def compile_graph() -> Callable[[], None]:
        function = graph.compile(y)
        return lambda: np.testing.assert_array_equal(function(values).numpy(), expected)

    return compile_graph


def work_graph(count: int) -> Work:
    """A root that sends a record to each other node."""
    source = f"""RWStructuredBuffer<uint> Out; struct Item {{ uint value; }};
        [Shader("node")] [NodeLaunch("broadcasting")] [NodeDispatchGrid({count - 1}, 1, 1)]
        [NumThreads(1, 1, 1)] void Root(uint i : SV_GroupID,
            [MaxRecords(1)] [NodeArraySize({count - 1})] NodeOutputArray<Item> Leaf) {{
            ThreadNodeOutputRecords<Item> item = Leaf[i].GetThreadNodeOutputRecords(1);
            item.Get().value = i; item.OutputComplete(); }}"""
    for i in range(count - 1):
        source += f"""
        [Shader("node")] [NodeLaunch("thread")] [NodeID("Leaf", {i})]
        void Leaf{i}(ThreadNodeInputRecord<Item> item) {{
            uint sum = 0;
            {"sum = (sum * 3 + item.Get().value) % 1009;" * STATEMENTS}
            Out[{i}] = sum; }}"""

    def compile_graph() -> Callable[[], None]:
        graph = drx.WorkGraph(source=source)

        def run() -> None:
            factor = sum(3**k for k in range(STATEMENTS)) % 1009
            out = np.zeros(count - 1, np.uint32)
            graph.dispatch({"Root": 1}, Out=out)
            np.testing.assert_array_equal(out, np.arange(count - 1) * factor % 1009)

        return run

    return compile_graph


# Each with its usual count of nodes.
CASES = {"operators": (operator_graph, 400), "work": (work_graph, 10)}


def seconds() -> float:
    """Of this process, and of the helpers that it keeps running."""
    total = time.process_time()
    for task in os.listdir("/proc/self/task"):
        with open(f"/proc/self/task/{task}/children") as children:
            for child in children.read().split():
                with open(f"/proc/{child}/stat") as stat:
                    ticks = stat.read().rpartition(")")[2].split()[11:15]
                total += sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return total


def peak_mib() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def reset_peak() -> None:
    """Also gives back what is free, in which a small graph would hide."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def measure(case: str, count: int) -> list[float]:
    make = CASES[case][0]
    make(4)()()  # opens the device and builds the kernels that every size shares
    reset_peak()
    before = peak_mib()
    work = make(count)
    start = seconds()
    run = work()
    compiled = seconds()
    run()
    return [compiled - start, seconds() - compiled, peak_mib() - before]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one", nargs=2, metavar=("CASE", "NODES"), help="measure one size")
    options = parser.parse_args()
    if options.one:
        print(json.dumps(measure(options.one[0], int(options.one[1]))))
        return
    print("| Graph | Nodes | Compile, s | First run, s | Memory, MiB |\n|---|---|---|---|---|")
    for case, (_, usual) in CASES.items():
        for count in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as cache:
                cold = {"DRX_CACHE_DIR": cache, "MESA_SHADER_CACHE_DISABLE": "true"}
                command = [sys.executable, __file__, "--one", case, str(count)]
                figures = json.loads(subprocess.check_output(command, env=os.environ | cold))
            print(f"| {case} | {count} |", *(f"{each:.3g} |" for each in figures), flush=True)


if __name__ == "__main__":
    main()
