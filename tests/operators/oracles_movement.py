"""The operators whose fields alone say where each element goes. Bits must be kept exactly."""

import math
from functools import partial

import numpy as np
from directrix.ml import Tensor
from harness import BITS, Case, Out, cases, example, fixed, limits, oracle, refusal

PADDINGS = "PADDING", "PADDING1"
TO_SPACE = "DEPTH_TO_SPACE", "DEPTH_TO_SPACE1"
TO_DEPTH = "SPACE_TO_DEPTH", "SPACE_TO_DEPTH1"
SQUARE = np.arange(1, 17, dtype=np.float32).reshape(1, 1, 4, 4)
MATRIX = Tensor("float32", (4, 6))


def tuning(draw):
    return f"move.turns={draw.choice([1, 4])}"


def anything(draw, shape=None):
    return draw.values(draw.dtype(), shape or draw.shape(elements=600), special=True)


@oracle("SLICE", tolerance=BITS)
def first_slice(f):
    each = zip(f.Offsets, f.Sizes, f.Strides, strict=True)
    return f.InputTensor[np.ix_(*(start + np.arange(size) * step for start, size, step in each))]


def window(array, f, shape=None):
    each = zip(f.InputWindowOffsets, f.InputWindowSizes, strict=True)
    part = array[tuple(slice(start, start + size) for start, size in each)]
    part = part[tuple(slice(None, None, step) for step in f.InputWindowStrides)]
    return part[tuple(map(slice, shape or part.shape))]


@oracle("SLICE1", tolerance=BITS)
def second_slice(f):
    return window(f.InputTensor, f, f.OutputTensor and f.OutputTensor.shape)


@oracle("SLICE_GRAD", tolerance=BITS)
def slice_gradient(f):
    whole = np.zeros(f.OutputGradientTensor.shape, f.InputGradientTensor.dtype)
    window(whole, f, f.InputGradientTensor.shape)[...] = f.InputGradientTensor
    return whole


@cases("SLICE", "SLICE1", "SLICE_GRAD")
def slices(draw):
    shape = draw.shape(elements=20000)
    offsets = [draw.integer(0, (size - 1) // 3) for size in shape]
    rooms = np.subtract(shape, offsets).tolist()
    extents = [draw.integer((room + 1) // 2, room) for room in rooms]
    steps = [draw.choice([1, 1, 2, 3, -1, -2]) for _ in shape]
    sizes = [math.ceil(extent / abs(step)) for extent, step in zip(extents, steps, strict=True)]
    sizes = tuple(max(1, size - draw.chance(0.2)) for size in sizes)
    if draw.name == "SLICE":
        steps = [max(step, 0) for step in steps]
        return Case(InputTensor=anything(draw, shape), Offsets=offsets, Sizes=sizes, Strides=steps)
    if draw.name == "SLICE1":
        tensors = {"InputTensor": anything(draw, shape), "OutputTensor": Out(shape=sizes)}
    else:
        gradient = anything(draw, sizes)
        tensors = {"InputGradientTensor": gradient, "OutputGradientTensor": Out(shape=shape)}
    return Case(
        InputWindowOffsets=offsets,
        InputWindowSizes=extents,
        InputWindowStrides=steps,
        tune=tuning(draw),
        **tensors,
    )


@oracle("JOIN", tolerance=BITS)
def join(f):
    return np.concatenate(f.InputTensors, f.Axis)


@oracle("SPLIT", tolerance=BITS)
def split(f):
    ends = np.cumsum([out.shape[f.Axis] for out in f.OutputTensors])
    return np.split(f.InputTensor, ends[:-1], f.Axis)


@cases("JOIN", "SPLIT")
def parts(draw):
    shape = draw.shape(elements=400)
    axis = draw.integer(0, len(shape) - 1)
    sizes = [draw.choice([1, 2, 3, 4, 16]) for _ in range(draw.integer(1, 4))]
    *shapes, whole = [(*shape[:axis], size, *shape[axis + 1 :]) for size in [*sizes, sum(sizes)]]
    if draw.name == "JOIN":
        inputs = [anything(draw, each) for each in shapes]
        return Case(InputTensors=inputs, Axis=axis, shuffle=draw.chance())
    outputs = [Out(shape=each) for each in shapes]
    x = anything(draw, whole)
    return Case(InputTensor=x, OutputTensors=outputs, Axis=axis, shuffle=draw.chance())


def aligned_join(draw):
    """Units of 16, 8, 4 and 1 bytes, the last two by their place alone."""
    inputs = [draw.values("uint8", (37, size), broadcast=0) for size in (32, 8, 4, 16, 1, 16, 3)]
    return Case(InputTensors=inputs, Axis=1, plan="move_vectors", tune="move.turns=2")


@oracle(*PADDINGS, tolerance=BITS)
def padding(f):
    x, widths = f.InputTensor, list(zip(f.StartPadding, f.EndPadding, strict=True))
    if f.PaddingMode != "constant":
        return np.pad(x, widths, f.PaddingMode.replace("reflection", "reflect"))
    value = f.PaddingValue
    if f.name == "PADDING":
        value = float(np.float32(value))
        if x.dtype.kind != "f":
            least, most = limits(x.dtype.name)
            value = 0 if math.isnan(value) else int(min(max(value, least), most))
    return np.pad(x, widths, constant_values=np.array(value, x.dtype))


@cases(*PADDINGS, quick=5, full=55)
def borders(draw):
    x = anything(draw, draw.shape(elements=100))
    padded = {draw.integer(0, x.ndim - 1) for _ in range(3)}
    start, end = ([draw.integer(0, 9) * (d in padded) for d in range(x.ndim)] for _ in range(2))
    if draw.name == "PADDING":
        value = draw.choice([1.7, -2.6, 3e-6, 300, 1e30, -1e30, math.nan, -math.inf])
    else:
        value = draw.values(x.dtype.name, (1,)).item()
    modes = list(draw.field("PaddingMode").enumeration)
    return Case(
        InputTensor=x,
        PaddingMode=modes[draw.number % len(modes)],
        PaddingValue=value,
        StartPadding=start,
        EndPadding=end,
    )


def padded_rows(dtype, value, draw):
    return Case(
        InputTensor=draw.values(dtype, (3, 16), broadcast=0),
        PaddingMode="constant",
        PaddingValue=value,
        StartPadding=(2, 0),
        EndPadding=(1, 0),
        plan="move_vectors",
    )


@oracle("TILE", tolerance=BITS)
def tile(f):
    return np.tile(f.InputTensor, f.Repeats)


@cases("TILE")
def repeats(draw):
    x = anything(draw, draw.shape(elements=200))
    return Case(InputTensor=x, Repeats=draw.shape(x.ndim, 60), tune=tuning(draw))


@oracle(*TO_SPACE, tolerance=BITS)
def depth_to_space(f):
    (n, _, h, w), b = f.InputTensor.shape, f.BlockSize
    if f.Order == "column_row_depth":
        y = f.InputTensor.reshape(n, -1, b, b, h, w).transpose(0, 1, 4, 2, 5, 3)
    else:
        y = f.InputTensor.reshape(n, b, b, -1, h, w).transpose(0, 3, 4, 1, 5, 2)
    return y.reshape(n, -1, h * b, w * b)


@oracle(*TO_DEPTH, tolerance=BITS)
def space_to_depth(f):
    (n, c, h, w), b = f.InputTensor.shape, f.BlockSize
    order = (0, 1, 3, 5, 2, 4) if f.Order == "column_row_depth" else (0, 3, 5, 1, 2, 4)
    y = f.InputTensor.reshape(n, c, h // b, b, w // b, b).transpose(order)
    return y.reshape(n, -1, h // b, w // b)


@cases(*TO_SPACE, *TO_DEPTH, quick=1, full=12)
def blocks(draw):
    (n, c, h, w), b = draw.shape(elements=200), draw.choice([1, 2, 2, 3])
    shape = (n, c * b * b, h, w) if draw.name in TO_SPACE else (n, c, h * b, w * b)
    order = draw.enum("Order") if draw.has("Order") else None
    return Case(InputTensor=anything(draw, shape), BlockSize=b, Order=order)


fixed("JOIN", "units", aligned_join)
for dtype, value in [("float16", 0.3), ("float16", 3e-6), ("float64", 0.3), ("int8", -2.5)]:
    fixed("PADDING", f"{dtype} {value}", partial(padded_rows, dtype, value))

example(
    "SLICE",
    [5, 8, 13, 16],
    InputTensor=SQUARE,
    Offsets=(0, 0, 1, 0),
    Sizes=(1, 1, 2, 2),
    Strides=(1, 1, 2, 3),
)
example(
    "SLICE1",
    [14, 16, 6, 8],
    InputTensor=SQUARE,
    InputWindowOffsets=(0, 0, 0, 1),
    InputWindowSizes=(1, 1, 4, 3),
    InputWindowStrides=(1, 1, -2, 2),
)
# The first column of the page's input, and what comes of it.
DEEP = (np.arange(8)[:, None] * 9 + [0, 3]).astype(np.uint32).reshape(1, 8, 2, 1)
for order, result in {
    "depth_column_row": [0, 18, 36, 54, 3, 21, 39, 57, 9, 27, 45, 63, 12, 30, 48, 66],
    "column_row_depth": [0, 9, 18, 27, 3, 12, 21, 30, 36, 45, 54, 63, 39, 48, 57, 66],
}.items():
    example("DEPTH_TO_SPACE1", result, key=order, InputTensor=DEEP, BlockSize=2, Order=order)
    wide = np.uint32(result).reshape(1, 2, 4, 2)
    example("SPACE_TO_DEPTH1", DEEP, key=order, InputTensor=wide, BlockSize=2, Order=order)
# The first row of the page's input, and what comes of it.
for mode, result in {
    "reflection": [3, 2, 1, 2, 3, 4, 3, 2, 1, 2],
    "symmetric": [2, 1, 1, 2, 3, 4, 4, 3, 2, 1],
}.items():
    border = {"PaddingMode": mode, "StartPadding": (2,), "EndPadding": (4,)}
    example("PADDING1", result, key=mode, InputTensor=SQUARE[0, 0, 0], **border)

refusal("SLICE", "end at 7 in dimension 1", InputTensor=MATRIX, Sizes=(4, 3), Strides=(1, 3))
refusal("SLICE", "DimensionCount is 1; it must be 2", InputTensor=MATRIX, Sizes=(4,))
refusal(
    "SLICE1",
    "InputWindowStrides[1] is 0",
    InputTensor=MATRIX,
    InputWindowSizes=(4, 6),
    InputWindowStrides=(1, 0),
)
refusal(
    "SLICE_GRAD",
    "InputGradientTensor: Sizes[1] is 6; the window reaches only 5",
    InputGradientTensor=MATRIX,
    OutputGradientTensor=MATRIX,
    InputWindowSizes=(4, 5),
)
refusal(
    "JOIN",
    "InputTensors[1]: Sizes[1] is 5; it must be 6",
    InputTensors=[MATRIX, Tensor("float32", (4, 5))],
    Axis=0,
)
refusal("SPLIT", "add up to 8", InputTensor=MATRIX, OutputTensors=[MATRIX, MATRIX], Axis=0)
refusal("PADDING", "Sizes[0] is 4294967299", InputTensor=MATRIX, StartPadding=(2**32 - 1, 0))
refusal("TILE", "Repeats[0] is 0", InputTensor=MATRIX, Repeats=(0, 1))
refusal(
    "DEPTH_TO_SPACE",
    "Sizes[1] is 6; it must be a multiple of BlockSize squared, 4",
    InputTensor=Tensor("float32", (1, 6, 2, 2)),
    BlockSize=2,
)
