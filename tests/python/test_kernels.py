"""Kernels: buffers, constants, and the types that they take."""

from collections import deque

import directrix as drx
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def kernel(declarations, body, **options):
    main = "[numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID)"
    return drx.Kernel(source=f"{declarations}\n{main} {{ {body} }}", **options)


@pytest.fixture(scope="module")
def scale():
    buffers = "StructuredBuffer<float> In : register(t0); RWStructuredBuffer<float> Out;"
    return kernel(f"{buffers} float K;", "Out[i] = In[i] * K;")


def test_host_arrays_need_not_be_contiguous(scale):
    both = np.arange(8, dtype=np.float32)
    scale(In=both[::-2], Out=both[::2], K=2, threads=4)
    assert both.tolist() == [14, 1, 10, 3, 6, 5, 2, 7]


def test_one_call_leaves_nothing_to_the_next(scale):
    values, out = drx.array([1.0, 2, 3, 4]), drx.zeros(4)
    for given, factor, count, expected in [
        (values, 2, 4, [2, 4, 6, 8]),
        (values[1:], 3.0, 2, [6, 9, 6, 8]),
        (None, 1, 1, [0, 9, 6, 8]),
        ([5, 6], np.float32(1), (2,), [5, 6, 6, 8]),
        (np.float32([9]).tobytes(), 1, [1], [9, 6, 6, 8]),
        (values, 1, (4, 0), [9, 6, 6, 8]),
    ]:
        scale(In=given, Out=out, K=factor, threads=count)
        assert out.numpy().tolist() == expected
    scale({"t0": values}, Out=out, K=1, indirect=drx.array([3, 1, 1], np.uint32))
    assert out.numpy().tolist() == [1, 2, 3, 8]


@pytest.mark.parametrize("place", [np.asarray, drx.array])
@pytest.mark.parametrize("dtype", ["f8", "i4", "u1", "f4,f4"])
@pytest.mark.parametrize("name", ["In", "t0"])
def test_a_wrong_dtype_is_an_error(scale, place, dtype, name):
    scale({name: drx.zeros(4)}, Out=drx.zeros(4), K=1, threads=1)
    with pytest.raises(drx.DTypeError, match=f"{name} holds float32"):
        scale({name: place(np.zeros(4, dtype))}, Out=drx.zeros(4), K=1, threads=1)


def test_errors_have_the_librarys_text(scale):
    good = {"In": drx.zeros(1), "Out": drx.zeros(1), "K": 1, "threads": 1}
    for change, complaint in [
        ({"Typo": 1}, "(?s)Typo.*Out"),
        ({"Out": bytes(4)}, "read-only"),
        ({"Out": [0.0]}, "takes an array"),
        ({"K": (1, 2)}, "K: .*shape"),
        ({"K": "1"}, "K: .*float32"),
        ({"groups": 1}, "one of"),
        ({"threads": -1}, "threads"),
        ({"In": drx.zeros(1, device=drx.Device())}, "device"),
    ]:
        with pytest.raises(drx.InvalidArgumentError, match=complaint):
            scale(**(good | change))
    with pytest.raises(drx.InvalidArgumentError, match="In"):
        scale(Out=drx.zeros(1), K=1, threads=1)


def test_host_results_flow_through_a_list(scale):
    first, second = np.zeros(2, np.float32), np.zeros(2, np.float32)
    with drx.timed() as timer:
        scale(In=[1, 2], Out=first, K=2, threads=2)
        scale(In=first, Out=second, K=2, threads=2)
        total = drx.ml.element_wise_add(first, second)
        with pytest.raises(drx.InvalidArgumentError, match="overlaps"):
            scale(In=first[1:], Out=second, K=2, threads=1)
    assert (first.tolist(), second.tolist(), total.numpy().tolist()) == ([2, 4], [4, 8], [6, 12])
    assert timer.seconds > 0


def test_records_round_trip():
    step = kernel(
        """struct Inner { uint id; bool alive; };
        struct Body { float3 at; double mass; Inner parts[2]; float2x3 m; row_major float2x3 r; };
        RWStructuredBuffer<Body> Bodies;""",
        "Bodies[i].parts[1].id += 1; Bodies[i].m[0][2] = 5; Bodies[i].r[0][2] = 6;",
    )
    dtype = step.dtype("Bodies")
    assert [dtype.fields[name][1] for name in dtype.names] == [0, 16, 24, 40, 64]
    assert dtype.itemsize == 88
    bodies = np.zeros(3, dtype)
    bodies["at"], bodies["mass"] = np.arange(9).reshape(3, 3), np.pi
    expected = bodies.copy()
    expected["parts"]["id"][:, 1], expected["m"][:, 2, 0], expected["r"][:, 0, 2] = 1, 5, 6
    tight = bodies.astype([(name, dtype[name]) for name in dtype.names])
    on_device = drx.array(bodies)
    for given in (bodies, tight, on_device):
        step(Bodies=given, threads=3)
        assert_array_equal(np.asarray(given), expected)
    with pytest.raises(drx.DTypeError):
        step(Bodies=np.zeros((3, 22), np.float32), threads=3)


def test_constants():
    read = kernel(
        """struct Light { float3 color; int power; };
        cbuffer Frame { float2x3 view; float weights[2]; Light lights[2]; bool on; uint2 size; };
        RWStructuredBuffer<float> Out;""",
        "Out[0] = view[0][2]; Out[1] = weights[1]; Out[2] = lights[1].power; Out[3] = on + size.y;",
    )
    lights = [{"color": (0, 0, 0), "power": 1}, {"color": (0, 0, 0), "power": -7}]
    frame = {"view": np.arange(6.0).reshape(2, 3), "weights": [3, 4], "lights": lights}
    frame |= {"on": True, "size": (8, 9)}
    for values in (frame, {"Frame": frame}):
        out = np.zeros(4, np.float32)
        read(**values, Out=out, threads=1)
        assert out.tolist() == [2, 4, -7, 10]
    for size in [(1.5, 1), (-1, 1), (1, 1 << 32), 1]:
        with pytest.raises(drx.InvalidArgumentError, match="size: "):
            read(**frame | {"size": size}, Out=out, threads=1)
    block = np.zeros((), read.dtype("Frame"))
    block["size"] = 1, 2
    read(Frame=block, Out=out, threads=1)
    assert out.tolist() == [0, 0, 0, 2]


def test_vectors_typed_and_raw_buffers():
    add = kernel(
        "Buffer<float4> A; ByteAddressBuffer B; RWStructuredBuffer<float3> Out;",
        "Out[i] = A[i].xyw + B.Load(0);",
    )
    out = np.zeros((1, 3), np.float32)
    add(A=np.float16([[1, 2, 3, 4]]), B=np.uint8([1, 1]), Out=out, threads=1)
    assert out.tolist() == [[258, 259, 261]]
    add(A=drx.View(np.uint8([255, 0, 0, 0]), format="R8G8B8A8_UNORM"), B=None, Out=out, threads=1)
    assert out.tolist() == [[1, 0, 0]]
    for wrong in ({"A": np.int32([[1, 2, 3, 4]])}, {"Out": drx.zeros((3, 4))}):
        with pytest.raises(drx.DTypeError):
            add(**{"A": None, "B": None, "Out": out} | wrong, threads=1)


def test_counters_and_arrays_of_buffers():
    keep = kernel(
        "StructuredBuffer<int> In[2]; AppendStructuredBuffer<int> Kept;",
        "if (In[0][i] > In[1][i]) Kept.Append(In[0][i]);",
    )
    kept, count = np.zeros(3, np.int32), drx.zeros(1, np.uint32)
    keep(In=[np.int32([5, 1, 7]), [2, 2, 2]], Kept=drx.View(kept, counter=count), threads=3)
    assert (sorted(kept), count.numpy().tolist()) == ([0, 5, 7], [2])


def test_glsl_blocks_push_and_specialisation_constants():
    source = """#version 460
    layout(constant_id = 3) const int Step = 1;
    layout(push_constant) uniform Push { float bias; };
    layout(binding = 0) buffer Plain { float values[]; };
    layout(binding = 1) buffer Headed { uint count; vec3 points[]; };
    void main() { values[0] = Step + bias + points[count].y; }"""
    run = drx.Kernel(source=source, language="glsl", constants={"Step": 10})
    headed, out = np.zeros((), run.dtype("Headed", 2)), np.zeros(1, np.float32)
    headed["count"], headed["points"]["value"][1] = 1, (0, 100, 0)
    run(Plain=out, Headed=headed, bias=0.5, groups=1)
    assert out.tolist() == [110.5]


def test_printf(capsys):
    kernel("", 'printf("thread %u", i);')(threads=1)
    drx.default_device().wait()
    assert capsys.readouterr().out == "thread 0\n"


@pytest.mark.parametrize("out", [np.float32(0), deque([np.float32(0)])])
def test_a_result_never_goes_to_a_temporary_copy(scale, out):
    with pytest.raises(drx.DTypeError, match="Out is written"):
        scale(In=[1], Out=out, K=2, threads=1)


def test_a_host_array_that_a_list_has_yet_to_write_is_not_copied(scale):
    out = np.zeros((1, 1), np.float32)
    with drx.CommandList():
        scale(In=[1], Out=out, K=2, threads=1)
        for read in (
            drx.array,
            drx.Texture,
            lambda k: scale(In=[1], Out=None, K=k.reshape(()), threads=1),
        ):
            with pytest.raises(drx.InvalidArgumentError, match="yet to write"):
                read(out)
    assert out == 2


def test_a_thread_count_that_changes_in_place(scale):
    count, out = np.array(1), drx.zeros(2)
    for _ in range(2):
        scale(In=[1, 2], Out=out, K=2, threads=(count,))
        count += 1
    assert out.numpy().tolist() == [2, 4]


def test_mistakes_in_a_call_are_named(scale):
    with pytest.raises(TypeError, match="by name"):
        scale(np.zeros(2), threads=1)
    with pytest.raises(FileNotFoundError, match=r"absent\.hlsl"):
        drx.Kernel("absent.hlsl")
    load = kernel(
        "Texture2D<float> In; RWStructuredBuffer<float> Out;", "Out[0] = In[uint2(0, 0)];"
    )
    with pytest.raises(drx.DTypeError, match="In takes a Texture"):
        load(In=drx.zeros((1, 1)), Out=drx.zeros(1), threads=1)
