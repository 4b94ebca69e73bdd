"""Jobs past each limit of docs/limits.md are refused by name, in 2 GiB of address space."""

import resource
import struct
import zlib

import pytest
from conftest import is_sanitized
from jobs import buffer, dispatch, expect, from_file, job, tensor, zeros


@pytest.fixture
def capped(drx):
    """Runs a job."""
    sanitized = is_sanitized()  # ASan reserves terabytes
    drx.environment |= {"DRX_DEVICE": "llvmpipe", "MALLOC_ARENA_MAX": "2", "LP_NUM_THREADS": "2"}

    def cap():
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    return lambda job, status=0: drx.run(job, status=status, preexec_fn=cap)


@pytest.fixture
def refusal(capped):
    """What the command says of a job."""
    return lambda job: capped(job, status=1).stderr


@pytest.mark.parametrize("as_graph", [False, True])
def test_many_tensors_fit(capped, as_graph):
    count = 1000
    desc = {"InputCount": count, "InputTensors": [tensor(4)] * count, "Axis": 0}
    work = {"type": "JOIN", "desc": desc | {"OutputTensor": tensor(4 * count)}}
    parts = [{"name": "In", "elementOffset": 4 * i} for i in range(count)]
    bindings = {"InputTensors": parts, "OutputTensor": "Out"}
    if as_graph:
        names = [f"layers.{i}.weight" for i in range(count)]
        work |= {"inputs": {"InputTensors": names}, "outputs": {"OutputTensor": "y"}}
        work = {"type": "dmlGraph", "nodes": {"join": work}}
        bindings = dict(zip(names, parts, strict=True)) | {"y": "Out"}
    values = list(range(4 * count))
    resources = {"In": buffer(values), "Out": zeros(4 * count)}
    capped(job(resources, dispatch("d", **bindings), expect("Out", values=values), d=work))


def test_nesting(refusal):
    assert "the limit is 32" in refusal(b'{"resources": ' + b"[" * 1000000)


def test_a_jobs_bytes(drx):
    with open(drx.folder / "job.json", "wb") as file:
        file.truncate(2**30 + 1)
    assert "limit of 1 GiB" in drx("run", "job.json", status=1).stderr


MOST_VALUES = {"initialValues": {"value": 1, "valueCount": 2**32 - 1}}


def texture(**fields):
    return {"texture": {"format": "R32G32B32A32_FLOAT", **fields}}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (zeros(2**32), "valueCount: must be a whole number from 0 to 4294967295"),
        (zeros(2**32 - 1, "FLOAT64"), "exceeds the device's limit"),
        (buffer({"value": 1, "valueCount": 2**32 - 1}, "FLOAT64"), "exceeds the device's limit"),
        (zeros(1) | {"sizeInBytes": 2**64 - 1}, "exceeds the device's limit"),
        (texture(size=[65537]), "over the limit of 65536"),
        (texture(size=[65536] * 3), "exceeds the device's limit"),
        (texture(size=[4, 4]) | MOST_VALUES, "17179869180 bytes, but the texture holds 256"),
        (texture(size=[65536] * 3) | MOST_VALUES, "exceeds the device's limit"),
        (texture(size=[1], layers=4097), "4096 layers"),
    ],
)
def test_a_resources_size(refusal, given, message):
    assert message in refusal(job({"A": given}))


def test_frames(drx):
    (drx.folder / "a.hlsl").write_text("[numthreads(1, 1, 1)] void main() {}")
    result = drx("run", "a.hlsl", "--groups", 1, "--frames", 65537, status=1)
    assert "from 1 to 65536" in result.stderr


def test_a_results_size(drx):
    source = "RWStructuredBuffer<float2> Y; [numthreads(1, 1, 1)] void main() { Y[0] = 1; }"
    (drx.folder / "a.hlsl").write_text(source)
    result = drx("run", "a.hlsl", "--out", "Y=y.npy:65536x65536", status=1)
    assert f"over the limit of {(2**32 - 1) // 2 - 1} elements" in result.stderr


def test_an_images_side(refusal, drx):
    header = b"IHDR" + struct.pack(">IIBBBBB", 32769, 32769, 8, 6, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    (drx.folder / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\0IDAT")
    assert "at most 32768 pixels" in refusal(job({"A": from_file("a.png") | {"texture": {}}}))


def test_an_arrays_shape(refusal, drx):
    text = b"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296), }\n"
    (drx.folder / "a.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text)
    assert "shape is too large" in refusal(job({"A": from_file("a.npy")}))


def test_an_arrays_header(refusal, drx):
    text = b"{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }".ljust(2**20 + 1)
    start = b"\x93NUMPY\2\0" + struct.pack("<I", len(text))
    (drx.folder / "a.npy").write_bytes(start + text + bytes(4))
    assert "the limit is 1048576" in refusal(job({"A": from_file("a.npy")}))


@pytest.mark.parametrize("name", ["large.hlsl", "a.hlsl", "a.comp"])
def test_a_shaders_file(refusal, drx, name):
    with (drx.folder / "large.hlsl").open("wb") as file:
        file.truncate(3 << 30)
    (drx.folder / "a.hlsl").write_text('#include "large.hlsl"\n')
    (drx.folder / "a.comp").write_text('#version 460\n#include "large.hlsl"\n')
    shader = {"type": "glsl" if name == "a.comp" else "hlsl", "sourcePath": name}
    assert "large.hlsl' is over the limit of 256 MiB" in refusal(job({}, s=shader))
