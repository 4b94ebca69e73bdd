"""What the oracles of the matrix families share."""

import directrix
import numpy as np
import pytest
from directrix.ml import Desc

TILES = [
    f"matrix.tier=0,matrix.tile_m={m},matrix.tile_n={n}"
    for m in (32, 64, 128)
    for n in (32, 64, 128)
]

# Each has a slope of at most 1, so it does not enlarge an error.
ACTIVATIONS = {
    "ACTIVATION_RELU": ({}, lambda x: np.maximum(x, 0)),
    "ACTIVATION_TANH": ({}, np.tanh),
    "ACTIVATION_SIGMOID": ({}, lambda x: 1 / (1 + np.exp(-x))),
    "ACTIVATION_SOFTSIGN": ({}, lambda x: np.where(np.isinf(x), np.sign(x), x / (1 + np.abs(x)))),
    "ACTIVATION_LEAKY_RELU": ({"Alpha": 0.25}, lambda x: np.where(x < 0, x / 4, x)),
    "ELEMENT_WISE_CLIP": ({"Min": -1.0, "Max": 2.0}, lambda x: np.clip(x, -1, 2)),
}


def some_knobs(draw, prefix, knobs):
    """A DRX_TUNE that gives most of the knobs one of their values."""
    chosen = [name for name in knobs if draw.chance(0.6)]
    return ",".join(f"{prefix}.{name}={draw.choice(knobs[name])}" for name in chosen)


def tier(number):
    """The knob that forces a tier. It skips the test on a device that lacks the tier."""
    feature = (None, "cooperative_matrix", "cooperative_matrix2")[number]
    if feature and feature not in directrix.default_device().info.features:
        pytest.skip(f"tier {number} needs the feature '{feature}'")
    return f"matrix.tier={number}"


def activation(name):
    return Desc(name, **ACTIVATIONS[name][0])


def activate(desc, x):
    return x if desc is None else ACTIVATIONS[desc.operator.name][1](x)


def wide(x, otherwise=0.0):
    return np.float64(otherwise) if x is None else x.astype(np.float64)


def spoil(draw, x):
    """A copy with one NaN or infinity."""
    x = x.copy()
    x.flat[draw.integer(0, x.size - 1)] = draw.choice([np.nan, np.inf, -np.inf])
    return x


def quantize(real, scale, zero_point, dtype):
    limits = np.iinfo(dtype)
    levels = np.rint(real / scale) + zero_point
    return np.clip(levels, limits.min, limits.max).astype(dtype)


def per_channel(draw, axis, channels):
    """The sizes of a scale or a zero point, of any rank. A negative axis counts from the end."""
    sizes = [1] * draw.integer(1, 4)
    sizes[axis if len(sizes) > 1 else 0] = draw.choice([1, channels, channels])
    return tuple(sizes)


def quantization(draw, prefix, dtype, axis, channels, scale=1.0, scale_type="float32"):
    """The scale, if the operator has it, and mostly a zero point. Scales are about `scale`."""
    fields = {}
    if draw.has(f"{prefix}ScaleTensor"):
        sizes = per_channel(draw, axis, channels)
        fields[f"{prefix}ScaleTensor"] = draw.values(scale_type, sizes, scale / 2, scale * 2)
    if draw.has(f"{prefix}ZeroPointTensor") and draw.chance(0.75):
        fields[f"{prefix}ZeroPointTensor"] = draw.values(dtype, per_channel(draw, axis, channels))
    return fields


def strides_in_order(shape, order):
    """Packed strides, with the axes of `order` from the slowest to the fastest."""
    strides, inside = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis], inside = inside, inside * shape[axis]
    return tuple(strides)
