"""drx compile. Offsets are those of D3D's packing rules and of GLSL's std140."""

import codecs
import json
import os
import pty
import re
import resource
import struct
import subprocess

import pytest
from conftest import PROGRAM
from jobs import ROOT

SPIRV_MAGIC = struct.pack("<I", 0x07230203)
COMPUTE = """
#ifndef WIDTH
#define WIDTH 8
#endif
cbuffer Constants : register(b2, space1) { float First; float3 Second; float Third[2]; };
RWStructuredBuffer<float> Out : register(u3);
[numthreads(WIDTH, 2, 1)] void main() { Out[0] = First + Second.x + Third[1]; }
[numthreads(3, 1, 1)] void Other() { Out[0] = 1; }
"""
VERTEX = "float4 main(float3 p : POSITION) : SV_Position { return float4(p, 1); }\n"
GLSL = "#version 460\nlayout(local_size_x = WIDTH) in;\nvoid main() {}\n"


@pytest.fixture
def folder(drx):
    (drx.folder / "a.hlsl").write_text(COMPUTE)
    # Any use of Vulkan would now fail.
    drx.environment["DRX_DEVICE"] = "no such device"
    return drx.folder


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def dxil_parts(container):
    """The parts of a DXIL container by name, as DxilContainer.h lays them out."""
    assert container[:4] == b"DXBC"
    size, count = struct.unpack_from("<II", container, 24)
    assert size == len(container)
    parts = {}
    for offset in struct.unpack_from(f"<{count}I", container, 32):
        name, length = struct.unpack_from("<4sI", container, offset)
        parts[name] = container[offset + 8 : offset + 8 + length]
    return parts


def test_file_and_pipe_get_the_same_spirv(drx, folder):
    result = drx("compile", "a.hlsl", "-o", "new/a.spv")
    assert (result.stdout, result.stderr) == ("", "")
    code = (folder / "new/a.spv").read_bytes()
    assert code.startswith(SPIRV_MAGIC)
    for flags in ([], ["-o", "-"]):
        command = [PROGRAM, "compile", "a.hlsl", *flags]
        assert subprocess.check_output(command, cwd=folder, env=drx.environment) == code


@pytest.mark.parametrize(
    "flags",
    [
        "-T cs_6_0 -D WIDTH=5 -HV 2018 a.hlsl -o a.spv",
        "a.hlsl -Tcs_6_0 -DWIDTH=5 -spirv -O3 -Foa.spv",
        "/T cs_6_0 /DWIDTH=5 /Zpr /Fo a.spv a.hlsl",
        "-opt-disable gvn a.hlsl -D WIDTH=5 --output=a.spv",
    ],
)
def test_dxc_spellings(drx, folder, flags):
    assert "group size 5, 2, 1" in drx("compile", *flags.split(), "--reflect").stdout
    assert (folder / "a.spv").read_bytes().startswith(SPIRV_MAGIC)


def test_entry_point_and_absolute_path(drx, folder):
    text = drx("compile", folder / "a.hlsl", "-E", "Other", "--reflect").stdout
    assert text.startswith("Other: compute shader\n  group size 3, 1, 1\n")


def test_other_flags_reach_dxc(drx, folder):
    (folder / "b.hlsl").write_text(COMPUTE + "static float2 Cut = float3(1, 2, 3).xyz;\n")
    for _ in ("compiled", "cached"):
        assert re.match(r"b\.hlsl:9:\d+: warning: ", drx("compile", "b.hlsl", "--hash").stderr)
    assert "b.hlsl:9:" in drx("compile", "b.hlsl", "--hash", "-WX", status=1).stderr
    assert "-nonsense" in drx("compile", "a.hlsl", "--hash", "-nonsense", status=1).stderr


@pytest.mark.parametrize(
    ("flags", "offsets"),
    [
        ("", [0, 4, 16]),
        ("--target dxil", [0, 4, 16]),
        ("--layout scalar", [0, 4, 16]),
        ("--layout gl", [0, 16, 32]),
    ],
)
def test_reflection_as_text(drx, folder, flags, offsets):
    text = drx("compile", "a.hlsl", "--reflect", *flags.split()).stdout
    assert "Constants: constant buffer, register b2, space 1" in text
    assert "Out: writable structured buffer of float, register u3, space 0" in text
    members = re.findall(r"^  (\w+ \S+) +offset (\d+)", text, re.MULTILINE)
    declared = ["float First", "float3 Second", "float Third[2]"]
    assert members == list(zip(declared, map(str, offsets), strict=True))
    assert f"stride {4 if 'scalar' in flags else 16}\n" in text


def test_reflection_as_json(drx, folder):
    found = json.loads(drx("compile", "a.hlsl", "--reflect", "--json").stdout)
    assert {"Constants", "Out"} == {each["name"] for each in found["resources"]}


@pytest.mark.parametrize("flags", ["-T vs_6_0", "--stage vertex --target dxil"])
def test_stage_inputs_and_outputs(drx, folder, flags):
    (folder / "v.hlsl").write_text(VERTEX)
    text = drx("compile", "v.hlsl", "--reflect", *flags.split()).stdout
    assert text.startswith("main: vertex shader\n  in  float3 POSITION0, location 0\n")
    assert "  out float4 SV_POSITION" in text


@pytest.mark.parametrize("words", ["a.comp", "a.txt --language glsl -Zi -Od"])
def test_glsl(drx, folder, words):
    (folder / words.split()[0]).write_text(GLSL)
    assert "group size 6, 1, 1" in drx("compile", *words.split(), "-DWIDTH=6", "--reflect").stdout


def test_dxil_with_its_pdb_and_hash(drx, folder):
    result = drx("compile", "a.hlsl", "-o", "a.dxil", "--pdb", "symbols/", "--hash")
    container = (folder / "a.dxil").read_bytes()
    parts = dxil_parts(container)
    assert result.stdout == parts[b"HASH"][4:].hex() + "\n"
    name = parts[b"ILDN"][4:].split(b"\0")[0].decode()
    assert (folder / "symbols" / name).read_bytes().startswith(b"Microsoft C/C++ MSF 7.00")
    assert ("a.hlsl: warning: the DXIL is unsigned" in result.stderr) == (not any(container[4:20]))

    drx("compile", "a.hlsl", "--target", "dxil", "-o", "a.bin", "-Fd", "a.pdb")
    assert dxil_parts((folder / "a.bin").read_bytes())[b"ILDN"][4:].startswith(b"a.pdb\0")
    assert (folder / "a.pdb").read_bytes().startswith(b"Microsoft C/C++ MSF 7.00")


def test_hash_follows_the_code(drx, folder):
    flags = (["--no-cache"], [], ["-DUNUSED"], ["-DWIDTH=2"])
    hashes = [drx("compile", "a.hlsl", "--hash", *each).stdout for each in flags]
    assert re.fullmatch(r"[0-9a-f]{32}\n", hashes[0])
    assert hashes[0] == hashes[1] == hashes[2] != hashes[3]


def test_cache_can_be_left_out(drx, folder):
    flags = (["--no-cache"], [], [], ["--no-cache"])
    runs = [drx("compile", folder / "a.hlsl", "--json", *each).stdout for each in flags]
    assert [json.loads(run)["cached"] for run in runs] == [False, False, True, False]


def test_preprocess_and_disassemble(drx, folder):
    text = drx("compile", "a.hlsl", "-P", "-DWIDTH=77").stdout
    assert "[numthreads(77, 2, 1)]" in text
    drx("compile", "a.hlsl", "--preprocess", "-DWIDTH=77", "-o", "a.i")
    assert (folder / "a.i").read_text() == text
    assert "OpEntryPoint GLCompute" in drx("compile", "a.hlsl", "--disassemble").stdout
    assert "@dx.op." in drx("compile", "a.hlsl", "--disassemble", "--target", "dxil").stdout


def test_make_reads_the_depfile(drx, folder):
    header = folder / "my #1 $headers/w.h"
    header.parent.mkdir()
    header.write_text("#define WIDTH 2\n")
    (folder / "b.hlsl").write_text('#include "w.h"\n' + COMPUTE)
    drx("compile", "b.hlsl", "-I", header.parent.name, "-o", "b out.spv", "--depfile", "b.d")
    (folder / "Makefile").write_text("include b.d\nb\\ out.spv:\n\tfalse\n")

    def is_stale():
        command = ["make", "-q", "b out.spv"]
        return subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}).returncode

    assert is_stale() == 0
    later = (folder / "b out.spv").stat().st_mtime + 10
    os.utime(header, (later, later))
    assert is_stale() == 1


def test_error_has_its_place_and_keeps_old_files(drx, folder):
    (folder / "a.hlsl").write_text("\n  nonsense x;\n")
    (folder / "a.spv").write_text("old")
    result = drx("compile", "a.hlsl", "-o", "a.spv", "--depfile", "a.d", "--json", status=1)
    assert result.stderr.startswith("a.hlsl:2:3: error: ")
    first = json.loads(result.stdout)["diagnostics"][0]
    assert [first[key] for key in ("file", "line", "column")] == ["a.hlsl", 2, 3]
    assert first["severity"] == "error"
    assert (folder / "a.spv").read_text() == "old"
    assert names(folder) == ["a.hlsl", "a.spv"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o ./b.hlsl", "over the source file"),
        ("-o a.spv --depfile a.hlsl", "over the source file"),
        ("-o a.spv --depfile ./a.spv", "two outputs"),
        ("-o . --depfile a.d", "it is a folder"),
        ("-o /dev/full", "No space left"),
    ],
)
def test_bad_output_loses_nothing(drx, folder, flags, message):
    (folder / "b.hlsl").write_text('#include "a.hlsl"\n')
    assert message in drx("compile", "b.hlsl", *flags.split(), status=1).stderr
    assert names(folder) == ["a.hlsl", "b.hlsl"]
    assert (folder / "a.hlsl").read_text() == COMPUTE
    assert (folder / "b.hlsl").read_text() == '#include "a.hlsl"\n'


@pytest.mark.parametrize(("flags", "status"), [("", 2), ("-o /dev/stdout", 1), ("-P", 0)])
def test_terminal_gets_only_text(drx, folder, flags, status):
    ours, theirs = pty.openpty()
    command = [PROGRAM, "compile", "a.hlsl", *flags.split()]
    result = subprocess.run(command, cwd=folder, env=drx.environment, stdout=theirs, stderr=theirs)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert result.returncode == status
    assert SPIRV_MAGIC not in shown
    assert (b"terminal" in shown) == (status != 0)


def test_long_errors_are_all_shown(drx, folder):
    (folder / "a.hlsl").write_text("".join(f"{'x' * 2000}{i} a{i};\n" for i in range(10)))
    errors = drx("compile", "a.hlsl", "--hash", status=1).stderr
    assert re.findall(r"^a\.hlsl:(\d+):1: error", errors, re.MULTILINE) == [
        str(line) for line in range(1, 11)
    ]


def limit_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))


@pytest.mark.parametrize(
    ("name", "source", "compiler"),
    [
        ("deep.hlsl", "static int x = " + "!" * 200000 + "1;", "DXC"),
        (
            "deep.comp",
            "#version 460\nint x; void main() { x = x" + "+x" * 200000 + "; }",
            "glslang",
        ),
    ],
    ids=["dxc", "glslang"],
)
def test_source_that_overflows_the_compilers_stack(drx, folder, name, source, compiler):
    (folder / name).write_text(source)
    # A sanitizer in the helper would report the crash as a fault of its own.
    drx.environment["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":handle_segv=0"
    result = drx("compile", name, "-o", "a.spv", status=1, preexec_fn=limit_stack)
    assert result.stderr.startswith(f"{name}: error: {compiler} crashed (signal 11, ")
    assert names(folder) == ["a.hlsl", name]
    if compiler == "DXC":
        job = {"dispatchables": {"d": {"type": "hlsl", "sourcePath": name}}}
        del drx.environment["DRX_DEVICE"]
        result = drx.run({"resources": {}, **job, "commands": []}, status=1, preexec_fn=limit_stack)
        assert "DXC crashed" in result.stderr


def test_time_limit_ends_a_compile_that_waits_for_ever(drx, folder):
    os.mkfifo(folder / "never.h")
    (folder / "b.hlsl").write_text('#include "never.h"\n')
    result = drx("compile", "b.hlsl", "--hash", "--time-limit", 1, status=1)
    assert result.stderr == "b.hlsl: error: DXC did not finish within the time limit of 1000 ms\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "needs a file"),
        ("a.hlsl b.hlsl", "takes one argument"),
        ("a.hlsl -T", "-T needs a value"),
        ("a.hlsl -E a -E b", "both 'a' and 'b'"),
        ("a.hlsl --target metal", "spirv, dxil; not 'metal'"),
        ("a.hlsl --target dxil -spirv", "conflicts"),
        ("a.hlsl --refelct", "did you mean '--reflect'"),
        ("a.hlsl --pdb a.pdb", "needs --target dxil"),
        ("a.hlsl --depfile a.d", "needs -o"),
        ("a.hlsl --output=", "not empty"),
        ("a.hlsl -P --reflect", "makes no code"),
        ("a.hlsl -o - --hash", "both go to standard output"),
        ("a.hlsl --reflect --json --hash", "one object"),
        ("a.hlsl --time-limit 0", "takes 1 to"),
    ],
)
def test_wrong_usage(drx, folder, words, message):
    result = drx("compile", *words.split(), status=2)
    assert result.stdout == ""
    assert message in result.stderr


def test_missing_file_is_named(drx):
    assert "'gone.hlsl'" in drx("compile", "gone.hlsl", "--hash", status=1).stderr


def test_example_in_the_help_works(drx, folder):
    example = drx("compile", "--help").stdout.split("Example:\n")[1].split()
    assert "compute shader" in drx(example[1], ROOT / example[2], *example[3:]).stdout


@pytest.mark.parametrize("name", ["é", "éñ", "着色器"])
@pytest.mark.parametrize("flags", ["", "-Zi", "--target dxil -Zi --pdb s.pdb", "--preprocess"])
def test_an_include_folder_with_non_ascii_letters(drx, flags, name):
    header = drx.folder / f"my {name}/size.h"
    header.parent.mkdir()
    header.write_text("static const uint size = 3.5;")
    (drx.folder / "影 ü.hlsl").write_text(
        '#include "size.h"\n[numthreads(size, 1, 1)] void main() {}'
    )
    line = ("影 ü.hlsl", "-I", header.parent, "-o", "out", "--depfile", "out.d", *flags.split())
    messages = drx("compile", *line).stderr
    assert f"my\\ {name}/size.h" in (drx.folder / "out.d").read_text()
    if flags == "--preprocess":
        # A #line may spell its bytes with C's escapes.
        assert bytes(header) in codecs.escape_decode((drx.folder / "out").read_bytes())[0]
    else:
        assert f"{header}:1:26: warning: " in messages
