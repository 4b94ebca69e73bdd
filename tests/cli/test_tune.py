"""drx tune, and the file that it keeps. Only the quickest kind is measured."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from jobs import ROOT

QUICK = ("tune", "--software", "--kind", "memory")
HEAD = "directrix-tuning 1\n"
TILE = "tiles.float matrix.tile_m=64,matrix.tile_n=32 units=9 loads=1,2 depths=3,4 ns=5,6/7,8\n"
LATER = "later.kind a=1 what=ever\ntiles.int8 matrix.later=1 loads=1 depths=1 ns=1\n"


def table(drx):
    return json.loads(drx("tune", "--show", "--json").stdout)


def measured(drx):
    return [row for row in table(drx)["rows"] if row["source"] == "measured"]


@pytest.fixture
def stored(drx):
    drx.environment["DRX_CACHE_DIR"] = str(drx.folder / "my caché")
    path = Path(table(drx)["path"])
    assert path.is_relative_to(drx.folder / "my caché")
    return path


def store(path, text):
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())


def test_tune_show_and_forget(drx, stored):
    shipped = drx("tune", "--show").stdout
    assert "# Measured" not in shipped
    result = drx(*QUICK)
    assert result.stderr.splitlines()[:2] == ["Compiling 1 kernel(s)", "Measuring memory"]
    assert str(stored) in result.stderr
    assert list(stored.parent.iterdir()) == [stored]
    assert result.stdout.startswith(stored.read_text().removesuffix("end\n"))

    drx("run", "--clear_shader_caches")
    assert drx("tune", "--show").stdout == result.stdout
    assert [row["kind"] for row in measured(drx)] == ["memory"]

    for _ in range(2):
        assert drx("tune", "--forget").stdout == ""
    assert not stored.exists()
    assert drx("tune", "--show").stdout == shipped


def test_a_table_of_format_1_is_read_and_kept(drx, stored):
    store(stored, "\ufeff" + (HEAD + LATER + TILE + "end\n").replace("\n", "\r\n"))
    assert measured(drx) == [
        {
            "kind": "tiles.float",
            "knobs": "matrix.tile_m=64,matrix.tile_n=32",
            "source": "measured",
            "units": 9,
            "loads": [1, 2],
            "depths": [3, 4],
            "nanoseconds": [[5, 6], [7, 8]],
        }
    ]
    assert any(row["kind"] == "tiles.int8" for row in table(drx)["rows"])
    drx(*QUICK)
    drx(*QUICK)
    assert stored.read_text().endswith(TILE + LATER + "end\n")
    assert stored.read_text().count("\nmemory ") == 1


def test_a_damaged_table_warns_until_it_is_replaced(drx, stored):
    store(stored, HEAD + TILE + TILE[:-8])
    result = drx("run", ROOT / "examples/jobs/cumulative_sum.json")
    assert f"{stored}:3: " in result.stderr
    assert "the shipped tuning table is used instead" in result.stderr
    assert measured(drx) == []
    drx(*QUICK)
    assert drx("tune", "--show").stderr == ""


def test_a_later_format_is_not_replaced(drx, stored):
    store(stored, "directrix-tuning 2\n")
    result = drx(*QUICK, status=1)
    assert f"{stored}:1: format 2 is a later release's" in result.stderr
    assert stored.read_text() == "directrix-tuning 2\n"


def test_a_folder_that_cannot_be_made_fails_before_measuring(drx, stored):
    stored.parents[1].write_text("a file")
    result = drx(*QUICK, status=1)
    assert "my caché" in result.stderr
    assert "Compiling" not in result.stderr


def test_a_terminal_gets_a_bar(drx, stored, timestamps):
    ours, theirs = pty.openpty()
    command = [drx.program, *QUICK]
    subprocess.run(command, env=drx.environment, stderr=theirs, check=True, timeout=300)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert f"Compiling [{' ' * 30}] 0/1 memory" in shown
    assert f"Measuring [{'#' * 30}] 1/1 memory" in shown


def test_a_software_device_is_refused(drx, stored):
    devices = json.loads(drx("devices", "--json").stdout)["devices"]
    software = [d["index"] for d in devices if d["kind"] == "software" and not d["unusable"]]
    if not software:
        pytest.skip("there is no software device")
    result = drx("tune", "-a", software[0], status=1)
    assert "--software" in result.stderr
    assert not stored.parent.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--software --kind tiles", "no kind 'tiles'; the kinds are memory, tiles.float"),
        ("--forget --kind memory", "--forget measures nothing"),
        ("--show --keep-all", "--show measures nothing"),
        ("memory", "takes no argument"),
    ],
)
def test_wrong_usage(drx, arguments, message):
    assert message in drx("tune", *arguments.split(), status=2).stderr
