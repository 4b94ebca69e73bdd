"""The library keeps to the baseline, and the comparison tells a break from an addition."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("DRX_BIN", ROOT / "build/bin/drx")).absolute().parents[1]
LIBRARY = BUILD / "lib/libdirectrix.so"

HEADER = """
#include <stddef.h>
#include <stdint.h>
#define DRX_VERSION_MINOR 1
#define DRX_FOREVER UINT64_MAX
typedef enum drx_heap { DRX_HEAP_A, DRX_HEAP_B } drx_heap;
typedef void drx_log_fn(void *user);
typedef struct drx_a_desc {
    uint32_t struct_size, reserved;
    uint32_t flags;
    uint64_t size; /* last */
} drx_a_desc;
typedef struct drx_a_info { uint32_t x, y; } drx_a_info;
typedef struct DML_A { int32_t Kind; union { float F; uint64_t U; }; /* fixed */ } DML_A;
const char *drx_status_name(uint32_t status);
"""


def abi(*arguments):
    command = [sys.executable, ROOT / "scripts/abi.py", LIBRARY, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.fixture
def compare(tmp_path):
    """Compares HEADER, after one replacement, with HEADER."""

    def compare(old, new, *flags, baseline=HEADER):
        assert old in baseline
        for name, text in (("old", baseline), ("new", baseline.replace(old, new))):
            if not (folder := tmp_path / name / "directrix").exists():
                folder.mkdir(parents=True)
                (folder / "a.h").write_text(text)
        return abi("--baseline", tmp_path / "old", "--include", tmp_path / "new", *flags)

    return compare


def test_the_library_keeps_to_the_baseline():
    result = abi()
    assert result.returncode == 0, result.stderr


def test_a_program_built_on_the_baseline_runs(tmp_path):
    program = tmp_path / "client"
    command = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", f"-I{HERE / 'baseline'}"]
    command += [HERE / "client.c", LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-o", program]
    subprocess.run(command, check=True)
    output = subprocess.check_output([program], text=True, timeout=300)
    assert output.splitlines() == [
        "Values: stride 4, group 4",
        "kernel: 10 20 30 40",
        "operator: 10 30 60 100",
        "graph: 15 30 60 100",
    ]


def test_every_struct_that_callers_fill_is_tried_at_other_sizes():
    headers = "".join(path.read_text() for path in ROOT.glob("include/directrix/*.h"))
    filled = set(re.findall(r"struct (drx_\w+)(?<!_info) \{", headers))
    tried = re.findall(
        r"CHECK_(?:DESC|ITEM|FROM)\(\s*(drx_\w+)", (HERE / "test_descs.c").read_text()
    )
    assert filled == set(tried)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("MINOR 1", "MINOR 2"),
        ("DRX_HEAP_B", "DRX_HEAP_B, DRX_HEAP_C"),
        ("/* last */", "uint64_t more;"),
        ("reserved", "more"),
        ("x, y", "x, y, z"),
        ("uint64_t U;", "uint64_t U; double D;"),
        ("status);", "renamed); int drx_new(void);"),
    ],
)
def test_an_addition_passes(compare, old, new):
    result = compare(old, new)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("UINT64_MAX", "UINT32_MAX", "constant DRX_FOREVER was"),
        ("DRX_HEAP_B", "DRX_HEAP_C, DRX_HEAP_B", "constant DRX_HEAP_B was 1, and is 2"),
        ("void *user", "void *user, int level", "type drx_log_fn was"),
        ("uint32_t flags;", "uint32_t flags, more;", "the new more lies in bytes"),
        ("uint32_t flags;", "float flags;", "flags was uint32_t (4 bytes at 8), and is float"),
        ("uint32_t flags;", "", "drx_a_desc: flags is gone"),
        ("x, y", "y, x", "drx_a_info: x was uint32_t (4 bytes at 0)"),
        ("float F;", "int32_t F;", "DML_A: F was float (4 bytes at 8)"),
        ("/* fixed */", "uint64_t More;", "DML_A had 16 bytes, and has 24"),
        ("uint32_t status", "uint64_t status", "drx_status_name was const char *(uint32_t)"),
        ("drx_status_name", "drx_version", "function drx_status_name is gone"),
    ],
)
def test_a_break_is_named(compare, old, new, message):
    result = compare(old, new)
    assert result.returncode == 1
    assert message in result.stderr


def test_a_missing_export_is_named(compare):
    result = compare("", "", baseline=HEADER + "void drx_lost(void);")
    assert result.returncode == 1
    assert "does not export drx_lost" in result.stderr


def test_a_refresh_takes_an_addition(compare, tmp_path):
    assert compare("x, y", "x, y, z", "--refresh").returncode == 0
    assert "x, y, z" in (tmp_path / "old/directrix/a.h").read_text()


def test_a_refresh_takes_a_break_only_before_a_release(compare, tmp_path):
    assert compare("x, y", "y, x", "--refresh").returncode == 1
    assert (tmp_path / "old/directrix/a.h").read_text() == HEADER
    assert compare("x, y", "y, x", "--refresh", "--unreleased").returncode == 0
    assert compare("x, y", "y, x").returncode == 0
