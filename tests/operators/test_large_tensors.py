"""Operators on tensors of --large elements, against PyTorch. Without that option none is run.

PyTorch gets a slice at a time, so its own limits play no part. The values are small integers, which
makes sums exact in float32; what is not exact may miss by float16's rounding, twice over.
"""

import functools
import json
import math
import os
import subprocess
from pathlib import Path

import directrix
import numpy as np
import pytest
from directrix import ml
from oracles_generator import philox

torch = pytest.importorskip("torch")
F = torch.nn.functional
DRX = os.environ.get("DRX_BIN", Path(__file__).parents[2] / "build/bin/drx")
SLICE = 1 << 26
ROUNDED = {"rtol": 2**-10, "atol": 1e-4}


class Large:
    """One run of random float16 values on both sides, of which every case takes views."""

    def __init__(self, elements):
        self.elements = elements
        self.place = "cuda" if torch.cuda.is_available() else "cpu"
        self.slice = min(SLICE, elements // 3)
        self.host = torch.empty(8 * self.slice, dtype=torch.uint8, pin_memory=self.place == "cuda")
        self.theirs = torch.empty(elements, dtype=torch.float16, device=self.place)
        for part in self.theirs.split(self.slice):
            part.copy_(self.integers(part.shape, 9))
        self.ours = self.upload(self.theirs)

    def integers(self, shape, most, dtype=torch.float16):
        return torch.randint(-most, most + 1, shape, device=self.place).to(dtype)

    def upload(self, tensor):
        made = directrix.empty(tuple(tensor.shape), str(tensor.dtype).removeprefix("torch."))
        for i, part in enumerate(tensor.reshape(-1).split(self.slice)):
            staged = self.host.view(part.dtype)[: len(part)].copy_(part)
            made.reshape(-1)[i * self.slice : i * self.slice + len(part)] = staged.numpy()
        return made

    def small(self, *shape, most=2):
        theirs = self.integers(shape, most)
        return self.upload(theirs), theirs.float()

    def view(self, *shape, share=1):
        """A size of -1 takes as many as fit in 1 / `share` of the elements."""
        many = self.elements // share // -math.prod(shape)
        shape = [many if size < 0 else size for size in shape]
        count = math.prod(shape)
        return self.ours[:count].reshape(shape), self.theirs[:count].view(shape)

    def slices(self, tensor, share=1):
        rows = max(1, self.slice // share // math.prod(tensor.shape[1:]))
        return (part.float() for part in tensor.split(rows))

    def check(self, found, parts, rtol=0, atol=0):
        """`parts` are the expected elements, in order."""
        dtype, done = getattr(torch, found.dtype.name), 0
        for whole in parts:
            for part in whole.reshape(-1).split(self.slice):
                size, start = len(part) * dtype.itemsize, done * dtype.itemsize
                memory = directrix.ffi.from_buffer(self.host.numpy())
                assert not directrix.lib.drx_buffer_read(found._handle, start, memory, size)
                got = self.host[:size].to(self.place).view(dtype).double()
                wanted = part.to(dtype) if dtype.is_floating_point else part
                wrong = ~torch.isclose(got, wanted.double(), rtol=rtol, atol=atol)
                if wrong.any():
                    at = int(wrong.nonzero()[0])
                    pytest.fail(f"element {done + at} is {got[at]}, not {wanted[at]}")
                done += len(part)
        assert done == found.size

    def rows(self, shape, ours, theirs, share=1, **tolerance):
        """Checks an operator that treats each index of the first axis alone."""
        x, tensor = self.view(-1, *shape, share=share)
        self.check(ours(x), map(theirs, self.slices(tensor, share)), **tolerance)


@pytest.fixture(scope="module")
def large(pytestconfig):
    torch.manual_seed(pytestconfig.option.seed)
    return Large(pytestconfig.option.large)


def transposed(x, *order):
    steps = [math.prod(x.shape[axis + 1 :]) for axis in order]
    shape = tuple(x.shape[axis] for axis in order)
    return ml.Strided(x, ml.Tensor(x.dtype.name, shape, tuple(steps)))


def bilinear(t):
    return F.interpolate(t, scale_factor=2, mode="bilinear")


call = functools.partial
WINDOW = {"window_size": (3, 3), "start_padding": 1, "end_padding": 1}
IMAGE = (8, 31, 64)
# The shape after the first axis, our call, PyTorch's, and options.
BY_ROWS = {
    "add": ((), lambda x: ml.element_wise_add(x, x), lambda t: t + t),
    "widen": ((), call(ml.cast, dtype="float32"), lambda t: t),
    "widest": ((), call(ml.cast, dtype="int64"), lambda t: t),
    "narrow": ((), call(ml.cast, dtype="int8"), lambda t: t),
    "transpose": (
        (67, 129),
        lambda x: ml.element_wise_identity(transposed(x, 0, 2, 1)),
        lambda t: t.mT,
    ),
    "sum_short_rows": ((3,), call(ml.reduce, function="sum", axes=[1]), lambda t: t.sum(1)),
    "sum_long_rows": ((4099,), call(ml.reduce, function="sum", axes=[1]), lambda t: t.sum(1)),
    "sum_columns": ((33, 64), call(ml.reduce, function="sum", axes=[1]), lambda t: t.sum(1)),
    "argmax": ((7,), call(ml.argmax, axes=[1], dtype="int32"), lambda t: t.argmax(1)),
    "softmax": ((1000,), call(ml.activation_softmax1, axes=[1]), lambda t: t.softmax(1), ROUNDED),
    "softmax_columns": (
        (19, 40),
        call(ml.activation_softmax1, axes=[1]),
        lambda t: t.softmax(1),
        ROUNDED,
    ),
    "layer_norm": (
        (768,),
        call(ml.mean_variance_normalization2, axes=[1], epsilon=1e-5),
        lambda t: F.layer_norm(t, [768]),
        ROUNDED,
    ),
    "local_response": (
        IMAGE,
        call(
            ml.local_response_normalization,
            cross_channel=True,
            local_size=3,
            alpha=0.1,
            beta=0.5,
            bias=1,
        ),
        lambda t: F.local_response_norm(t, 3, 0.1, 0.5, 1),
        ROUNDED,
    ),
    "scan_rows": ((777,), call(ml.cumulative_summation, axis=1), lambda t: t.cumsum(1)),
    "scan_columns": ((21, 50), call(ml.cumulative_summation, axis=1), lambda t: t.cumsum(1)),
    "top_k": (
        (500,),
        lambda x: ml.top_k1(x, axis=1, k=5, axis_direction="decreasing")[0],
        lambda t: t.topk(5)[0],
    ),
    "join": (
        (37,),
        lambda x: ml.join([x, x], axis=1),
        lambda t: torch.cat([t, t], 1),
        {"share": 2},
    ),
    "reverse": (
        (130,),
        lambda x: ml.slice1(x, input_window_sizes=x.shape, input_window_strides=(1, -1)),
        lambda t: t.flip(1),
    ),
    "pad": (
        (30,),
        call(ml.padding, padding_mode="reflection", start_padding=(0, 20), end_padding=(0, 10)),
        lambda t: F.pad(t, (20, 10), "reflect"),
        {"share": 2},
    ),
    "tile": ((5,), call(ml.tile, repeats=(1, 3)), lambda t: t.repeat(1, 3), {"share": 3}),
    "depth_to_space": (
        IMAGE,
        call(ml.depth_to_space1, block_size=2, order="column_row_depth"),
        lambda t: F.pixel_shuffle(t, 2),
    ),
    "max_pool": (IMAGE, call(ml.max_pooling2, **WINDOW), lambda t: F.max_pool2d(t, 3, 1, 1)),
    "average_pool": (
        IMAGE,
        call(ml.average_pooling, strides=2, include_padding=True, **WINDOW),
        lambda t: F.avg_pool2d(t, 3, 2, 1),
        ROUNDED,
    ),
    "upsample": (
        IMAGE,
        call(ml.upsample_2d, scale_size=(2, 2), interpolation_mode="linear"),
        bilinear,
        {"share": 4},
    ),
    "unfold": (IMAGE, call(ml.unfold, window_sizes=(2, 2)), lambda t: F.unfold(t, 2), {"share": 4}),
}


@pytest.mark.parametrize("name", BY_ROWS)
def test_by_rows(large, name):
    shape, ours, theirs, *options = BY_ROWS[name]
    large.rows(shape, ours, theirs, **dict(*options))


def test_new_arrays_are_zeros_and_copies_are_whole(large):
    x, tensor = large.view(-1)
    large.check(x.copy(), large.slices(tensor))
    large.check(directrix.zeros(x.shape, x.dtype), map(torch.zeros_like, large.slices(tensor)))


def test_sequence(large):
    found = ml.fill_value_sequence(
        value_start=0, value_delta=1, shape=(large.elements,), dtype="uint32"
    )
    starts = range(0, large.elements, large.slice)
    ends = (min(start + large.slice, large.elements) for start in starts)
    large.check(found, map(call(torch.arange, device=large.place), starts, ends))


def test_random_bits(large):
    state = np.uint32([2**32 - 7, 0, 0, 0, 12, 34])
    found = ml.random_generator(state, shape=(large.elements,))
    for block in np.linspace(0, large.elements // 4 - 1, 50, dtype=int).tolist():
        wanted = philox(2**32 - 7 + block, [12, 34])
        assert tuple(found[4 * block : 4 * block + 4].numpy().tolist()) == wanted


def test_nonzero(large):
    x, tensor = large.view(-1)
    count, found = ml.nonzero_coordinates(x)
    parts = (p.nonzero() + i * large.slice for i, p in enumerate(tensor.split(large.slice)))
    large.check(found[: count.numpy().item()], parts)


def test_four_bits(large):
    tensor = large.view(-1, 32, share=2)[1]
    packed = torch.cat([(part * 14 + 127).to(torch.uint8) for part in large.slices(tensor)])
    scale, theirs = large.small(len(packed), 1)
    x = ml.Strided(large.upload(packed), ml.Tensor("uint4", (len(packed), 64)))
    found = ml.dequantize(x, [scale], quantization_type="scale")
    rows = large.slice // 64
    pairs = (torch.stack([p & 15, p >> 4], 2).flatten(1) for p in packed.split(rows))
    large.check(found, map(torch.mul, pairs, theirs.split(rows)))


def test_a_job_reads_and_writes_files(large, tmp_path):
    tensor = large.view(-1)[1]
    np.save(tmp_path / "x.npy", tensor.cpu().numpy())
    desc = {"DataType": "FLOAT16", "Sizes": [len(tensor)]}
    both = ("InputTensor", "OutputTensor")
    job = {
        "resources": {"x": {"initialValues": {"sourcePath": "x.npy"}}},
        "dispatchables": {"abs": {"type": "ELEMENT_WISE_ABS", "desc": dict.fromkeys(both, desc)}},
        "commands": [
            {"type": "dispatch", "dispatchable": "abs", "bindings": dict.fromkeys(both, "x")},
            {"type": "writeFile", "resource": "x", "targetPath": "x.npy"},
        ],
    }
    (tmp_path / "job.json").write_text(json.dumps(job))
    subprocess.run([DRX, "run", "job.json"], cwd=tmp_path, check=True)
    found = torch.from_numpy(np.load(tmp_path / "x.npy", "c")).split(large.slice)
    for got, part in zip(found, tensor.split(large.slice), strict=True):
        assert torch.equal(got.to(large.place), part.abs())
    (tmp_path / "x.npy").unlink()


def test_whole_transpose(large):
    x, tensor = large.view(-1, 1031)
    large.check(ml.element_wise_identity(transposed(x, 1, 0)), large.slices(tensor.T))


def test_whole_reversal(large):
    x, tensor = large.view(-1)
    found = ml.slice1(x, input_window_sizes=x.shape, input_window_strides=(-1,))
    large.check(found, (part.flip(0) for part in reversed(tensor.split(large.slice))))


def test_whole_join_and_broadcast(large):
    x, tensor = large.view(-1, 24, share=2)
    bias, theirs = large.small(1, 24)
    found = ml.element_wise_add(ml.join([x, x], axis=0), bias)
    large.check(found, (part + theirs for _ in range(2) for part in large.slices(tensor)))


@pytest.mark.parametrize("width", [1, 3, 1000])
def test_sum_and_scan_down_the_long_axis(large, width):
    x, tensor = large.view(-1, width)
    integers = ml.cast(x, dtype="int32")
    total = sum(part.long().sum(0) for part in large.slices(tensor))
    large.check(ml.reduce(integers, function="sum", axes=[0]), [total])

    def sums(carried=0):
        for part in large.slices(tensor):
            found = part.long().T.contiguous().cumsum(1).T + carried
            carried = found[-1]
            yield found

    large.check(ml.cumulative_summation(integers, axis=0, out=integers), sums())


def test_the_greatest_is_found_near_the_end(large):
    x = large.view(-1)[0].copy()
    x[len(x) - 5] = 100
    assert ml.argmax(x, axes=[0], dtype="int64").numpy().tolist() == [len(x) - 5]
    values, places = ml.top_k1(x, axis=0, k=1, axis_direction="decreasing", dtype="uint32")
    assert (values.numpy().tolist(), places.numpy().tolist()) == ([100], [len(x) - 5])


@pytest.mark.parametrize("width", [1, 72])
def test_gather(large, width):
    x, tensor = large.view(-1, width)
    places = torch.randint(len(x), (1, 5000), device=large.place)
    places[0, :2] = torch.tensor([len(x) - 1, -1])
    found = ml.gather(x, large.upload(places), axis=0, index_dimensions=1)
    large.check(found, [tensor[places[0]]])


def test_gather_into_a_large_output(large):
    table, theirs = large.small(50, 96, most=1000)
    places = torch.randint(50, (1, large.elements // 96), device=large.place, dtype=torch.int32)
    found = ml.gather(table, large.upload(places), axis=0, index_dimensions=1)
    large.check(found, (theirs[part] for part in places[0].split(large.slice // 96)))


def test_scatter(large):
    x, tensor = large.view(-1)
    places = torch.arange(len(x) - 1, 0, -(len(x) // 1000), device=large.place)
    updates, theirs = large.small(len(places), most=1000)
    wanted = tensor.clone()
    wanted[places] = theirs.half()
    found = ml.scatter_elements(x, large.upload(places), updates, axis=0)
    large.check(found, large.slices(wanted))


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(("depth", "width"), [(256, 256), (67, 45), (1024, 1)])
def test_gemm_of_many_rows(large, depth, width, dtype):
    b, theirs = large.small(depth, width)
    b = ml.cast(b, dtype=dtype)
    large.rows((depth,), lambda x: ml.gemm(ml.cast(x, dtype=dtype), b), lambda t: t @ theirs)


@pytest.mark.parametrize("rows", [1, 128])
def test_gemm_of_large_weights(large, rows):
    a, theirs = large.small(rows, 512)
    b, tensor = large.view(-1, 512)
    wanted = torch.cat([(theirs @ part.T).half() for part in large.slices(tensor)], 1)
    large.check(ml.gemm(a, b, trans_b="transpose"), wanted)


def test_batched_gemm(large):
    large.rows((64, 64), lambda x: ml.gemm(x, x), lambda t: t @ t)


@pytest.mark.parametrize("last", [False, True], ids=["channels_first", "channels_last"])
@pytest.mark.parametrize(("side", "groups"), [(3, 1), (1, 1), (3, 32)])
def test_convolution(large, side, groups, last):
    filters, theirs = large.small(32, 32 // groups, side, side)
    pad = side // 2

    def ours(x):
        x = transposed(x, 0, 3, 1, 2) if last else x
        return ml.convolution(x, filters, start_padding=pad, end_padding=pad, group_count=groups)

    def oracle(t):
        t = t.permute(0, 3, 1, 2) if last else t
        return F.conv2d(t, theirs, padding=pad, groups=groups).round()

    large.rows((32, 32, 32), ours, oracle)


def test_attention(large):
    def oracle(t):
        heads = t.unflatten(2, (2, 64)).transpose(1, 2)
        return ((heads @ heads.mT / 512).softmax(3) @ heads).transpose(1, 2)

    def ours(x):
        return ml.multihead_attention(x, x, x, scale=1 / 512, head_count=2)

    # Tensor cores round each weight to float16, and the values reach 9.
    large.rows((128, 128), ours, oracle, rtol=2**-10, atol=9 * 2**-10)
