"""Each allocation of the command, json-c, libpng and libjpeg fails in turn.

The command then does just what it does with no fault, or says that it has no memory and ends with
status 1. Either way, each file that it leaves is whole.
"""

import itertools
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, build_preload, files, is_sanitized
from images import write_png
from jobs import buffer, dispatch, expect, from_file, job, scan, show, write, zeros
from test_writing import SHIM

MARK = "<failed>"
SHADER = """RWStructuredBuffer<float> Y; float2 Step;
[numthreads(1, 1, 1)] void main() { Y[0] += Step.x * Step.y; }"""


@pytest.fixture(scope="module")
def preload(tmp_path_factory):
    if is_sanitized():
        pytest.skip("the sanitizer has its own allocator")
    source = Path(__file__).with_name("fail_allocations.c.in").read_text()
    return build_preload(tmp_path_factory, source + SHIM)


@pytest.fixture
def sweep(drx, preload):
    def run(arguments, number):
        """Gives the status, the output less its times, the messages and the new files."""
        before = files(drx.folder)
        result = subprocess.run(
            [PROGRAM, *arguments],
            cwd=drx.folder,
            env=drx.environment
            | {"LD_PRELOAD": str(preload), "FAIL_AT": str(number), "DRX_VALIDATE": "0"},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        made = {path: data for path, data in files(drx.folder).items() if path not in before}
        for path in made:
            path.unlink()
        return result.returncode, re.sub(r"[\d.]+ ms", "", result.stdout), result.stderr, made

    def fail_each(*arguments, status=0):
        whole = run(arguments, 0)
        assert whole[0] == status, whole
        for number in itertools.count(1):
            code, output, messages, made = run(arguments, number)
            if MARK not in messages:
                break
            if (code, output, messages.replace(MARK, ""), made) != whole:
                assert code == 1 and "memory" in messages.lower(), (number, code, messages)
                assert whole[1].startswith(output.partition("[EndCmd]")[0]), number
                assert made.items() <= whole[3].items(), number
        print(f"{number - 1} allocations")
        assert number > 10
        return whole

    return fail_each


def test_a_job(drx, sweep):
    (drx.folder / "s.hlsl").write_text(SHADER)
    write_png(drx.folder / "in.png", np.full((2, 2, 4), 7, np.uint8))
    resources = {"X": buffer([1, 2.5]), "Y": zeros(2), "T": {"texture": {}, **from_file("in.png")}}
    work = job(
        resources,
        dispatch("sum", InputTensor="X", OutputTensor="Y"),
        dispatch("add", Y="Y") | {"constants": {"Step": [4, "frame"]}, "frames": 2},
        expect("Y", values=[5, 3.5]),
        show("Y"),
        write("Y", "y.npy"),
        write("T", "t.png"),
        write("T", "t.jpg"),
        sum=scan(2),
        add={"type": "hlsl", "sourcePath": "s.hlsl"},
    )
    (drx.folder / "job.json").write_text(json.dumps(work))
    assert len(sweep("run", "job.json")[3]) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"resources": {}, "dispatchables": {}, "commands": [], "commands": []}', "twice"),
        (json.dumps(job({}, {"type": ["a type that is too long for json-c's first room"]})), "not"),
        (json.dumps(job({}, a={"type": 1})), "must be"),
        (json.dumps(job({"T": {"texture": {"format": "R8_UINT", "size": [1], "mips": 9}}})), "mip"),
    ],
    ids=["repeated key", "command", "dispatchable", "texture"],
)
def test_a_wrong_job(drx, sweep, text, message):
    (drx.folder / "job.json").write_text(text)
    assert message in sweep("run", "job.json", status=1)[2]


@pytest.mark.parametrize(
    "line",
    [
        "run s.hlsl Y=1 Step=2,3 --out Y=y.npy --expect Y=7",
        "compile s.hlsl -o s.spv --depfile s.d",
        "ops ACTIVATION_RELU --json",
    ],
)
def test_a_command_line(drx, sweep, line):
    drx.environment["AS_NFS"] = "1"  # where an output has a name before it is whole
    (drx.folder / "s.hlsl").write_text(SHADER)
    sweep(*line.split())
