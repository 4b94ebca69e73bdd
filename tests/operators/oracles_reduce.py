"""Reductions, axis activations, top-k and the coordinates of non-zero elements."""

from functools import partial

import numpy as np
from directrix.ml import Tensor
from harness import BITS, Case, Near, Out, Tolerance, cases, example, fixed, oracle, refusal

SOFTMAXES = [f"ACTIVATION_{k}MAX{v}" for k in ("SOFT", "LOG_SOFT", "HARD") for v in ("", "1")]
WIDE = ("float32", "float16", "int32", "uint32", "int64", "uint64")
# Each reaches another way of sharing a fold out among threads and groups.
PATHS = {
    "short rows": ((301, 12), [1], "", "fold_rows"),
    "held rows": ((5, 1000), [1], "reduce.threads=32", "fold_rows"),
    "long odd rows": ((40, 2051), [1], "reduce.threads=32,reduce.groups=1", "fold_rows"),
    "split odd rows": ((3, 9001), [1], "reduce.threads=32,reduce.batch=2", "fold_merge"),
    "held odd rows": ((6, 333), [1], "", "fold_rows"),
    "split rows": ((2, 20000), [1], "reduce.threads=32,reduce.batch=2", "fold_merge"),
    "columns": ((3, 7, 136), [1], "", "fold_columns"),
    "long columns": ((500, 9), [0], "reduce.groups=1,reduce.waves=0", "fold_columns"),
    "split columns": ((3000, 8), [0], "reduce.threads=32", "fold_merge"),
    "outer and inner": ((30, 5, 64), [0, 2], "reduce.threads=32", "fold_rows"),
}


def random_axes(draw, rank):
    return [int(axis) for axis in draw.rng.permutation(rank)[: draw.integer(1, rank)]]


def as_lines(x, axes):
    """The tensor with its axes, in order, as one last axis."""
    moved = np.moveaxis(x, sorted(axes), range(x.ndim - len(axes), x.ndim))
    return moved.reshape((*moved.shape[: x.ndim - len(axes)], -1))


def position(x, axes, *, least=False, last=False):
    lines = as_lines(x, axes)[..., :: -1 if last else 1]
    found = lines.argmin(-1) if least else lines.argmax(-1)  # NumPy's also take the first NaN
    return np.expand_dims(lines.shape[-1] - 1 - found if last else found, sorted(axes))


def log_sum_exp(x, axes):
    return np.expand_dims(np.logaddexp.reduce(as_lines(x, axes), -1), sorted(axes))


def reduce_floats(function, x, axes):
    def total(terms):
        return terms.sum(tuple(axes), keepdims=True)

    count = as_lines(x, axes).shape[-1]
    if function == "multiply":
        product = x.prod(tuple(axes), keepdims=True)
        return Near(product, np.abs(product) * max(1, count / 32))
    if function == "log_sum":
        logarithm = np.log(total(x))
        return Near(logarithm, np.abs(logarithm) + total(np.abs(x)) / np.abs(total(x)))
    if function == "log_sum_exp":
        result = log_sum_exp(x, axes)
        return Near(result, np.abs(result) + 1)
    if function in ("sum", "average"):
        divisor = count if function == "average" else 1
        return Near(total(x) / divisor, total(np.abs(x)) / divisor)
    return {"l1": total(np.abs(x)), "sum_square": total(x * x), "l2": total(x * x) ** 0.5}[function]


# Floats are added as a tree, so a few roundings of the terms' total size bound the error.
@oracle("REDUCE", "ARGMAX", "ARGMIN", tolerance=Tolerance(relative=2e-6))
def reduce(f):
    x, axes, function = f.InputTensor, tuple(f.Axes), f.Function or f.name.lower()
    if function.startswith("arg"):
        return position(x, axes, least=function == "argmin", last=f.AxisDirection == "decreasing")
    if function in ("min", "max"):
        return Near(getattr(x, function)(axes, keepdims=True), 0)
    if x.dtype.kind == "f":
        return reduce_floats(function, x.astype(np.float64), axes)
    if function == "multiply":
        return x.prod(axes, x.dtype, keepdims=True)
    terms = {"sum": x, "l1": np.abs(x), "sum_square": x * x}[function]
    return terms.sum(axes, x.dtype, keepdims=True)


def with_specials(draw, x):
    """A few, so that most lines have none."""
    x = x.copy()
    for _ in range(draw.integer(0, 3)):
        x.flat[draw.integer(0, x.size - 1)] = draw.choice([0, np.nan, np.inf, -np.inf])
    return x


def ties(draw, dtype, shape):
    return draw.values(dtype, shape, special=draw.choice([0.01, 0.5]))


@cases("REDUCE", quick=12, full=144)
def random_reduction(draw):
    functions = list(draw.field("Function").enumeration)
    function = functions[draw.number % len(functions)]
    shape = draw.shape(elements=draw.choice([300, 30000]))
    output = None
    if function in ("argmax", "argmin", "max", "min"):
        x = ties(draw, draw.dtype("InputTensor"), shape)
        output = Out(draw.choice(WIDE[2:])) if function.startswith("arg") else None
    else:
        dtype = draw.choice(
            WIDE if function in ("l1", "multiply", "sum", "sum_square") else WIDE[:2]
        )
        if not dtype.startswith("float"):
            x = draw.values(dtype, shape, special=True) | int(function == "multiply")
        elif function == "multiply":
            x = draw.values(dtype, shape, 0.999, 1.001)
        else:
            x = with_specials(draw, draw.values(dtype, shape))
    axes = random_axes(draw, len(shape))
    return Case(Function=function, InputTensor=x, Axes=axes, OutputTensor=output)


@cases("ARGMAX", "ARGMIN", full=30)
def random_position(draw):
    shape = draw.shape(elements=draw.choice([300, 30000]))
    return Case(
        InputTensor=ties(draw, draw.dtype(), shape),
        OutputTensor=Out(draw.dtype("OutputTensor")),
        Axes=random_axes(draw, len(shape)),
        AxisDirection=draw.enum("AxisDirection"),
    )


# exp() is off by a rounding of its argument, so the error grows with the distance from the maximum.
@oracle(*SOFTMAXES, tolerance=Tolerance(relative=2e-6, absolute=1e-37))
def softmax(f):
    x = f.InputTensor.astype(np.float64)
    axes = tuple(f.Axes or [x.ndim - 1])
    if "HARD" in f.name:
        numbers = np.arange(as_lines(x, axes).shape[-1])
        numbers = numbers.reshape([size if d in axes else 1 for d, size in enumerate(x.shape)])
        return (numbers == position(x, axes)).astype(np.float64)
    shifted = x - x.max(axes, keepdims=True)
    logarithm = shifted - np.log(np.exp(shifted).sum(axes, keepdims=True))
    size = np.nan_to_num(np.abs(logarithm), posinf=0) + 1
    return (
        Near(logarithm, size)
        if "LOG" in f.name
        else Near(np.exp(logarithm), np.exp(logarithm) * size)
    )


@cases(*SOFTMAXES, quick=1, full=16)
def random_softmax(draw):
    shape = draw.shape(elements=draw.choice([300, 30000]))
    centre, spread = draw.choice([(0, 1), (0, 30), (1000, 10), (-1000, 10)])
    x = with_specials(draw, draw.values(draw.dtype(), shape, centre - spread, centre + spread))
    return Case(InputTensor=x, Axes=random_axes(draw, len(shape)) if draw.has("Axes") else None)


def on_path(path, fields, draw):
    shape, axes, tune, plan = PATHS[path]
    x = draw.values(draw.choice(WIDE[:2]), shape, broadcast=0)
    return Case(InputTensor=x, Axes=axes, tune=tune, plan=plan, **fields)


for number, path in enumerate(PATHS):
    fixed("ACTIVATION_SOFTMAX1", path, partial(on_path, path, {}))
    fixed("REDUCE", path, partial(on_path, path, {"Function": "sum"}), quick=number % 2 == 0)
    fixed("ARGMAX", path, partial(on_path, path, {}), quick=number % 2 == 1)


def many_rows(draw):
    x = draw.values("float16", (16384, 1100), broadcast=0)
    return Case(Function="sum", InputTensor=x, Axes=[1], plan="fold_rows, 2048 groups")


fixed("REDUCE", "many rows", many_rows, quick=False)


@oracle("TOP_K", "TOP_K1", tolerance=BITS)
def top_k(f):
    # Equal values get equal ranks, and NaN the highest.
    x = f.InputTensor
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(ranks if f.AxisDirection == "increasing" else -ranks, f.Axis, kind="stable")
    indices = order.take(range(f.K), f.Axis)
    return {
        "OutputValueTensor": np.take_along_axis(x, indices, f.Axis),
        "OutputIndexTensor": indices,
    }


@cases("TOP_K", "TOP_K1", full=30)
def random_top_k(draw):
    shape = draw.shape(draw.choice([1, 2, draw.rank()]), draw.choice([300, 12000]))
    axis = draw.integer(0, len(shape) - 1)
    return Case(
        InputTensor=ties(draw, draw.dtype(), shape),
        OutputIndexTensor=Out(draw.dtype("OutputIndexTensor")),
        Axis=axis,
        K=draw.integer(1, draw.choice([shape[axis], min(shape[axis], 20)])),
        AxisDirection=draw.enum("AxisDirection") if draw.has("AxisDirection") else None,
    )


def rounds(k, plan, draw):
    x = draw.values("float16", (3, 1500), broadcast=0)
    x[1].sort()
    return Case(InputTensor=x, Axis=1, K=k, tune="top_k.tile=128", plan=plan)


fixed("TOP_K", "tiles", partial(rounds, 13, "top_k_tiles"))
fixed("TOP_K", "merges", partial(rounds, 300, "top_k_merge"))
fixed("TOP_K", "a whole sort", partial(rounds, 1500, "top_k_merge"), quick=False)


@oracle("NONZERO_COORDINATES")
def nonzero(f):
    x = f.InputTensor
    shape = f.OutputCoordinatesTensor.shape if f.OutputCoordinatesTensor else (x.size, x.ndim)
    found = np.argwhere(x)[:, x.ndim - shape[-1] :]
    coordinates = np.ma.masked_all(shape[-2:], np.uint32)
    coordinates[: len(found)] = found
    return {
        "OutputCountTensor": np.full([1] * x.ndim, len(found)),
        "OutputCoordinatesTensor": coordinates.reshape(shape),
    }


@cases("NONZERO_COORDINATES", full=16)
def random_nonzero(draw):
    dtype, shape = draw.dtype(), draw.shape(elements=draw.choice([100, 40000]))
    x = draw.values(dtype, shape, special=True).copy()
    x[draw.rng.random(shape) < draw.choice([0, 0.5, 0.99, 1])] = 0
    least = len(shape) - next((d for d, size in enumerate(shape) if size > 1), len(shape) - 1)
    sizes = (*[1] * draw.integer(0, 6), x.size, draw.integer(least, len(shape)))
    return Case(InputTensor=x, OutputCoordinatesTensor=Out(shape=sizes))


SQUARE = np.array([[1, 2, 3], [3, 0, 4], [2, 4, 2]], np.float32)
example("REDUCE", [6, 6, 9], Function="sum", InputTensor=SQUARE, Axes=[0])
example("REDUCE", [21], key="all", Function="sum", InputTensor=SQUARE, Axes=[0, 1], quick=False)
TIED = np.array([3, 2, 1, 2, 3], np.float32)
example("ARGMAX", [4], InputTensor=TIED, Axes=[0], AxisDirection="decreasing")
CUBE = np.array([[[12, 0], [-101, 11]], [[3, 234], [0, -101]]], np.float32)
example("ACTIVATION_HARDMAX1", [0, 0, 0, 1, 0, 1, 0, 0], InputTensor=CUBE, Axes=[0, 2])
example(
    "TOP_K1",
    {
        "OutputValueTensor": [3, 2, 2, 5, 5, 4, 6, 6, 6],
        "OutputIndexTensor": [3, 1, 2, 2, 3, 1, 0, 1, 2],
    },
    InputTensor=np.array([[[[1, 2, 2, 3], [3, 4, 5, 5], [6, 6, 6, 6]]]], np.float32),
    Axis=3,
    K=3,
)
example("ARGMIN", [0, 1, 2], InputTensor=SQUARE, Axes=[0], quick=False)
example(
    "NONZERO_COORDINATES",
    {
        "OutputCountTensor": [4],
        "OutputCoordinatesTensor": [[0, 0, 0], [0, 0, 3], [0, 1, 1], [0, 1, 3], *[[0, 0, 0]] * 4],
    },
    InputTensor=np.array([[[[1, 0, 0, 2], [-0.0, 3.5, 0, -5.2]]]], np.float32),
    OutputCoordinatesTensor=Out(shape=(1, 1, 8, 3)),
    quick=False,
)

MATRIX = Tensor("float32", (2, 3))
refusal("REDUCE", "Axes has 1 twice", Function="sum", InputTensor=MATRIX, Axes=[1, 1])
refusal("REDUCE", "L2 needs floats", Function="l2", InputTensor=Tensor("int32", (2,)), Axes=[0])
refusal("ARGMIN", "Axes is 2", InputTensor=MATRIX, Axes=[2])
refusal("ACTIVATION_SOFTMAX1", "Axes is 5", InputTensor=MATRIX, Axes=[5])
refusal("TOP_K", "K is 4; it must be from 1", InputTensor=MATRIX, Axis=1, K=4)
refusal(
    "NONZERO_COORDINATES",
    "effective rank, 2",
    InputTensor=MATRIX,
    OutputCoordinatesTensor=Tensor("uint32", (6, 1)),
)
