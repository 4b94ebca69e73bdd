"""Times one page of `drx layout` beside `clang -fsyntax-only`, and a site at growing sizes."""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from dispatch import ROOT, RUNS, output

SITE_RECORDS = (200, 1000, 5000)
# The arguments, and the record's size on x64 and x86 as Microsoft's headers give it.
PAGES = [
    (["d3d12_types.h", "D3D12_SET_WORK_GRAPH_DESC"], [80, 80]),
    (["DML_BINDING_PROPERTIES"], [24, 24]),
    (["d3d11.h", "D3D11_BUFFER_DESC"], [24, 24]),
    (["JOBOBJECT_EXTENDED_LIMIT_INFORMATION"], [144, 112]),
]
DIRECTX_PAGES = [
    ("d3d12.h", "D3D12_SET_WORK_GRAPH_DESC", [80, 80]),
    ("DirectML.h", "DML_CUMULATIVE_SUMMATION_OPERATOR_DESC", [32, 20]),
]
Command = list[str | Path]


@dataclass
class Cost:
    wall: float = 0  # seconds
    cpu: float = 0
    memory: float = 0  # peak, in MiB


def cost_of(*commands: Command) -> Cost:
    """Runs the commands one after another."""
    cost = Cost()
    for command in commands:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"error: {command[0]} ended with {process.returncode}")
        cost.wall += time.perf_counter() - start
        cost.cpu += usage.ru_utime + usage.ru_stime
        cost.memory = max(cost.memory, usage.ru_maxrss / 1024)
    return cost


def peer_commands(command: Command, clang: Path) -> list[Command]:
    """Clang over the header that has the record, once a target, without keeping comments."""
    result = subprocess.run([*command, "--verbose"], capture_output=True, text=True, check=True)
    lines = (shlex.split(line)[1:] for line in result.stderr.splitlines()[-2:])
    return [[clang, *(word for word in line if word != "-fparse-all-comments")] for line in lines]


def time_page(drx: Path, clang: Path, arguments: list[str], sizes: list[int]) -> None:
    command: Command = [drx, "layout", *arguments]
    (record,) = json.loads(output(*command, "--json"))["records"]
    if [target["size"] for target in record["targets"].values()] != sizes:
        sys.exit(f"error: {record['name']} has the wrong size")
    peer = peer_commands(command, clang)
    rounds = [(cost_of(command), cost_of(*peer)) for _ in range(RUNS)]
    ours = statistics.median(ours.wall for ours, _ in rounds)
    theirs = statistics.median(theirs.wall for _, theirs in rounds)
    wall = statistics.median(ours.wall / theirs.wall for ours, theirs in rounds)
    cpu = statistics.median(ours.cpu / theirs.cpu for ours, theirs in rounds)
    what = " ".join(f"…/{Path(word).name}" if "/" in word else word for word in arguments)
    print(f"| `{what}` | {ours * 1e3:.0f} | {theirs * 1e3:.0f} | {wall:.2f}x | {cpu:.2f}x |")


def generated_header(count: int) -> str:
    """Each record holds the first and points to the one before, so all form one chain."""
    text = "struct R0 { int first; };\n"
    for i in range(1, count):
        text += (
            f"struct R{i} {{ char tag; struct R0 held; struct R{i - 1} *before;\n"
            "    unsigned low : 3, high : 9; union { double real; short parts[3]; }; };\n"
        )
    return text


def time_site(drx: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        header, site = Path(folder, "records.h"), Path(folder, "site")
        header.write_text(generated_header(count))
        cost = cost_of([drx, "layout", header, "--format", "html", "-o", site])
        if sum(1 for _ in site.rglob("*.html")) <= count:
            sys.exit("error: the site lacks pages")
    each = cost.cpu / count * 1e3
    print(f"| {count} | {cost.wall:.2f} | {cost.cpu:.2f} | {each:.2f} | {cost.memory:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--clang", type=Path, default=ROOT / ".deps/layout/bin/clang-22")
    parser.add_argument("--directx", type=Path, help="a checkout of microsoft/DirectX-Headers")
    options = parser.parse_args()
    drx = options.build / "bin/drx"

    print("| `drx layout` | ms | Clang's ms | Ratio | Ratio of CPU time |\n|---|--:|--:|--:|--:|")
    for arguments, sizes in PAGES:
        time_page(drx, options.clang, arguments, sizes)
    for header, name, sizes in DIRECTX_PAGES if options.directx else ():
        time_page(drx, options.clang, [f"{options.directx}/include/directx/{header}", name], sizes)

    print(
        "\n| Records | Seconds | CPU seconds | CPU ms a record | Peak MiB |\n|--:|--:|--:|--:|--:|"
    )
    for count in SITE_RECORDS:
        time_site(drx, count)


if __name__ == "__main__":
    main()
