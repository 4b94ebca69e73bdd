"""Resampling and its gradient, as a matrix for each dimension, built from exact fractions."""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import torch
from directrix.ml import Tensor
from harness import Case, Given, Near, Out, Tolerance, cases, example, fixed, oracle, refusal

FORWARDS = "RESAMPLE", "RESAMPLE1", "RESAMPLE2", "RESAMPLE3"
BACKWARDS = "RESAMPLE_GRAD", "RESAMPLE_GRAD1"
HALF = Fraction(1, 2)
# A weight is good to 2^-23, whatever its size, so the error grows with the largest element.
WEIGHTS = Tolerance(relative=2e-6)


def matrix(f, d, scale, size, count):
    """The weight of each of `size` inputs in each of `count` outputs."""
    inward = Fraction(f.InputPixelOffsets[d]) if f.InputPixelOffsets else HALF
    outward = Fraction(f.OutputPixelOffsets[d]) if f.OutputPixelOffsets else -HALF
    radius = 1 / scale if f.Antialiased and 1 / scale > 2 else 1
    rounding = {"increasing": math.ceil, "decreasing": math.floor}
    weights = np.zeros((count, size))
    for output, row in enumerate(weights):
        centre = min(max((output - outward) / scale - inward, 0), size - 1)
        if f.InterpolationMode == "linear":
            row[:] = np.maximum(1 - np.abs(np.arange(size) - float(centre)) / float(radius), 0)
        elif f.RoundingDirection:
            row[rounding[f.RoundingDirection](centre)] = 1
        else:
            row[math.ceil(centre - HALF)] = 1
    return weights / weights.sum(1, keepdims=True)


def scales_of(f):
    if f.ScaleSize:
        return [Fraction(n) for n in [1] * (f.InputTensor.ndim - 2) + list(f.ScaleSize)[::-1]]
    return [Fraction(scale).limit_denominator(10000) for scale in f.Scales]


def resampled(f, x, shape):
    """An element of no weight does not count, even if it is not finite."""
    for d, scale in enumerate(scales_of(f)):
        weights = torch.tensor(matrix(f, d, scale, x.shape[d], shape[d]))
        terms = x.movedim(d, -1)[..., None, :] * weights
        x = torch.where(weights > 0, terms, 0).sum(-1).movedim(-1, d)
    return x


@oracle(*FORWARDS, "UPSAMPLE_2D", tolerance=WEIGHTS)
def resample(f):
    x = f.InputTensor.astype(np.float64)
    natural = [max(int(n * scale), 1) for n, scale in zip(x.shape, scales_of(f), strict=True)]
    shape = (f.OutputTensor and f.OutputTensor.shape) or natural
    y = resampled(f, torch.tensor(x), shape).numpy()
    if f.InputTensor.dtype.kind != "f":
        # Within float32's error of a tie, either neighbour is right.
        return np.ma.array(np.rint(y).astype(np.int64), mask=np.abs(y % 1 - 0.5) < 5e-4)
    return Near(y, np.abs(x[np.isfinite(x)]).max(initial=0) * (f.InterpolationMode == "linear"))


@oracle(*BACKWARDS, tolerance=WEIGHTS)
def resample_gradient(f):
    def backward(given):
        x = torch.zeros(f.OutputGradientTensor.shape, dtype=torch.float64, requires_grad=True)
        resampled(f, x, given.shape).backward(torch.tensor(given, dtype=torch.float64))
        return x.grad.numpy()

    return Near(backward(f.InputGradientTensor), backward(np.abs(f.InputGradientTensor)).max())


def with_a_flaw(draw, shape):
    x = draw.values(draw.dtype(), shape).copy()
    if x.dtype.kind == "f":
        x.flat[draw.integer(0, x.size - 1)] = draw.choice([0, np.nan, np.inf])
    return x


@cases(*FORWARDS, *BACKWARDS, full=32)
def scalings(draw):
    shape = draw.shape(elements=600)
    scales = [draw.choice([1, 1, 2, 3, 1.5, 0.5, 1 / 3, 0.6, 7 / 3, 2 / 9]) for _ in shape]
    natural = (int(size * scale) for size, scale in zip(shape, scales, strict=True))
    scaled = tuple(max(1, size + draw.choice([0, 0, 0, -1, 2])) for size in natural)
    fields = {"InterpolationMode": draw.enum("InterpolationMode"), "Scales": scales}
    if draw.has("InputPixelOffsets") and draw.chance(0.7):
        fields["InputPixelOffsets"] = [draw.choice([0, 0.5, 0.5, -1.25]) for _ in shape]
        fields["OutputPixelOffsets"] = [draw.choice([0, -0.5, -0.5, 2]) for _ in shape]
    if draw.has("RoundingDirection"):
        fields["RoundingDirection"] = draw.enum("RoundingDirection")
    if draw.has("Antialiased"):
        fields["Antialiased"] = draw.chance(0.8)
    if draw.name in BACKWARDS:
        gradient = draw.values(draw.dtype(), scaled)
        return Case(InputGradientTensor=gradient, OutputGradientTensor=Out(shape=shape), **fields)
    return Case(
        InputTensor=with_a_flaw(draw, shape),
        OutputTensor=Out(shape=scaled),
        shuffle=draw.chance(),
        tune=f"move.turns={draw.choice([1, 2])}",
        **fields,
    )


@cases("UPSAMPLE_2D", full=12)
def upsamplings(draw):
    return Case(
        InputTensor=with_a_flaw(draw, draw.shape(elements=400)),
        ScaleSize=(draw.integer(1, 4), draw.integer(1, 3)),
        InterpolationMode=draw.enum("InterpolationMode"),
    )


def like_pytorch(mode, size, plan, channels_last, draw):
    """PyTorch's own operator checks the oracle."""
    x = draw.values("float32", (2, 4, 18, 30), broadcast=0)
    linear = mode == "bilinear"
    wanted = torch.nn.functional.interpolate(torch.tensor(x), size, mode=mode, antialias=linear)
    last = (size[0] * size[1] * 4, 1, size[1] * 4, 4)
    return Case(
        expected=wanted.numpy(),
        InputTensor=Given(x, strides=(2160, 1, 120, 4) if channels_last else None),
        OutputTensor=Out(shape=(2, 4, *size), strides=last if channels_last else None),
        InterpolationMode="linear" if linear else "nearest_neighbor",
        RoundingDirection="decreasing",
        Scales=(1, 1, size[0] / 18, size[1] / 30),
        InputPixelOffsets=[0.5 * linear] * 4,
        OutputPixelOffsets=[-0.5 * linear] * 4,
        Antialiased=True,
        plan=plan,
    )


for key, arguments in {
    "rows": ("bilinear", (36, 44), "resample_vectors", False),
    "channels": ("bilinear", (27, 45), "resample_vectors", True),
    "nearest": ("nearest", (6, 10), "resample_elements", False),
    "antialiased": ("bilinear", (5, 7), "resample_filter", False),
}.items():
    fixed("RESAMPLE3", key, partial(like_pytorch, *arguments))

SQUARE = np.float32([[[[1, 2], [3, 4]]]])
NARROW = {"InterpolationMode": "nearest_neighbor", "Scales": (1, 1, 0.5, 1.5)}
example("RESAMPLE1", [1, 1, 2], InputTensor=SQUARE, **NARROW)
example("RESAMPLE", [1, 1, 2], InputTensor=SQUARE.astype(np.uint8), **NARROW)
example(
    "RESAMPLE_GRAD",
    [9, 6, 0, 0],
    InputGradientTensor=np.float32([[[[4, 5, 6]]]]),
    OutputGradientTensor=Out(shape=SQUARE.shape),
    **NARROW,
)
example(
    "UPSAMPLE_2D",
    np.add.outer([0, 0.5, 1.5, 2], [1, 1.25, 1.75, 2]),
    InputTensor=SQUARE,
    ScaleSize=(2, 2),
    InterpolationMode="linear",
)

LINEAR = {"InputTensor": Tensor("float32", (1, 1, 2, 2)), "InterpolationMode": "linear"}
refusal("RESAMPLE", "ScaleCount is 2; it must be 4", Scales=(2, 2), **LINEAR)
refusal("RESAMPLE1", "Scales[3] is 0; it must be finite and", Scales=(1, 1, 1, 0), **LINEAR)
refusal("UPSAMPLE_2D", "ScaleSize: Height is 0", ScaleSize=(2, 0), **LINEAR)
