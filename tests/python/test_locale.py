"""The library, the package and the command in a program whose locale has a decimal comma."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import directrix as drx
import pytest

ROOT = Path(__file__).absolute().parents[2]
NUMERIC = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3;3\nEND LC_NUMERIC\n'
START = """
import locale, directrix as drx, numpy as np
locale.setlocale(locale.LC_NUMERIC, "")
assert locale.str(2.5) == "2,5"
out = np.zeros(1, np.float32)
"""
END = '\nassert locale.str(2.5) == "2,5", "the locale was not given back"'

HLSL = """
drx.Kernel(source='''RWStructuredBuffer<float> Out; float K; [numthreads(1, 1, 1)]
void main() { Out[0] = K * 1234.5 + 0.25; printf("%.2f %g", Out[0], K); }''')(
    Out=out, K=0.5, threads=1)
drx.default_device().wait()
print(out[0])
"""
GLSL = """
drx.Kernel(source='''#version 450
layout(binding = 0) buffer Out { float v[]; }; void main() { v[0] = 1234.5 + 2.5e-1; }''',
    language="glsl")(Out=out, threads=1)
print(out[0])
"""
# Level 0.75 takes a quarter of mip 0, and the rest from mip 1, which is zero.
STATIC_SAMPLER = """
texture = drx.Texture(np.full((2, 2), 4, np.float32), mips=2)
drx.Kernel(source='''Texture2D<float> T : register(t0); SamplerState S : register(s0);
RWStructuredBuffer<float> Out : register(u0);
[RootSignature("DescriptorTable(SRV(t0), UAV(u0)), "
    "StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR, minLOD = 0.75)")]
[numthreads(1, 1, 1)] void main() { Out[0] = T.SampleLevel(S, 0.5, 0); }''')(
    T=texture, Out=out, threads=1)
print(round(float(out[0]), 1))
"""
GRAPH = """
drx.WorkGraph(source='''struct R { float x; }; RWStructuredBuffer<float> Out;
[Shader("node")] [NodeLaunch("thread")]
void Root(ThreadNodeInputRecord<R> r) { Out[0] = r.Get().x * 2.5; }''').dispatch(
    {"Root": [1.5]}, Out=out)
print(out[0])
"""
OPERATOR = """
print(drx.ml.activation_linear(np.float32([2]), alpha=1234.5, beta=0.25).numpy()[0])
"""
ERROR = """
try:
    drx.Sampler(min_lod=2.5, max_lod=1.5)
except drx.Error as error:
    print(str(error).partition("min_lod ")[2])
"""


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    """Builds the locale from its own sources, since few machines have any installed."""
    if not shutil.which("localedef"):
        pytest.skip("there is no localedef")
    folder = tmp_path_factory.mktemp("locale")
    codes = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (folder / "map").write_text(f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{codes}END CHARMAP\n")
    (folder / "source").write_text(NUMERIC)
    # It warns of each category that is left out, and then its status is 1.
    command = ["localedef", "-c", "-f", "./map", "-i", "./source", "./comma"]
    made = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (folder / "comma/LC_NUMERIC").exists(), made.stderr
    return os.environ | {
        "LOCPATH": str(folder),
        "LC_ALL": "",
        "LC_NUMERIC": "comma",
        "DRX_CACHE_DIR": str(folder / "cache"),
        "PYTHONPATH": str(Path(drx.__file__).parents[1]),
    }


def output(variables, *command):
    ended = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        pytest.param(HLSL, "617.50 0.5\n617.5", id="hlsl"),
        pytest.param(GLSL, "1234.75", id="glsl"),
        pytest.param(STATIC_SAMPLER, "1.0", id="static sampler"),
        pytest.param(GRAPH, "3.75", id="work graph"),
        pytest.param(OPERATOR, "2469.25", id="operator"),
        pytest.param(ERROR, "2.5 must not exceed max_lod 1.5", id="error"),
    ],
)
def test_numbers_keep_their_point(variables, script, expected):
    assert output(variables, sys.executable, "-c", START + script + END) == expected + "\n"


def test_the_command(variables):
    program = os.environ.get("DRX_BIN", ROOT / "build/bin/drx")
    jobs = ROOT / "examples/jobs"
    assert "12.5, 15, 17.5" in output(variables, program, "run", jobs / "saxpy.json")
    words = ["X=1.5,2", "Y=0.25,0", "Scale=2.5", "Count=2", "--threads", "2", "--out", "Y"]
    assert "'Y': 4, 5\n" in output(variables, program, "run", jobs / "saxpy.hlsl", *words)
