"""Times Directrix's operators beside their CUDA peers, checks our results, and prints a table."""

import argparse
import importlib
import os
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# The package, in an archive and in a checkout, and the models' graphs.
sys.path += [str(FOLDER.parent / path) for path in ("python", "build/python", "examples/python")]

import directrix  # noqa: E402
import torch  # noqa: E402
import work  # noqa: E402
from ours import Ours  # noqa: E402
from table import Table  # noqa: E402

# A case's family, its name, and its tensors on our device.
Ready = tuple[str, str, Ours]


def find_cases(pattern: str) -> dict[str, list[work.Case]]:
    """By family, those whose "FAMILY: NAME" matches."""
    found = {}
    for family in sorted(path.stem for path in FOLDER.glob("cases/[a-z]*.py")):
        every = importlib.import_module(f"cases.{family}").cases()
        if chosen := [case for case in every if re.search(pattern, f"{family}: {case[0]}")]:
            found[family] = chosen
    return found


def batches(families: dict[str, list[work.Case]], room: int) -> Iterator[list[Ready]]:
    """Makes the cases, until those at hand hold `room` bytes."""
    batch: list[Ready] = []
    for family, cases in families.items():
        for name, make in cases:
            batch.append((family, name, Ours(make())))
            if sum(ours.held for *_, ours in batch) >= room:
                yield batch
                batch.clear()
    if batch:
        yield batch


def compile_together(batch: list[Ready], tunings: list[str]) -> None:
    """Compiling takes longer than timing, so it is done first, on every core."""
    for tuning in tunings:
        os.environ["DRX_TUNE"] = tuning
        with ThreadPoolExecutor() as pool:
            # Models take longest, so they start first.
            for *_, ours in sorted(batch, key=lambda ready: not ready[2].work.eager_target):
                ours.compiled[tuning] = pool.submit(ours.compile)


def check(_: str, name: str, ours: Ours) -> bool:
    """Runs a case and its peer once."""
    if ours.work.peer:
        ours.work.peer()
    right = True
    for tuning in ours.compiled:
        ours.record(tuning, ours.work.copies)()
        right &= ours.is_right()
    print(f"{name}: {'right' if right else 'WRONG RESULT'}", flush=True)
    return right


def run_batch(batch: list[Ready], tunings: list[str], table: Table | None) -> bool:
    """Returns whether every result was right."""
    compile_together(batch, tunings)
    all_right = True
    for family, name, ours in batch:
        try:
            all_right &= (table.measure if table else check)(family, name, ours)
        except (directrix.InvalidArgumentError, directrix.UnsupportedError) as error:
            print(f"| {name} | REFUSED: {error} |", flush=True)
            all_right = False
    return all_right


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
    torch.set_float32_matmul_precision("highest")
    torch.backends.cudnn.benchmark = True
    table = None if arguments.check else Table(not arguments.no_peers)
    room = torch.cuda.mem_get_info()[1] // 10 if table else 0
    with torch.inference_mode():
        right = [run_batch(batch, arguments.tune, table) for batch in batches(families, room)]
    if table:
        table.print_summaries(overall=len(arguments.tune) == 1)
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
