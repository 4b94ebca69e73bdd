"""Timing CUDA work, and CUB's scan."""

import ctypes
import functools
import itertools
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch


def run_times(work: Callable[[], object], runs: int) -> list[float]:
    """The seconds that each run takes by the GPU's clock, queued back to back."""
    events = [torch.cuda.Event(enable_timing=True) for _ in range(runs + 1)]
    events[0].record()
    for event in events[1:]:
        work()
        event.record()
    torch.cuda.synchronize()
    return [start.elapsed_time(end) / 1000 for start, end in itertools.pairwise(events)]


def seconds(work: Callable[[], object], warm_up: int, runs: int) -> float:
    """The median time of a run. Slow work gets fewer, and work that takes seconds only one."""
    (first,) = run_times(work, 1)
    if first > 1:
        return first
    (second,) = run_times(work, 1)
    if second > 0.01:
        warm_up, runs = 0, 3
    return statistics.median(run_times(work, warm_up + runs)[warm_up:])


def capture(work: Callable[[], object], runs: int) -> Callable[[], None]:
    """Records runs in a CUDA graph, and returns what replays them."""
    work()  # libraries choose their kernels on the first call
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(runs):
            work()
    replay: Callable[[], None] = graph.replay
    return replay


def record(work: Callable[[], object], runs: int) -> Callable[[], float]:
    """As Ours.record(). The replay that is timed is queued behind another, to hide its launch."""
    replay = capture(work, runs)
    return lambda: run_times(replay, 2)[1]


def tensor_bytes() -> int:
    """What live tensors asked for. The allocator's blocks are larger, by what it had to spare."""
    return int(torch.cuda.memory_stats()["requested_bytes.all.current"])


def peak_activations(work: Callable[[], object]) -> int:
    """The most bytes that a run holds just after any call, so without libraries' workspaces."""
    held = [tensor_bytes()]

    class Watch(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, call: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = call(*args, **kwargs or {})
            held.append(tensor_bytes())
            return result

    with Watch():
        work()
    return max(held) - held[0]


@functools.cache
def cub_library() -> ctypes.CDLL:
    source = Path(__file__).with_name("cub_scan.cu")
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/cub_scan.so"
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler", "-fPIC"]
        subprocess.run(["nvcc", *flags, str(source), "-o", built], check=True)
        return ctypes.CDLL(built)


def cub_scan(values: torch.Tensor, sums: torch.Tensor) -> Callable[[], None]:
    """A call of DeviceScan::InclusiveSum, with its temporary memory allocated beforehand."""
    size = ctypes.c_size_t()
    tensors = ctypes.c_void_p(values.data_ptr()), ctypes.c_void_p(sums.data_ptr())

    def call(temporary: int | None) -> None:
        arguments = ctypes.c_void_p(temporary), ctypes.byref(size), *tensors, values.numel()
        if error := cub_library().cub_scan(values.is_floating_point(), *arguments):
            raise RuntimeError(f"CUB failed with CUDA error {error}")

    call(None)
    memory = torch.empty(size.value, dtype=torch.uint8, device="cuda")
    return lambda: call(memory.data_ptr())
