"""Gathers, scatters and the other operators that take indices. Bits must be kept exactly."""

import math

import numpy as np
from directrix.ml import Tensor
from harness import BITS, Case, Out, cases, example, fixed, oracle, refusal

MATRIX = Tensor("float32", (4, 6))


def from_start(indices, sizes):
    """Python's integers, which cannot overflow, with the negative ones counted from the end."""
    indices = indices.astype(object)
    return np.where(indices < 0, indices + np.array(sizes, object), indices)


def clamped(indices, sizes):
    return np.clip(from_start(indices, sizes), 0, np.array(sizes, object) - 1).astype(np.int64)


def last(array, rank):
    return array.reshape(array.shape[array.ndim - rank :])


def with_rank(array, rank):
    shape = [1] * rank + list(array.shape)
    while len(shape) > rank:
        shape.remove(1)
    return array.reshape(shape)


def ones_before(shape, rank):
    return (1,) * (rank - len(shape)) + tuple(shape)


def as_indices(draw, places, sizes):
    """Some count from the end, and some are far out of range."""
    dtype = draw.dtype("IndicesTensor")
    if dtype.startswith("int"):
        places = places - np.array(sizes) * (draw.rng.random(places.shape) < 0.4)
    wild = draw.values(dtype, places.shape, 1 << 20, special=0, broadcast=0)
    wild = np.where(draw.rng.random(places.shape) < 0.5, wild, ~wild)
    return np.where(draw.rng.random(places.shape) < 0.1, wild, places.astype(dtype))


def data(draw, shape):
    return draw.values(draw.dtype(), shape, special=True)


@oracle("GATHER", tolerance=BITS)
def gather(f):
    x, indices = f.InputTensor, clamped(f.IndicesTensor, f.InputTensor.shape[f.Axis])
    return with_rank(np.take(x, last(indices, f.IndexDimensions), f.Axis), x.ndim)


@cases("GATHER", quick=3, full=44)
def slices(draw):
    shape = draw.shape(draw.integer(1, 6), 600)
    listed = draw.shape(draw.integer(1, 3), 40)[draw.chance(0.2) :]
    rank = len(shape) + max(len(listed) - 1, 0)
    axis = draw.integer(rank - len(shape), rank - 1)
    x = data(draw, ones_before(shape, rank))
    places = draw.rng.integers(0, x.shape[axis], ones_before(listed, rank))
    return Case(
        InputTensor=x,
        IndicesTensor=as_indices(draw, places, x.shape[axis]),
        Axis=axis,
        IndexDimensions=len(listed),
        shuffle=draw.chance(),
        tune=f"move.turns={draw.choice([1, 8])}",
    )


def embedding(draw):
    return Case(
        InputTensor=draw.values("float16", (50, 72), broadcast=0),
        IndicesTensor=draw.rng.integers(-50, 50, (1, 99)),
        Axis=0,
        IndexDimensions=1,
        plan="move_vectors",
        tune="move.turns=2",
    )


@oracle("GATHER_ELEMENTS", tolerance=BITS)
def gather_elements(f):
    indices = clamped(f.IndicesTensor, f.InputTensor.shape[f.Axis])
    return np.take_along_axis(f.InputTensor, indices, f.Axis)


@oracle("SCATTER_ELEMENTS", tolerance=BITS)
def scatter_elements(f):
    y = f.InputTensor.copy()
    for place, index in np.ndenumerate(from_start(f.IndicesTensor, y.shape[f.Axis])):
        if 0 <= index < y.shape[f.Axis]:
            y[(*place[: f.Axis], index, *place[f.Axis + 1 :])] = f.UpdatesTensor[place]
    return y


@cases("GATHER_ELEMENTS", "SCATTER_ELEMENTS")
def elements(draw):
    x = data(draw, draw.shape())
    axis = draw.integer(0, x.ndim - 1)
    size = x.shape[axis]
    places = draw.rng.random(x.shape).argsort(axis)
    if draw.name == "GATHER_ELEMENTS":
        places = places.take(draw.rng.integers(0, size, draw.integer(1, 5)), axis)
        return Case(InputTensor=x, IndicesTensor=as_indices(draw, places, size), Axis=axis)
    places = places[tuple(slice(draw.integer((n + 1) // 2, n)) for n in x.shape)]
    return Case(
        InputTensor=x,
        IndicesTensor=as_indices(draw, places, size),
        UpdatesTensor=data(draw, places.shape),
        Axis=axis,
    )


@oracle("GATHER_ND", "GATHER_ND1", tolerance=BITS)
def gather_tuples(f):
    x = last(f.InputTensor, f.InputDimensionCount)
    tuples, batches = last(f.IndicesTensor, f.IndicesDimensionCount), f.BatchDimensionCount or 0
    tuples = clamped(tuples, x.shape[batches : batches + tuples.shape[-1]])
    blocks = [x[at[:batches]][tuple(tuples[at])] for at in np.ndindex(tuples.shape[:-1])]
    y = np.array(blocks).reshape(tuples.shape[:-1] + blocks[0].shape)
    return with_rank(y, f.InputTensor.ndim)


@oracle("SCATTER_ND", tolerance=BITS)
def scatter_tuples(f):
    y, length = last(f.InputTensor, f.InputDimensionCount).copy(), f.IndicesTensor.shape[-1]
    tuples = from_start(f.IndicesTensor.reshape(-1, length), y.shape[:length])
    for place, block in zip(tuples, f.UpdatesTensor.reshape(-1, *y.shape[length:]), strict=True):
        if all(0 <= index < size for index, size in zip(place, y.shape, strict=False)):
            y[tuple(place)] = block
    return y.reshape(f.InputTensor.shape)


@cases("GATHER_ND", "GATHER_ND1", "SCATTER_ND")
def tuples(draw):
    scatters, batched = draw.name == "SCATTER_ND", draw.name == "GATHER_ND1"
    batch = draw.shape(2, 6)[draw.integer(0, 2) :] if batched else ()
    named, block = draw.shape(draw.integer(1, 3), 60), draw.shape(2, 32)[draw.integer(0, 2) :]
    listed = draw.shape(2, math.prod(named) if scatters else 40)[draw.choice([0, 0, 1, 2]) :]
    own, indexed = batch + named + block, (*batch, *listed, len(named))
    rank = draw.integer(max(len(own), len(indexed), len(batch + listed + block)), 8)
    numbers = draw.rng.choice(math.prod(named), batch + listed, replace=not scatters)
    places = np.stack(np.unravel_index(numbers, named), -1).reshape(ones_before(indexed, rank))
    return Case(
        InputTensor=data(draw, ones_before(own, rank)),
        IndicesTensor=as_indices(draw, places, named),
        UpdatesTensor=data(draw, ones_before(listed + block, rank)) if scatters else None,
        InputDimensionCount=len(own),
        IndicesDimensionCount=len(indexed),
        BatchDimensionCount=len(batch) if batched else None,
        shuffle=draw.chance(),
    )


@oracle("REVERSE_SUBSEQUENCES", tolerance=BITS)
def reverse(f):
    rows = np.moveaxis(f.InputTensor, f.Axis, -1).copy()
    for place, length in np.ndenumerate(f.SequenceLengthsTensor.squeeze(f.Axis)):
        rows[place][: int(length)] = rows[place][: int(length)][::-1].copy()
    return np.moveaxis(rows, -1, f.Axis)


@cases("REVERSE_SUBSEQUENCES")
def subsequences(draw):
    x = data(draw, draw.shape())
    axis = draw.integer(0, x.ndim - 1)
    shape, dtype = (*x.shape[:axis], 1, *x.shape[axis + 1 :]), draw.dtype("SequenceLengthsTensor")
    lengths = draw.values(dtype, shape, 0, x.shape[axis] + 1, special=True, broadcast=0.4)
    return Case(InputTensor=x, SequenceLengthsTensor=lengths, Axis=axis, shuffle=draw.chance())


@oracle("MAX_UNPOOLING", tolerance=BITS)
def unpool(f):
    y = np.zeros(f.OutputTensor.shape, f.InputTensor.dtype)
    inside = f.IndicesTensor < y.size
    y.reshape(-1)[f.IndicesTensor[inside]] = f.InputTensor[inside]
    return y


@cases("MAX_UNPOOLING")
def unpooling(draw):
    x = data(draw, draw.shape(elements=500))
    shape = x.shape[:2] + tuple(size * 2 + draw.chance() for size in x.shape[2:])
    places = draw.rng.choice(math.prod(shape), x.shape, replace=False)
    indices = as_indices(draw, places, math.prod(shape))
    return Case(InputTensor=x, IndicesTensor=indices, OutputTensor=Out(shape=shape))


def counting(first, *shape):
    return np.arange(first, first + math.prod(shape), dtype=np.float32).reshape(shape)


fixed("GATHER", "embedding", embedding)
example(
    "GATHER",
    [2, 1, 4, 3, 6, 5],
    InputTensor=counting(1, 3, 2),
    IndicesTensor=np.uint32([[1, 0]]),
    Axis=1,
    IndexDimensions=2,
)
example(
    "GATHER_ELEMENTS",
    [4, 8, 3, 7, 2, 3],
    InputTensor=counting(1, 3, 3),
    IndicesTensor=np.uint32([[1, 2, 0], [2, 0, 0]]),
    Axis=0,
)
example(
    "GATHER_ND1",
    [0, 3, 7, 4, 9, 10],
    InputTensor=counting(0, 1, 3, 2, 2),
    IndicesTensor=np.uint32([0, 0, 1, 1, 1, 1, 0, 0, 0, 1, 1, 0]).reshape(1, 3, 2, 2),
    InputDimensionCount=3,
    IndicesDimensionCount=3,
    BatchDimensionCount=1,
)
example(
    "SCATTER_ND",
    [1, 11, 3, 10, 9, 6, 7, 12],
    InputTensor=counting(1, 1, 8),
    IndicesTensor=np.uint32([[4], [3], [1], [7]]),
    UpdatesTensor=counting(9, 1, 4),
    InputDimensionCount=1,
    IndicesDimensionCount=2,
)
example(
    "REVERSE_SUBSEQUENCES",
    [5, 10, 3, 4, 1, 6, 7, 8, 9, 2, 11, 12],
    InputTensor=counting(1, 1, 1, 3, 4),
    SequenceLengthsTensor=np.uint32([[[[2, 3, 1, 0]]]]),
    Axis=2,
)

PAIR = {"InputTensor": MATRIX, "IndicesTensor": Tensor("int32", (2, 3))}
refusal("GATHER", "Sizes[0] is 2; it must be 1", **PAIR, Axis=0, IndexDimensions=1)
refusal("GATHER", "the indices select 3 dimensions", **PAIR, Axis=0, IndexDimensions=2)
refusal("GATHER_ELEMENTS", "IndicesTensor: Sizes[1] is 3; it must be 6", **PAIR, Axis=0)
refusal(
    "GATHER_ND",
    "Sizes[1] is 3; it must be at most 2",
    **PAIR,
    InputDimensionCount=2,
    IndicesDimensionCount=2,
)
refusal("SCATTER_ELEMENTS", "UpdatesTensor: Sizes[0] is 4", **PAIR, UpdatesTensor=MATRIX, Axis=0)
refusal(
    "REVERSE_SUBSEQUENCES",
    "SequenceLengthsTensor: Sizes[0] is 4; it must be 1",
    InputTensor=MATRIX,
    SequenceLengthsTensor=Tensor("uint32", (4, 6)),
    Axis=0,
)
