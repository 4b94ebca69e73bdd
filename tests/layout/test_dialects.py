"""Real compilers check the definitions against clang's layouts. See docs/dialects.md."""

import copy
import csv
import functools
import os
import re
import struct
from pathlib import Path

import pytest
from checker import WINDOWS, Refused
from checkers_compiled import C, D, Delphi, Go, Nim, Rust, Zig
from checkers_run import CSharp, Hsp, IronHsp, Python, VisualBasic
from command import ROOT, needs_libclang
from oracle import CLANG, Case, c_path

pytestmark = [needs_libclang, pytest.mark.skipif(not CLANG.exists(), reason="no pinned clang")]

HARD_CASES = Path(__file__).with_name("hard_cases.h")
TABLE = ROOT.parent / "shared/data/directx-layouts.tsv"
CHECKERS = [C, CSharp, VisualBasic, Python, Rust, Go, Delphi, Zig, Nim, D, Hsp, IronHsp]
PAGES = [
    "D3D12_SET_WORK_GRAPH_DESC",
    "DML_BINDING_PROPERTIES",
    "DML_CUMULATIVE_SUMMATION_OPERATOR_DESC",
]

case = functools.cache(Case)


def hard(*arguments, language="c"):
    return case(HARD_CASES, *arguments, "--", "-x", language)


def each(checkers):
    return pytest.mark.parametrize("kind", checkers, ids=lambda kind: kind.language)


def directx_case():
    if not (root := os.environ.get("DRX_DIRECTX_HEADERS")):
        pytest.skip("DRX_DIRECTX_HEADERS does not name a checkout of DirectX-Headers")
    folder = Path(root) / "include/directx"
    return case(folder / "d3d12.h", folder / "DirectML.h", "D3D12_*", "DML_*")


def check_windows(kind, folder, case):
    """A file for the Windows targets lays out on this machine as it does on x64."""
    checker = kind(folder, case)
    if kind not in (Hsp, IronHsp):
        checker.run_on_host("x64", case.records["x64"])
    for target in WINDOWS if kind.targets else ():
        checker.compile_for(target, case.records[target])


def test_the_oracle_sees_every_hard_case():
    records = {record.name: record for record in hard().records["x86"]}
    in_c = HARD_CASES.read_text().partition("namespace")[0]
    assert len(records) == len(re.findall(r"^}", in_c, re.MULTILINE))
    wide = records["WIDE_AFTER_NARROW"]
    assert [(node.offset, node.size) for node in wide.children] == [(0, 4), (8, 8), (16, 8)]
    bits = records["SIGNED_BITS"].children[3]
    assert (bits.bit, bits.width, bits.is_signed) == (64, 40, True)
    assert "Constant.Offset" in map(c_path, records["UNION_LAST"].paths())


@each(CHECKERS)
def test_hard_cases(kind, tmp_path):
    check_windows(kind, tmp_path, hard())


@each(CHECKERS)
def test_cpp(kind, tmp_path):
    check_windows(kind, tmp_path, hard("Empty", "Derived", language="c++"))


@each([C, CSharp, VisualBasic, Python, Rust, Delphi, Zig, Nim, D])
def test_one_file_for_six_targets(kind, tmp_path):
    six = hard("--target", "all")
    checker = kind(tmp_path, six)
    checker.run_on_host("linux-x64", six.records["linux-x64"])
    for target in kind.targets:
        checker.compile_for(target, six.records[target])


@each([Go, Hsp, IronHsp])
def test_a_linux_target_alone(kind, tmp_path):
    linux = hard("--target", "linux-x64")
    kind(tmp_path, linux).run_on_host("x64", linux.records["linux-x64"])
    assert "Not for Linux x64" in hard("--target", "x64,linux-x64").definitions(kind.language)


@each(CHECKERS)
def test_the_three_pages(kind, tmp_path):
    check_windows(kind, tmp_path, case(*PAGES, "--locale", "ja"))


@each(CHECKERS)
def test_a_wrong_figure_is_refused(kind, tmp_path):
    """This file also has no enum, pointer or bitfield, and must import nothing for them."""
    small = hard("WIDE_AFTER_NARROW")
    checker = kind(tmp_path, small)
    check = checker.compile_for if kind.targets else checker.run_on_host
    records = copy.deepcopy(small.records["x64"])
    records[0].children[1].offset = 4
    with pytest.raises(Refused, match=r"Temporary|cannot use"):
        check("x64", records)


@each(CHECKERS)
def test_directx(kind, tmp_path):
    check_windows(kind, tmp_path, directx_case())


def test_the_oracle_agrees_with_the_table_of_directx():
    if not TABLE.exists():
        pytest.skip("no shared/data")
    rows = list(csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t"))
    assert sum(not row["field"] for row in rows) == 494
    for target, records in directx_case().records.items():
        found = {(record.name, ""): (0, record.size) for record in records}
        for record in records:
            for path in record.paths():
                node = path[-1]
                found[record.name, c_path(path)] = (
                    (node.bit, node.width) if node.width else (node.offset, node.size)
                )
        for row in rows:
            assert found[row["record"], row["field"]] == (
                int(row[f"{target}_offset"]),
                int(row[f"{target}_size"]),
            )


@each(CHECKERS if os.environ.get("DRX_ALL_DIALECTS") else [C, Go])
def test_all_of_windows_h(kind, tmp_path):
    windows = case("windows.h", "*")
    assert len(windows.records["x86"]) > 1900
    checker = kind(tmp_path, windows)
    if not kind.targets:
        checker.run_on_host("x64", windows.records["x64"])
    for target in WINDOWS if kind.targets else ():
        checker.compile_for(target, windows.records[target])


def test_go_is_as_gofmt_leaves_it(tmp_path):
    go = Go(tmp_path, hard())
    assert go.run(go.tool("gofmt"), "-d", go.file) == ""


def test_go_reaches_a_field_stored_as_bytes(tmp_path):
    lines = """func main() {
        var v PACKED_2; v.SetSize(0x04030201); show(unsafe.Pointer(&v), 6, int64(v.GetSize()))
    }"""
    assert Go(tmp_path, hard()).execute(lines) == f"=0 0 1 2 3 4 {0x04030201}\n"


def test_visual_basic_indexes_an_array_in_place(tmp_path):
    lines = """var v = new ARRAYS(); v.Odd[2] = 7; v.Sizes[1] = 9;
        Console.WriteLine($"{Bytes(ref v)[2]} {v.Sizes[1]} {v.Sizes[0]}");
        try { v.Odd[3] = 1; } catch (IndexOutOfRangeException) { Console.WriteLine("refused"); }"""
    assert VisualBasic(tmp_path, hard()).execute("x64", [lines]) == "7 9 0\nrefused\n"


def test_hsp_converts_reals(tmp_path):
    values = [0.0, 1.0, -0.1, 16777217.0, 16777219.0, 1.9999999999, 3e38]
    lines = ["dim st, SCALARS_INTS"]
    for value in values:
        lines.append(
            f"SCALARS_set_Float st, {value:.10f} : SCALARS_set_Double st, SCALARS_get_Float(st)"
        )
        lines.append('mes "= " + lpeek(st, SCALARS_Float) + strf(" %.17g", SCALARS_get_Double(st))')
    output = Hsp(tmp_path, hard()).execute("x64", lines)
    found = [(int(bits), float(real)) for bits, real in re.findall(r"^= (\S+) (\S+)", output, re.M)]
    packed = [struct.pack("<f", value) for value in values]
    assert found == [(*struct.unpack("<i", data), *struct.unpack("<f", data)) for data in packed]
