"""`drx run SHADER` with buffers, constants and samplers, and --watch."""

import contextlib
import itertools
import subprocess
import threading

import numpy as np
import pytest
from conftest import PROGRAM
from jobs import dispatch, job, printed, show, zeros

MAIN = "[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID)"
SCALE = f"""
StructuredBuffer<float> In; RWStructuredBuffer<float> Out; float Scale;
{MAIN} {{ Out[i] = In[i] * Scale; }}
"""


def run(drx, source, line, status=0, name="s.hlsl"):
    (drx.folder / name).write_text(source)
    return drx("run", name, *line.split(), status=status)


def test_small_results_are_printed(drx):
    assert printed(run(drx, SCALE, "In=1,2,3,4,-5 Scale=.5").stdout) == ["0.5, 1, 1.5, 2, -2.5"]
    assert printed(run(drx, SCALE, "In=null Scale=2 --threads 2").stdout) == ["0, 0"]


@pytest.mark.parametrize(("entry", "result"), [("whole", "6"), ("real", "6.5")])
@pytest.mark.parametrize("line", ["{In}=3 Scale=2 --out {Out}", "t0=3 Scale=2 --out u0"])
def test_a_shared_name_or_register_has_the_type_in_use(drx, entry, result, line):
    source = """
    struct A { uint Scale; }; ConstantBuffer<A> Whole;
    struct B { float Scale; }; ConstantBuffer<B> Real;
    StructuredBuffer<uint> wholeIn : register(t0); RWStructuredBuffer<uint> wholeOut : register(u0);
    StructuredBuffer<float> realIn : register(t0); RWStructuredBuffer<float> realOut : register(u0);
    [numthreads(1, 1, 1)] void whole() { wholeOut[0] = wholeIn[0] * Whole.Scale; }
    [numthreads(1, 1, 1)] void real() { realOut[0] = realIn[0] * Real.Scale + 0.5; }
    """
    line = line.format(In=f"{entry}In", Out=f"{entry}Out")
    assert printed(run(drx, source, f"-E {entry} {line}").stdout) == [result]


def test_grid_flags(drx):
    line = "In=1,2,3,4,5,6 Scale=2 --groups 1"
    assert printed(run(drx, SCALE, line).stdout) == ["2, 4, 6, 8, 0, 0"]
    source = f"RWBuffer<uint> Out; {MAIN} {{ Out[i] = i; }}"
    assert printed(run(drx, source, "--groups 2").stdout) == ["0, 1, 2, 3, 4, 5, 6, 7"]
    assert "no input gives it a size" in run(drx, source, "", status=1).stderr


def test_arrays_keep_their_shape(drx):
    values = np.arange(600, dtype=np.float32).reshape(20, 30)
    np.save(drx.folder / "in.npy", values)
    assert "too large to print" in run(drx, SCALE, "In=in.npy Scale=3").stderr
    run(drx, SCALE, "In=in.npy Scale=3 --out Out=out.npy")
    assert np.array_equal(np.load(drx.folder / "out.npy"), values * 3)


def test_raw_file_in_place(drx):
    np.arange(6, dtype=np.int32).tofile(drx.folder / "a.bin")
    source = f"RWStructuredBuffer<int2> Data; {MAIN} {{ Data[i] = -Data[i].yx; }}"
    run(drx, source, "Data=a.bin --out Data=a.bin")
    assert np.fromfile(drx.folder / "a.bin", np.int32).tolist() == [-1, 0, -3, -2, -5, -4]
    assert "8-byte elements" in run(drx, source, "Data=1,2,3", status=1).stderr


def test_constants_of_each_shape(drx):
    source = f"""
    struct Light {{ float3 colour; bool on; }};
    cbuffer Frame {{ float Taps[2]; float2x2 Turn; Light Lights[2]; uint Mask; }}
    RWStructuredBuffer<float4> Out;
    {MAIN} {{ Out[i] = float4(Taps[1], Turn[0][1], Lights[1].on ? Lights[1].colour.b : 0, Mask); }}
    """
    lights = " ".join(f"Lights[{i}].colour=7,8,9 Lights[{i}].on=true" for i in range(2))
    line = f"Taps=1,2 Turn=3,4,5,6 {lights} Frame.Mask=0x10 --out Out=-:1"
    assert printed(run(drx, source, line).stdout) == ["2, 4, 9, 16"]


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [("point,clamp", "8, 8"), ("linear,clamp", "4, 8"), ("point,wrap", "8, 0")],
)
def test_samplers(drx, sampler, expected):
    source = f"""
    Texture2D<float> Map; SamplerState S; RWStructuredBuffer<float> Out;
    {MAIN} {{ Out[i] = round(Map.SampleLevel(S, float2(0.51 + 0.74 * i, 0.5), 0)); }}
    """
    assert printed(run(drx, source, f"Map=0,8:2x1 S=sampler:{sampler}").stdout) == [expected]


def test_counter(drx):
    source = f"AppendStructuredBuffer<uint> Out; {MAIN} {{ if (i < 2) Out.Append(7); }}"
    assert printed(run(drx, source, "--threads 4 Out.counter=1").stdout) == ["0, 7, 7, 0", "3"]


def test_a_counter_can_be_expected(drx):
    source = f"AppendStructuredBuffer<uint> Out; {MAIN} {{ Out.Append(7); }}"
    run(drx, source, "--threads 4 --expect Out.counter=4")
    result = run(drx, source, "--threads 4 Out.counter=1 --expect Out.counter=4", status=1)
    assert "is 5, expected 4" in result.stderr


def test_registers_and_arrays_of_constant_buffers(drx):
    source = f"""
    Buffer<float3> In : register(t3); RWBuffer<float> Out : register(u1, space2);
    struct S {{ float add; }}; ConstantBuffer<S> C[2]; float t4; Buffer<float> No : register(t4);
    {MAIN} {{ Out[i] = In[i].z + C[0].add * C[1].add * t4; }}
    """
    line = "t3=1,2,3,4,5,6 C[0].add=2 C[1].add=2.5 t4=2 --out u1,space2"
    assert printed(run(drx, source, line).stdout) == ["13, 16"]


def test_numbers_take_the_types_of_a_structures_members(drx):
    source = f"""
    struct S {{ float2 f; int n[2]; uint u; }}; StructuredBuffer<S> In; RWBuffer<float> Out;
    {MAIN} {{ Out[i] = In[i].f.y * In[i].n[1] + In[i].u; }}
    """
    assert printed(run(drx, source, "In=0,1.5,0,-2,7,0,2,0,3,4").stdout) == ["4, 10"]


def test_rows_of_three_are_not_read_as_four(drx):
    np.save(drx.folder / "a.npy", np.ones((4, 3), np.float32))
    source = f"RWBuffer<float3> B; {MAIN} {{ B[i] *= 2; }}"
    assert "rows of 3 values" in run(drx, source, "B=a.npy", status=1).stderr


def test_a_missing_entry_point_names_the_flag(drx):
    assert "-E NAME" in run(drx, SCALE.replace("main", "CSMain"), "", status=1).stderr


def test_glsl(drx):
    source = """#version 460
    layout(local_size_x = 4) in;
    layout(binding = 0) uniform sampler2D Map;
    layout(binding = 1) buffer Out { float values[]; };
    layout(push_constant) uniform Push { float add; };
    void main() { values[gl_GlobalInvocationID.x] = textureLod(Map, vec2(0.5), 0).r + add; }
    """
    result = run(drx, source, "Map=2,4:2x1:R32_FLOAT add=1 --out Out", name="s.comp")
    assert printed(result.stdout) == ["4, 4"]


SPECIAL = f"""
[[vk::constant_id(1)]] const int Step = 1; [[vk::constant_id(2)]] const float Start = 0;
[[vk::constant_id(3)]] const bool Negate = false; RWStructuredBuffer<float> Out;
{MAIN} {{ Out[i] = (Negate ? -1 : 1) * (Start + Step * (int)i); }}
"""


def test_specialisation_constants(drx):
    line = "Step=-2 2=0.5 Negate=true --groups 1"
    assert printed(run(drx, SPECIAL, line).stdout) == ["-0.5, 1.5, 3.5, 5.5"]
    assert "Step: must be a whole number" in run(drx, SPECIAL, "Step=0.5", status=1).stderr
    assert "did you mean 'Step'" in run(drx, SPECIAL, "Stpe=1", status=1).stderr
    assert "specialisation constant 3: bool Negate" in drx("compile", "s.hlsl", "--reflect").stdout
    assert '"specializationConstants"' in drx("compile", "s.hlsl", "--reflect", "--json").stdout

    shader = {"type": "hlsl", "sourcePath": "s.hlsl", "specializationConstants": {"Step": 3}}
    call = dispatch("s", Out="Out")
    result = drx.run(job({"Out": zeros(4)}, call, show("Out"), s=shader))
    assert printed(result.stdout) == ["0, 3, 6, 9"]
    misplaced = job({"Out": zeros(4)}, {**call, "constants": {"Step": 3}}, s=shader)
    drx.refuses(misplaced, "Step", "specializationConstants")


def test_a_specialised_group_size(drx):
    source = """#version 460
    layout(local_size_x_id = 0) in; layout(binding = 0) buffer Out { uint values[]; };
    void main() { values[gl_GlobalInvocationID.x] = gl_LocalInvocationID.x; }
    """
    result = run(drx, source, "0=3 --threads 6", name="s.comp")
    assert printed(result.stdout) == ["0, 1, 2, 0, 1, 2"]
    result = run(drx, source, "0=3 --groups 2", name="s.comp", status=1)
    assert "no input gives it a size" in result.stderr


def test_printf_is_shown(drx):
    source = f'{MAIN} {{ if (i == 2) printf("thread %u", i); }}'
    assert "thread 2\n" in run(drx, source, "").stdout


def test_expect(drx):
    assert "as expected" in run(drx, SCALE, "In=1,2 Scale=2 --expect Out=2,4").stdout
    np.save(drx.folder / "want.npy", np.float32([2, 4.5]))
    line = "In=1,2 Scale=2 --expect Out=want.npy"
    assert "[1] is 4, expected 4.5" in run(drx, SCALE, line, status=1).stderr
    run(drx, SCALE, line + " --relative 0.2")


def test_expected_values_are_not_the_starting_ones(drx):
    np.save(drx.folder / "want.npy", np.ones((1, 2), np.float32))
    source = (
        f"RWStructuredBuffer<float> B; RWTexture2D<float> T; {MAIN} {{ B[9] = T[uint2(9, 9)]; }}"
    )
    for line in ("T=null --expect B=1,1", "T=null --expect B=want.npy", "--expect T=want.npy"):
        assert "differs in 2 of 2" in run(drx, source, line, status=1).stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("In=1 Scal=2", 1, "did you mean 'Scale'"),
        ("In=1 Scale=1,2", 1, "takes 1 value(s)"),
        ("In=1 Scale=big", 1, "Scale: must be a number"),
        ("In=1", 1, "add Scale=VALUE"),
        ("Scale=1 --threads 1", 1, "add In=FILE"),
        ("In=1,x Scale=1", 1, "In: must be a number"),
        ("In=1 Scale=1 --out Out=a.npy:4000000000x4", 1, "Out: its size is over the limit"),
        ("In=1 Scale=1 --expect Out=1 --absolute -1", 2, "--absolute takes a number"),
        ("In=gone.npy Scale=1", 1, "In: there is no file 'gone.npy'"),
        ("In=1 Scale=1 --out In=a.npy", 1, "read-only"),
        ("In=1 Scale=1 --out Out=a.png", 1, "--out Out: image files such as 'a.png'"),
        ("In=sampler:linear", 1, "takes no sampler"),
        ("In=1 In=2", 2, "both '1' and '2'"),
        ("--threads 1,0", 2, "numbers above 0"),
        ("--threads 1 --groups 1", 2, "not both"),
        ("--out Out=a.npy:4y4", 2, "the size of Out"),
        ("--out Out=s.hlsl", 2, "over the shader"),
        ("--out Out=a.npy --expect Out=./a.npy", 2, "--expect reads"),
        ("--ulp 1", 2, "needs --expect"),
    ],
)
def test_mistakes(drx, line, status, message):
    assert message in run(drx, SCALE, line, status=status).stderr
    assert [path.name for path in drx.folder.iterdir()] == ["s.hlsl"]


@contextlib.contextmanager
def watching(drx, *words):
    """Gives a function that saves a file as editors do, and reads one run's lines."""
    process = subprocess.Popen(
        [PROGRAM, "run", "s.hlsl", *words, "--watch"],
        cwd=drx.folder,
        env=drx.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    guard = threading.Timer(300, process.kill)
    guard.start()

    def next_run(name=None, data=b""):
        if name:
            (drx.folder / "saving").write_bytes(data)
            (drx.folder / "saving").replace(drx.folder / name)
        return "".join(itertools.takewhile(lambda line: "watching" not in line, process.stdout))

    with process:
        try:
            yield next_run
        finally:
            guard.cancel()
            process.kill()


def test_watch_follows_includes_and_survives_errors(drx):
    source = f'#include "n.h"\nRWBuffer<int> Out; {MAIN} {{ Out[i] = N; }}'
    (drx.folder / "s.hlsl").write_text(source)
    with watching(drx, "--threads", "1") as next_run:
        assert "does not compile" in next_run()
        assert "'Out': 1" in next_run("n.h", b"#define N 1")
        assert "oops" in next_run("n.h", b"#define N oops")
        assert "'Out': 2" in next_run("n.h", b"#define N 2")
        assert "'Out': -2" in next_run("s.hlsl", source.replace("= N", "= -N").encode())


def test_watch_follows_data_but_not_its_own_writes(drx):
    (drx.folder / "s.hlsl").write_text(SCALE)
    with watching(drx, "In=a.bin", "Scale=2", "--out", "Out=a.bin") as next_run:
        assert "no file 'a.bin'" in next_run()
        assert "written" in next_run("a.bin", np.float32(3).tobytes())
        assert "'s.hlsl' changed" in next_run("s.hlsl", SCALE.encode())
        assert np.fromfile(drx.folder / "a.bin", np.float32).tolist() == [12]
