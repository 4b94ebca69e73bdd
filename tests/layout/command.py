"""Runs `drx layout`, and reads its JSON."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).absolute().parents[2]
DRX = Path(os.environ.get("DRX_BIN", ROOT / "build/bin/drx")).absolute()
PROGRAM = DRX.parents[1] / "lib/directrix/drx-layout"

needs_libclang = pytest.mark.skipif(not PROGRAM.exists(), reason="built without libclang")


def layout(*arguments, status=0, cwd=None, program=DRX, **options):
    result = subprocess.run(
        [program, "layout", *map(str, arguments)],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        **options,
    )
    assert result.returncode == status, result.stdout[-2000:] + result.stderr
    for fault in ("Sanitizer", "runtime error"):
        assert fault not in result.stderr, result.stderr
    assert status == 0 or result.stdout == ""
    return result


def model(*arguments, **options):
    return json.loads(layout("--json", "--lang", "none", *arguments, **options).stdout)


def by_name(items):
    return {item["name"]: item for item in items}


def names(*arguments, **options):
    return [record["name"] for record in model(*arguments, **options)["records"]]
