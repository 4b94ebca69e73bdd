"""Times Directrix's dispatches, copies and start-up beside hand-written Vulkan and CUDA."""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RUNS = 7
Row = tuple[str, str, str, str, str]


def output(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}{command[0]} ended with {result.returncode}")
    return result.stdout


def medians(*works: Callable[[], object]) -> list[float]:
    """Each one's seconds by the wall clock. They take turns, and the first turn only warms up."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(RUNS + 1):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in times]


def cuda_copies(size: int) -> dict[str, float]:
    import torch  # here, since checking results needs none

    sent = torch.arange(size // 4, dtype=torch.int32).pin_memory()
    received = torch.zeros_like(sent).pin_memory()
    device = torch.zeros_like(sent, device="cuda")
    # A blocking copy returns when it has ended.
    upload, read_back = medians(lambda: device.copy_(sent), lambda: received.copy_(device))
    if not torch.equal(sent, received):
        sys.exit("error: CUDA's copy came back changed")
    return {"upload": upload, "read_back": read_back}


def time_row(what: str, ours: float, peer: str, theirs: float, unit: str) -> Row:
    scale = {"ms": 1e3, "µs": 1e6}[unit]
    first, second = (f"{seconds * scale:.4g} {unit}" for seconds in (ours, theirs))
    return what, first, peer, second, f"{ours / theirs:.3f}x the time"


def dispatch_rows(figures: dict[str, float]) -> Iterator[Row]:
    for key, peer in (("plain", "Vulkan"), ("unchecked", "Vulkan, no bounds checks")):
        yield time_row("A kernel, GPU", figures["kernel"], peer, figures[f"kernel_{key}"], "µs")
    for key, ours in figures.items():
        if match := re.fullmatch(r"(record|ordered)_(\d+)", key):
            barrier = " and its barrier" if match[1] == "ordered" else ""
            what = f"Recording one of {int(match[2]):,} dispatches{barrier}, CPU"
            if theirs := figures.get(f"{key}_plain"):
                yield time_row(what, ours, "Vulkan", theirs, "µs")
            else:
                yield what, f"{ours * 1e6:.4g} µs", "", "", ""
    what = f"Barriers among {figures['independent']:,.0f} independent dispatches"
    yield what, f"{figures['barriers']:.0f}", "", "", ""


def copy_rows(figures: dict[str, float], cuda: dict[str, float]) -> Iterator[Row]:
    size = figures["bytes"]
    for key, what in (("upload", "Upload"), ("read_back", "Read-back")):
        peers = {"Vulkan": figures[f"{key}_plain"], "Pinned cudaMemcpy": cuda.get(key)}
        for peer, theirs in peers.items():
            if theirs:
                ours, other = (f"{size / time / 1e9:.1f} GB/s" for time in (figures[key], theirs))
                ratio = f"{theirs / figures[key]:.3f}x the rate"
                yield f"{what} of {size / 2**20:,.0f} MiB", ours, peer, other, ratio


def startup_row(build: Path, device: str) -> Row:
    """The job checks its own result."""
    ours, bare = medians(
        lambda: output(build / "bin/drx", "run", ROOT / "examples/jobs/saxpy.json"),
        lambda: output(build / "bench/startup", device),
    )
    return time_row("A warm `drx run` of saxpy.json", ours, "Bare device start-up", bare, "ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT, help="default: this unpacked archive")
    parser.add_argument(
        "--check-only", action="store_true", help="check results at small sizes, on any device"
    )
    options = parser.parse_args()
    flags = ["--check-only"] if options.check_only else []
    lines = output(options.build / "bench/dispatch", *flags).splitlines()
    texts = dict(line.split("=", 1) for line in lines)
    device, driver = texts.pop("device"), texts.pop("driver")
    figures = {key: float(text) for key, text in texts.items()}

    # Start-up comes before CUDA, whose open context would change it.
    startup = startup_row(options.build, device)
    print(f"{device}, {driver}. Medians; all results are right.")
    if options.check_only:
        print("Only results were checked: these timings mean nothing.")
    print("\n| Work | Directrix | Peer | Peer's | Ratio |\n|---|--:|---|--:|--:|")
    for row in (*dispatch_rows(figures), startup):
        print(f"| {' | '.join(row)} |", flush=True)
    cuda = {} if options.check_only else cuda_copies(int(figures["bytes"]))
    for row in copy_rows(figures, cuda):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
