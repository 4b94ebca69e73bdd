"""Times Directrix's operators beside their CUDA peers, checks our results, and prints a table."""

import argparse
import importlib
import math
import os
import re
import statistics
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# The package, in an archive and in a checkout.
sys.path += [str(FOLDER.parent / "python"), str(FOLDER.parent / "build/python")]

import directrix  # noqa: E402
import peers  # noqa: E402
import torch  # noqa: E402
import work  # noqa: E402
from ours import Ours  # noqa: E402

WARM_UP, RUNS = 5, 21


def find_cases(pattern: str) -> dict[str, list[work.Case]]:
    """By family, those whose "FAMILY: NAME" matches."""
    found = {}
    for family in sorted(path.stem for path in FOLDER.glob("cases/[a-z]*.py")):
        every = importlib.import_module(f"cases.{family}").cases()
        if chosen := [case for case in every if re.search(pattern, f"{family}: {case[0]}")]:
            found[family] = chosen
    return found


def copy_bandwidth() -> float:
    """Bytes read and written in a second by CUDA's copy of 1 GiB."""
    source = torch.randn(2**28, device="cuda")
    target = torch.empty_like(source)
    return 2.0 * int(source.nbytes) / peers.seconds(lambda: target.copy_(source), WARM_UP, RUNS)


class Table:
    def __init__(self, tunings: list[str], with_peers: bool) -> None:
        self.tunings, self.with_peers = tunings, with_peers
        self.speeds: dict[str, list[float]] = {}
        self.copy = copy_bandwidth()
        info = directrix.default_device().info
        print(
            f"{info.name}, driver {info.driver}, PyTorch {torch.__version__}. "
            f"A copy moves {self.copy / 1e9:,.0f} GB/s.\n\n"
            "| Work | ms | Rate | Of copy | Peer | Peer's ms | Speed |\n"
            "|---|--:|--:|--:|---|--:|--:|"
        )

    def measure(self, family: str, name: str, job: work.Work) -> bool:
        """Prints a row for each tuning, and returns whether every result was right."""
        peer = peers.seconds(job.peer, WARM_UP, RUNS) if job.peer and self.with_peers else math.nan
        ours = Ours(job)
        all_right = True
        for tuning in self.tunings:
            os.environ["DRX_TUNE"] = tuning
            time = ours.seconds(WARM_UP, RUNS)
            right = ours.is_right()
            rate = f"{ours.moved / time / 1e9:,.0f} GB/s | {ours.moved / time / self.copy:.0%}"
            if job.flops:
                rate = f"{job.flops / time / 1e12:,.1f} TFLOP/s |"
            print(
                f"| {f'{name} {tuning}'.strip()} | {time * 1000:.3f} | {rate} | {job.peer_name} "
                f"| {peer * 1000:.3f} | {f'{peer / time:.2f}x' if right else 'WRONG RESULT'} |",
                flush=True,
            )
            if right and job.in_mean and not math.isnan(peer):
                self.speeds.setdefault(f"{family} {tuning}".strip(), []).append(peer / time)
            all_right &= right
        return all_right

    def print_means(self) -> None:
        # The scans' peers take up to seconds, which would swamp the mean of the rest.
        rest = [s for family, own in self.speeds.items() if family != "scan" for s in own]
        overall = {"All but scan": rest} if rest and len(self.tunings) == 1 else {}
        print("\n| Family | Cases | Least speed | Geometric mean |\n|---|--:|--:|--:|")
        for family, speeds in (self.speeds | overall).items():
            mean = statistics.geometric_mean(speeds)
            print(f"| {family} | {len(speeds)} | {min(speeds):.2f}x | {mean:.2f}x |")


def check(_: str, name: str, job: work.Work) -> bool:
    """Runs a case and its peer once."""
    if job.peer:
        job.peer()
    ours = Ours(job)
    ours.seconds(0, 1)
    right = ours.is_right()
    print(f"{name}: {'right' if right else 'WRONG RESULT'}", flush=True)
    return right


def require_gpu() -> None:
    info = directrix.default_device().info
    if info.kind == "software":
        sys.exit(f"{info.name} is a software device, whose timings say nothing about speed")
    if not torch.cuda.is_available() or torch.cuda.get_device_name() != info.name:
        sys.exit(f"PyTorch must run on {info.name} too; see DRX_DEVICE and CUDA_VISIBLE_DEVICES")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help='matches "FAMILY: NAME"')
    parser.add_argument(
        "--tune", nargs="+", default=[""], metavar="KNOBS", help="values of DRX_TUNE to compare"
    )
    parser.add_argument("--no-peers", action="store_true", help="saves their time in a sweep")
    parser.add_argument("--check", action="store_true", help="runs small and untimed, anywhere")
    arguments = parser.parse_args()
    work.checking = arguments.check
    families = find_cases(arguments.only)
    if not families:
        parser.error(f"no case matches '{arguments.only}'")
    if not arguments.check:
        require_gpu()

    torch.manual_seed(0)
    table = None if arguments.check else Table(arguments.tune, not arguments.no_peers)
    all_right = True
    for family, cases in families.items():
        for name, make in cases:
            try:
                all_right &= (table.measure if table else check)(family, name, make())
            except (directrix.InvalidArgumentError, directrix.UnsupportedError) as error:
                print(f"| {name} | REFUSED: {error} |", flush=True)
                all_right = False
    if table:
        table.print_means()
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
