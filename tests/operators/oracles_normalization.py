"""Normalisations, with their gradients from PyTorch's autograd."""

from functools import partial

import numpy as np
import torch
from directrix import ml
from directrix.ml import Tensor
from harness import FLOATS, Case, Near, Tolerance, cases, fixed, oracle, refusal
from oracles_reduce import PATHS, random_axes, with_specials

BATCH = "BATCH_NORMALIZATION"
LOCAL = "LOCAL_RESPONSE_NORMALIZATION"
MEAN_VARIANCE = [f"MEAN_VARIANCE_NORMALIZATION{version}" for version in ("", "1", "2")]
# Of the size of the terms that make a result, which each oracle gives.
TOLERANCE = Tolerance(relative=4e-6)


def wide(values, otherwise=None):
    return otherwise if values is None else values.astype(np.float64)


def epsilon(f):
    return float(np.float32(f.Epsilon))


def finish(f, x, mean, factor, size=None):
    """`size` bounds the mean's terms. The only activation in these cases is ReLU."""
    scale, bias, added = wide(f.ScaleTensor, 1), wide(f.BiasTensor, 0), wide(f.FusedAddTensor, 0)
    y = scale * (x - mean) * factor + bias + added
    size = np.abs(x - mean) if size is None else np.abs(x - mean) + size
    magnitude = np.abs(scale) * size * factor + np.abs(bias) + np.abs(added)
    return Near(np.maximum(y, 0) if f.FusedActivation else y, magnitude)


def broadcast_axes(scale):
    return tuple(d for d, size in enumerate(scale.shape) if size == 1)


@oracle(BATCH, tolerance=TOLERANCE)
def batch(f):
    factor = (wide(f.VarianceTensor) + epsilon(f)) ** -0.5
    return finish(f, wide(f.InputTensor), wide(f.MeanTensor), factor)


@oracle(f"{BATCH}_TRAINING", tolerance=TOLERANCE)
def training(f):
    x, axes = wide(f.InputTensor), broadcast_axes(f.ScaleTensor)
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    size = np.abs(x).mean(axes, keepdims=True)
    return {
        "OutputTensor": finish(f, x, mean, (variance + epsilon(f)) ** -0.5, size),
        "OutputMeanTensor": Near(mean, size),
        "OutputVarianceTensor": Near(variance, variance + size * variance**0.5),
    }


@oracle(*MEAN_VARIANCE, tolerance=TOLERANCE)
def mean_variance(f):
    x = wide(f.InputTensor)
    axes = tuple(f.Axes or ((1, 2, 3) if f.CrossChannel else (2, 3)))
    centres = f.UseMean is not False
    mean = x.mean(axes, keepdims=True) if centres else 0
    variance = ((x - mean) ** 2).mean(axes, keepdims=True)
    factor = (variance + epsilon(f)) ** -0.5 if f.NormalizeVariance or f.UseVariance else 1
    return finish(f, x, mean, factor, np.abs(x).mean(axes, keepdims=True) if centres else 0)


@oracle(f"{BATCH}_GRAD", f"{BATCH}_TRAINING_GRAD", tolerance=TOLERANCE)
def batch_gradient(f):
    axes, gradient = broadcast_axes(f.ScaleTensor), wide(f.InputGradientTensor)
    x, scale = (torch.tensor(wide(t), requires_grad=True) for t in (f.InputTensor, f.ScaleTensor))
    bias = torch.zeros_like(scale, requires_grad=True)
    mean, variance = torch.tensor(wide(f.MeanTensor)), torch.tensor(wide(f.VarianceTensor))
    factor = (wide(f.VarianceTensor) + epsilon(f)) ** -0.5
    y = scale * (x - mean) * (variance + epsilon(f)) ** -0.5 + bias
    grads = list(torch.autograd.grad(y, (x, scale, bias), torch.tensor(gradient)))
    if "TRAINING" in f.name:
        # The variance has the value that was given, which may be rounded, and its own derivative.
        centred = x - (x.mean(axes, keepdim=True) if axes else x)
        own = (centred**2).mean(axes, keepdim=True) if axes else centred**2
        y = scale * centred * (own - own.detach() + variance + epsilon(f)) ** -0.5
        grads[0] = torch.autograd.grad(y, x, torch.tensor(gradient))[0]
    sizes, normal = np.abs(gradient), np.abs(wide(f.InputTensor) - wide(f.MeanTensor)) * factor
    spread = normal + normal.mean(axes, keepdims=True)
    terms = sizes + (sizes * (1 + spread)).mean(axes, keepdims=True) * (1 + spread)
    return {
        "OutputGradientTensor": Near(
            grads[0].numpy(), np.abs(wide(f.ScaleTensor)) * factor * terms
        ),
        "OutputScaleGradientTensor": Near(
            grads[1].numpy(), (sizes * normal).sum(axes, keepdims=True)
        ),
        "OutputBiasGradientTensor": Near(grads[2].numpy(), sizes.sum(axes, keepdims=True)),
    }


@oracle("LP_NORMALIZATION", tolerance=TOLERANCE)
def lp(f):
    x = wide(f.InputTensor)
    return x / np.maximum(np.linalg.norm(x, f.P, f.Axis, keepdims=True), epsilon(f))


@oracle(LOCAL, f"{LOCAL}_GRAD", tolerance=TOLERANCE)
def local_response(f):
    x, size = torch.tensor(wide(f.InputTensor), requires_grad=True), f.LocalSize
    edges = ((size - 1) // 2, size // 2)
    padding = (0, 0, 0, 0, *edges) if f.CrossChannel else (*edges, *edges)
    window = (size, 1, 1) if f.CrossChannel else (1, size, size)
    padded = torch.nn.functional.pad(x * x, padding)
    sums = torch.nn.functional.avg_pool3d(padded[:, None], window, 1, divisor_override=1)[:, 0]
    alpha, beta, bias = (float(np.float32(value)) for value in (f.Alpha, f.Beta, f.Bias))
    y = x / (bias + alpha / size * sums) ** beta
    if f.name == LOCAL:
        return y.detach().numpy()
    gradient = wide(f.InputGradientTensor)
    found = torch.autograd.grad(y, x, torch.tensor(gradient))[0].numpy()
    return Near(found, np.abs(gradient).max() / bias**beta)


def broadcasting(draw, shape):
    return tuple(size if draw.chance() else 1 for size in shape)


def common(draw):
    dtype, shape = draw.dtype(), draw.shape(elements=draw.choice([300, 20000]))
    fields = {"InputTensor": draw.values(dtype, shape), "Epsilon": draw.choice([1e-5, 0.1])}
    if draw.has("FusedActivation") and draw.chance(0.3):
        fields["FusedActivation"] = ml.Desc("ACTIVATION_RELU")
    if "GRAD" not in draw.name:
        fields["InputTensor"] = with_specials(draw, fields["InputTensor"])
    return dtype, shape, fields


@cases(BATCH)
def random_batch(draw):
    dtype, shape, fields = common(draw)
    for name in ("Mean", "Scale", "Bias"):
        fields[f"{name}Tensor"] = draw.values(dtype, broadcasting(draw, shape))
    variance = draw.values(dtype, broadcasting(draw, shape), 0, 4)
    return Case(VarianceTensor=variance, Spatial=draw.chance(), **fields)


@cases(f"{BATCH}_TRAINING")
def random_training(draw):
    dtype, shape, fields = common(draw)
    lines = broadcasting(draw, shape)
    added = draw.values(dtype, shape) if draw.chance() else None
    scale, bias = draw.values(dtype, lines), draw.values(dtype, lines)
    return Case(ScaleTensor=scale, BiasTensor=bias, FusedAddTensor=added, **fields)


@cases(f"{BATCH}_GRAD", f"{BATCH}_TRAINING_GRAD")
def random_gradient(draw):
    dtype, shape, fields = common(draw)
    scale = draw.values(dtype, broadcasting(draw, shape))
    x, axes = wide(fields["InputTensor"]), broadcast_axes(scale)
    return Case(
        InputGradientTensor=draw.values(dtype, shape),
        MeanTensor=x.mean(axes, keepdims=True).astype(dtype),
        VarianceTensor=x.var(axes, keepdims=True).astype(dtype),
        ScaleTensor=scale,
        **fields,
    )


@cases(*MEAN_VARIANCE)
def random_mean_variance(draw):
    dtype, shape, fields = common(draw)
    for name in ("ScaleTensor", "BiasTensor"):
        fields[name] = draw.values(dtype, broadcasting(draw, shape)) if draw.chance(0.7) else None
    for name in ("CrossChannel", "NormalizeVariance", "UseMean", "UseVariance"):
        fields[name] = draw.chance(0.7) if draw.has(name) else None
    return Case(Axes=random_axes(draw, len(shape)) if draw.has("Axes") else None, **fields)


def on_path(path, draw):
    """A mean far above the spread would cost a sum of squares all its precision."""
    shape, axes, tune, plan = PATHS[path]
    weights = [size if d in axes else 1 for d, size in enumerate(shape)]
    return Case(
        InputTensor=draw.values("float32", shape, 999, 1001, broadcast=0),
        ScaleTensor=draw.values("float32", weights, broadcast=0),
        BiasTensor=draw.values("float32", weights, broadcast=0),
        Axes=axes,
        Epsilon=1e-5,
        NormalizeVariance=True,
        tune=tune,
        plan=plan,
    )


for number, path in enumerate(PATHS):
    fixed(MEAN_VARIANCE[1], path, partial(on_path, path), quick=number % 2 == 1)


@cases("LP_NORMALIZATION")
def random_lp(draw):
    _, shape, fields = common(draw)
    return Case(Axis=draw.integer(0, len(shape) - 1), P=draw.integer(1, 2), **fields)


@cases(LOCAL, f"{LOCAL}_GRAD", full=16)
def random_local(draw):
    dtype, shape = draw.choice(FLOATS), draw.shape()
    return Case(
        InputTensor=draw.values(dtype, shape),
        InputGradientTensor=draw.values(dtype, shape) if "GRAD" in draw.name else None,
        CrossChannel=draw.number % 2 == 0,
        LocalSize=draw.integer(1, 6),
        Alpha=draw.choice([1e-4, 0.5]),
        Beta=draw.choice([0, 0.75, 1.5]),
        Bias=draw.choice([0.5, 1, 2]),
    )


# By the formula on Microsoft's page: each square holds all four, so 2 / (1 + 3 / 3 * 16).
fixed(
    LOCAL,
    "square",
    Case(
        InputTensor=np.full((1, 1, 2, 2), 2, "f"),
        CrossChannel=False,
        LocalSize=3,
        Alpha=3.0,
        Beta=1.0,
        Bias=1.0,
        expected=[2 / 17] * 4,
    ),
)

IMAGE, CHANNELS = Tensor("float32", (1, 3, 4, 4)), Tensor("float32", (1, 3, 1, 1))
refusal(LOCAL, "LocalSize is 0", InputTensor=IMAGE, LocalSize=0)
refusal("LP_NORMALIZATION", "P is 3; it must be 1 or 2", InputTensor=IMAGE, Axis=1, P=3)
refusal(
    MEAN_VARIANCE[0], "ScaleTensor", InputTensor=IMAGE, ScaleTensor=Tensor("float32", (1, 2, 1, 1))
)
refusal(
    f"{BATCH}_TRAINING", "BiasTensor", InputTensor=IMAGE, ScaleTensor=CHANNELS, BiasTensor=IMAGE
)
