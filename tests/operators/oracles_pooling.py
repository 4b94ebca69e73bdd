"""Sliding windows: pooling, its gradients, FOLD and UNFOLD."""

import math
from functools import partial

import numpy as np
import torch
from directrix.ml import Tensor
from harness import (
    BITS,
    Case,
    Given,
    Near,
    Out,
    Tolerance,
    cases,
    example,
    fixed,
    limits,
    oracle,
    refusal,
)
from numpy.lib.stride_tricks import sliding_window_view

AVERAGES = "AVERAGE_POOLING", "AVERAGE_POOLING1"
NORMS = "LP_POOLING", "LP_POOLING1"
MAXIMA = "MAX_POOLING", "MAX_POOLING1", "MAX_POOLING2"
QUANTIZED = "QUANTIZED_LINEAR_AVERAGE_POOLING"
# A few float32 roundings of the terms' total size.
SUMS = Tolerance(relative=2e-6)


def taps(f, shape):
    """The numbers of each window's elements, along a last axis. Padding is -1."""
    sizes = f.WindowSize or f.WindowSizes
    none, ones = [0] * len(sizes), [1] * len(sizes)
    widths = [(0, 0), (0, 0), *zip(f.StartPadding or none, f.EndPadding or none, strict=True)]
    numbers = np.pad(np.arange(math.prod(shape)).reshape(shape), widths, constant_values=-1)
    dilations = f.Dilations or ones
    spans = np.subtract(sizes, 1) * dilations + 1
    windows = sliding_window_view(numbers, spans, range(2, len(shape)))
    steps = [1, 1, *(f.Strides or ones), *dilations]
    windows = windows[tuple(slice(None, None, step) for step in steps)]
    return windows.reshape(*windows.shape[: len(shape)], -1)


def read(x, numbers, padding=0):
    return np.append(x, np.array(padding, x.dtype))[numbers]


def divisors(f, numbers):
    return np.maximum(((numbers >= 0) | bool(f.IncludePadding)).sum(-1), 1)


def mean(f, x):
    numbers = taps(f, x.shape)
    return read(x.astype(np.float64), numbers).sum(-1) / divisors(f, numbers)


@oracle(*AVERAGES, tolerance=SUMS)
def average(f):
    return Near(mean(f, f.InputTensor), mean(f, np.abs(f.InputTensor)))


# Vulkan's pow() is a logarithm and an exponential, each a few roundings out.
@oracle(*NORMS, tolerance=Tolerance(relative=5e-6))
def norm(f):
    x = f.InputTensor.astype(np.float64)
    return np.linalg.norm(read(x, taps(f, x.shape)), f.P, axis=-1)


def first_maxima(f):
    x, numbers = f.InputTensor, taps(f, f.InputTensor.shape)
    values = read(x, numbers, -np.inf if x.dtype.kind == "f" else limits(x.dtype.name)[0])
    best = values.max(-1, keepdims=True)
    winning = ((values == best) | np.isnan(values)) & (numbers >= 0)
    return best[..., 0], np.where(winning, numbers, -1).astype(np.uint64).min(-1)


@oracle(*MAXIMA)
def maximum(f):
    values, winners = first_maxima(f)
    dtype = f.OutputIndicesTensor.dtype if f.OutputIndicesTensor else "uint32"
    return {"OutputTensor": values, "OutputIndicesTensor": winners.astype(dtype)}


@oracle(QUANTIZED)
def quantized(f):
    def by_channel(given):
        shape = [-1] + [1] * (f.InputTensor.ndim - 2)
        return 0.0 if given is None else given.astype(np.float64).reshape(shape)

    x = (f.InputTensor - by_channel(f.InputZeroPointTensor)) * by_channel(f.InputScaleTensor)
    level = mean(f, x) / by_channel(f.OutputScaleTensor)
    y = np.clip(np.rint(level) + by_channel(f.OutputZeroPointTensor), *limits(f.OutputTensor.dtype))
    # Within float32's error of a tie, either neighbour is right.
    return np.ma.array(y.astype(np.int64), mask=np.abs(level % 1 - 0.5) < 1e-4)


def gradient_of_reading(shape, numbers, weights):
    """By autograd, of the sum of the numbered elements times their weights."""

    def backward(weights):
        x = torch.zeros(math.prod(shape) + 1, dtype=torch.float64, requires_grad=True)
        (x[torch.tensor(numbers)] * torch.tensor(weights, dtype=torch.float64)).sum().backward()
        return x.grad[:-1].reshape(shape).numpy()

    return Near(backward(weights), backward(np.abs(weights)))


@oracle("AVERAGE_POOLING_GRAD", tolerance=SUMS)
def average_gradient(f):
    shape = f.OutputGradientTensor.shape
    numbers = taps(f, shape)
    shares = f.InputGradientTensor.astype(np.float64) / divisors(f, numbers)
    return gradient_of_reading(shape, numbers, shares[..., None])


@oracle("MAX_POOLING_GRAD", tolerance=SUMS)
def maximum_gradient(f):
    winners = first_maxima(f)[1].astype(np.int64)
    return gradient_of_reading(f.InputTensor.shape, winners, f.InputGradientTensor)


def patches(f, shape):
    numbers = np.moveaxis(taps(f, shape), -1, 2)
    return numbers.reshape(shape[0], shape[1] * numbers.shape[2], -1)


@oracle("UNFOLD", tolerance=BITS)
def unfold(f):
    y = read(f.InputTensor, patches(f, f.InputTensor.shape))
    return y.reshape(f.OutputTensor.shape) if f.OutputTensor else y


@oracle("FOLD", tolerance=SUMS)
def fold(f):
    x, shape = f.InputTensor, f.OutputTensor.shape
    numbers = patches(f, shape).reshape(x.shape)
    if x.dtype.kind == "f":
        return gradient_of_reading(shape, numbers, x)
    sums = np.zeros(math.prod(shape) + 1, x.dtype)
    np.add.at(sums, numbers, x)
    return sums[:-1].reshape(shape)


def draw_window(draw, shape):
    """The window's fields, and the sizes of its result."""
    padded, most = draw.chance(0.7), draw.choice([3, 3, 7]) if len(shape) < 6 else 2
    name = "WindowSize" if draw.has("WindowSize") else "WindowSizes"
    fields = {key: [] for key in (name, "Strides", "Dilations", "StartPadding", "EndPadding")}
    pooled = list(shape[:2])
    for size in shape[2:]:
        start, end = (draw.integer(0, 2) * padded for _ in range(2))
        dilation = draw.choice([1, 1, 2, 3]) if draw.has("Dilations") else 1
        room, stride = size + start + end, draw.integer(1, 3)
        fitting = (room - 1) // dilation + 1
        count = min(fitting, draw.choice([draw.integer(1, most), most]))
        pooled.append((room - (count - 1) * dilation - 1) // stride + 1)
        for key, value in zip(fields, (count, stride, dilation, start, end), strict=True):
            fields[key].append(value)
    fields["IncludePadding"] = draw.chance()
    return {key: value for key, value in fields.items() if draw.has(key)}, tuple(pooled)


def image_shape(draw):
    spatial = draw.rank() - 2
    return draw.shape(2, 12) + tuple(size + 1 for size in draw.shape(spatial, 900 >> spatial))


def tuning(draw):
    return draw.choice(["", "move.turns=2", "move.team=4,move.turns=2", "move.team=1"])


@cases(*AVERAGES, *NORMS, *MAXIMA, full=20)
def windows(draw):
    dtype, shape = draw.dtype(), image_shape(draw)
    fields, _ = draw_window(draw, shape)
    if draw.name in MAXIMA:
        x = draw.values(dtype, shape, special=draw.choice([0.03, 0.5]))
    else:
        x = draw.values(dtype, shape).copy()
        x.flat[draw.integer(0, x.size - 1)] = draw.choice([0, np.nan, np.inf, -np.inf])
    if draw.has("OutputIndicesTensor") and draw.chance(0.7):
        fields["OutputIndicesTensor"] = Out(draw.dtype("OutputIndicesTensor"))
    power = draw.choice([1, 2, 3, 6]) if draw.has("P") else None
    return Case(InputTensor=x, P=power, tune=tuning(draw), **fields)


@cases(QUANTIZED)
def quantized_windows(draw):
    dtype, result, shape = draw.dtype(), draw.dtype("OutputTensor"), image_shape(draw)
    fields, _ = draw_window(draw, shape)
    shapes = [(1,), (1, 1, 1, 1), (shape[1],), (1, shape[1], 1, 1)]
    for side, own in (("Input", dtype), ("Output", result)):
        fields[f"{side}ScaleTensor"] = draw.values("float32", draw.choice(shapes), 0.1, 0.3)
        if draw.chance(0.7):
            fields[f"{side}ZeroPointTensor"] = draw.values(own, draw.choice(shapes))
    x = draw.values(dtype, shape, special=True)
    return Case(InputTensor=x, OutputTensor=Out(result), tune=tuning(draw), **fields)


@cases("AVERAGE_POOLING_GRAD", "MAX_POOLING_GRAD")
def gradients(draw):
    dtype, shape = draw.dtype(), image_shape(draw)
    fields, pooled = draw_window(draw, shape)
    if draw.has("InputTensor"):
        fields["InputTensor"] = draw.values(dtype, shape, special=0.3)
    return Case(
        InputGradientTensor=draw.values(dtype, pooled),
        OutputGradientTensor=Out(shape=shape),
        tune=tuning(draw),
        **fields,
    )


@cases("FOLD", "UNFOLD")
def folds(draw):
    dtype, spatial = draw.dtype(), draw.choice([1, 2, 2, 3, 6])
    shape = draw.shape(2, 6) + draw.shape(spatial, 100)
    fields, pooled = draw_window(draw, shape)
    flat = (shape[0], shape[1] * math.prod(fields["WindowSizes"]), math.prod(pooled[2:]))
    flat = (1,) * draw.choice([0, spatial - 1]) + flat
    if draw.name == "FOLD":
        return Case(InputTensor=draw.values(dtype, flat), OutputTensor=Out(shape=shape), **fields)
    x = draw.values(dtype, shape, special=True)
    return Case(InputTensor=x, OutputTensor=Out(shape=flat), **fields)


def large_window(plan, channels_last, draw):
    x = draw.values("float32", (2, 5, 41, 47), broadcast=0)
    strides = (41 * 47 * 5, 1, 47 * 5, 5) if channels_last else None
    indices = Out("uint32") if draw.has("OutputIndicesTensor") else None
    return Case(
        InputTensor=Given(np.round(x * 2), strides=strides),
        OutputIndicesTensor=indices,
        WindowSize=(40, 47),
        plan=plan,
        tune="move.team=1" if plan == "pool_threads" else "",
    )


def whole_image(draw):
    x = draw.values("float16", (2, 3, 17, 19), broadcast=0)
    return Case(InputTensor=x, WindowSize=(17, 19), plan="fold")


fixed("AVERAGE_POOLING", "whole", whole_image)
fixed("MAX_POOLING", "whole", whole_image)
fixed("MAX_POOLING1", "runs", partial(large_window, "pool_teams", False))
fixed("MAX_POOLING1", "columns", partial(large_window, "pool_teams", True))
fixed("AVERAGE_POOLING", "long", partial(large_window, "pool_threads", False))


def in_vectors(dtype, size, draw):
    special = draw.name in MAXIMA and 0.1 / size
    x = draw.values(dtype, (2, 16, 7, 9), special=special, broadcast=0)
    return Case(
        InputTensor=Given(x, strides=(63 * 24, 1, 9 * 24, 24)),
        WindowSize=(size, size),
        Strides=(2, 2),
        StartPadding=(1, 2),
        EndPadding=(1, 0),
        plan="pool_vectors" if size == 3 else "pool_vector_teams",
    )


for name in ("MAX_POOLING", "AVERAGE_POOLING"):
    for dtype in ("float16", "float32"):
        for size in (3, 7):
            fixed(name, f"vectors-{dtype}-{size}", partial(in_vectors, dtype, size))


def image(*rows):
    return np.array([[rows]], np.float32)


PEAKS = {"InputTensor": image([1, 2, 3], [2, 4, 2], [5, 6, 7]), "WindowSize": (2, 2)}
example(
    "MAX_POOLING2",
    {"OutputTensor": [4, 4, 6, 7], "OutputIndicesTensor": [4, 4, 7, 8]},
    OutputIndicesTensor=Out("uint32"),
    **PEAKS,
)
example(
    "MAX_POOLING_GRAD",
    [0, 0, 0, 0, 3, 0, 0, 4, 5],
    InputGradientTensor=image([1, 2], [4, 5]),
    **PEAKS,
)
example(
    "AVERAGE_POOLING_GRAD",
    [0.25, 0.75, 0.5, 1, 2.5, 1.5, 0.75, 1.75, 1],
    InputGradientTensor=image([1, 2], [3, 4]),
    OutputGradientTensor=Out(shape=(1, 1, 3, 3)),
    WindowSize=(2, 2),
)
example(
    "FOLD",
    [26, 70, 102, 60, 78, 183, 231, 129, 84, 195, 243, 135, 82, 182, 214, 116],
    InputTensor=np.arange(72, dtype=np.float32).reshape(1, 9, 8),
    OutputTensor=Out(shape=(1, 1, 4, 4)),
    WindowSizes=(3, 3),
    StartPadding=(1, 0),
    EndPadding=(1, 0),
)
CORNER = [0, 1, 2, 5, 6, 7, 10, 11, 12]
example(
    "UNFOLD",
    np.add.outer(CORNER, CORNER),
    InputTensor=np.arange(25, dtype=np.float32).reshape(1, 1, 5, 5),
    WindowSizes=(3, 3),
)

IMAGE = Tensor("float32", (1, 2, 4, 4))
refusal("MAX_POOLING", "WindowSize[1] spans 5 elements", InputTensor=IMAGE, WindowSize=(2, 5))
refusal("MAX_POOLING", "DimensionCount is 1; it must be 2", InputTensor=IMAGE, WindowSize=(2,))
refusal("AVERAGE_POOLING", "Strides[0] is 0", InputTensor=IMAGE, WindowSize=(2, 2), Strides=(0, 1))
refusal("LP_POOLING", "P is 0; it must be at least 1", InputTensor=IMAGE, WindowSize=(2, 2), P=0)
refusal(
    "MAX_POOLING_GRAD",
    "InputGradientTensor: Sizes[2] is 4; it must be 3",
    InputTensor=IMAGE,
    InputGradientTensor=IMAGE,
    WindowSize=(2, 2),
)
refusal(
    "FOLD",
    "InputTensor: Sizes[2] is 4; it must be 9",
    InputTensor=Tensor("float32", (1, 8, 4)),
    OutputTensor=IMAGE,
    WindowSizes=(2, 2),
)
refusal(
    QUANTIZED,
    "InputScaleTensor: Sizes[1] is 3; it must be 1 or 2",
    InputTensor=Tensor("int8", (1, 2, 4, 4)),
    InputScaleTensor=Tensor("float32", (1, 3, 1, 1)),
    OutputScaleTensor=Tensor("float32", (1,)),
    WindowSize=(2, 2),
)
