"""Times both sides of a case in the same way, and prints the tables."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import directrix
import peers
import torch
from ours import Ours
from work import Target, Work

WARM_UP, RUNS, REPLAYS = 5, 21, 11
# Replayed work is repeated to fill about this many seconds between two timestamps.
SPAN = 2e-3
# A GPU's clock drops while it waits for a compile or a check.
WARM_SECONDS = 0.1


def warm_up(work: Callable[[], object]) -> None:
    end = time.perf_counter() + WARM_SECONDS
    while time.perf_counter() < end:
        work()


def replayed_seconds(record: Callable[[int], Callable[[], float]], copies: int) -> float:
    """The median time of a run among many that were recorded together."""
    trial = record(4 * copies)
    runs = copies * math.ceil(4 * SPAN / min(trial(), trial()))
    replay = record(runs)
    warm_up(replay)
    return statistics.median(replay() for _ in range(REPLAYS)) / runs


def wall_seconds(launch: Callable[[], object], wait: Callable[[], object]) -> float:
    """The time of a run among several that are launched in a row, with what launching costs."""

    def span(runs: int) -> float:
        start = time.perf_counter()
        for _ in range(runs):
            launch()
        wait()
        return (time.perf_counter() - start) / runs

    span(1)
    warm_up(partial(span, 2))
    return statistics.median(span(10) for _ in range(5))


def our_seconds(ours: Ours, tuning: str) -> float:
    if ours.work.eager_target:
        return wall_seconds(ours.capture(tuning), directrix.default_device().wait)
    if ours.work.target:
        return replayed_seconds(partial(ours.record, tuning), ours.work.copies)
    return ours.seconds(tuning, WARM_UP, RUNS)


def peer_seconds(job: Work) -> list[tuple[str, Target | None, float]]:
    """Each peer's name, the target that is set beside it, and its time."""
    if not job.peer:
        return [(job.peer_name, None, math.nan)]
    if job.eager_target:
        eager = wall_seconds(job.peer, torch.cuda.synchronize)
        graph = wall_seconds(peers.capture(job.peer, 1), torch.cuda.synchronize)
        return [("eager PyTorch", job.eager_target, eager), (job.peer_name, job.target, graph)]
    if job.target:
        seconds = replayed_seconds(partial(peers.record, job.peer), job.copies)
        return [(job.peer_name, job.target, seconds)]
    return [(job.peer_name, None, peers.seconds(job.peer, WARM_UP, RUNS))]


def copy_bandwidth() -> float:
    """Bytes read and written in a second by CUDA's copy of 1 GiB."""
    source = torch.randn(2**28, device="cuda")
    target = torch.empty_like(source)
    return 2.0 * int(source.nbytes) / peers.seconds(lambda: target.copy_(source), WARM_UP, RUNS)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{4 if seconds < 1e-4 else 3}f}"


def summary(speeds: list[float]) -> str:
    return f"{len(speeds)} | {min(speeds):.2f}x | {statistics.geometric_mean(speeds):.2f}x"


class Table:
    def __init__(self, with_peers: bool) -> None:
        self.with_peers = with_peers
        self.families: dict[str, list[float]] = defaultdict(list)
        self.targets: dict[Target, list[float]] = defaultdict(list)
        self.memory_rows: list[str] = []
        self.copy = copy_bandwidth()
        info = directrix.default_device().info
        print(
            f"{info.name}, driver {info.driver}, PyTorch {torch.__version__}. "
            f"A copy moves {self.copy / 1e9:,.0f} GB/s.\n\n"
            "| Work | ms | Rate | Of copy | Peer | Peer's ms | Speed |\n"
            "|---|--:|--:|--:|---|--:|--:|"
        )

    def rate(self, ours: Ours, seconds: float) -> str:
        if ours.work.eager_target:
            return "|"
        if ours.work.flops:
            return f"{ours.work.flops / seconds / 1e12:,.1f} TFLOP/s |"
        return f"{ours.moved / seconds / 1e9:,.0f} GB/s | {ours.moved / seconds / self.copy:.0%}"

    def measure(self, family: str, name: str, ours: Ours) -> bool:
        """Prints a row for each tuning and peer, and returns whether every result was right."""
        job = ours.work
        theirs = peer_seconds(job) if self.with_peers else [(job.peer_name, None, math.nan)]
        all_right = True
        for tuning in ours.compiled:
            suffix = f" {tuning}".rstrip()
            seconds = our_seconds(ours, tuning)
            right = ours.is_right()
            all_right &= right
            for peer_name, target, peer in theirs:
                speed = f"{peer / seconds:.2f}x" if right else "WRONG RESULT"
                print(
                    f"| {name}{suffix} | {milliseconds(seconds)} | {self.rate(ours, seconds)} "
                    f"| {peer_name} | {milliseconds(peer)} | {speed} |",
                    flush=True,
                )
                if right and target:
                    self.targets[Target(target.name + suffix, target.speed)].append(peer / seconds)
                elif right and job.in_mean and not math.isnan(peer):
                    self.families[family + suffix].append(peer / seconds)
            if job.eager_target and job.peer:
                own = ours.compiled[tuning].result()[0].temporary_bytes
                peak = peers.peak_activations(job.peer)
                sizes = f"{own / 2**20:.2f} | {peak / 2**20:.2f} | {own / peak:.2f}x"
                self.memory_rows.append(f"{name}{suffix} | {sizes}")
        return all_right

    def print_summaries(self, overall: bool) -> None:
        # The scans' peers take up to seconds, which would swamp the mean of the rest.
        rest = [s for family, own in self.families.items() if family != "scan" for s in own]
        families = self.families | ({"All but scan": rest} if rest and overall else {})
        tables = {
            "Family | Cases | Least speed | Geometric mean": [
                f"{family} | {summary(speeds)}" for family, speeds in families.items()
            ],
            "Work | Cases | Least speed | Geometric mean | Target": [
                f"{target.name} | {summary(speeds)} | {f'{target.speed}x' if target.speed else ''}"
                for target, speeds in self.targets.items()
            ],
            "Model | Temporary MiB | PyTorch's peak activations, MiB | Ratio": self.memory_rows,
        }
        for heading, rows in tables.items():
            if rows:
                print(f"\n| {heading} |\n|---|{'--:|' * heading.count('|')}")
                print("\n".join(f"| {row} |" for row in rows))
