"""The convolutions, against PyTorch's in float64."""

import math
from functools import partial

import numpy as np
import torch
from directrix.ml import Tensor
from harness import Case, Given, Near, Out, Tolerance, cases, example, fixed, oracle, refusal
from matrix_support import (
    ACTIVATIONS,
    TILES,
    activate,
    activation,
    quantization,
    quantize,
    some_knobs,
    spoil,
    strides_in_order,
    wide,
)

INTEGER, QUANTIZED = "CONVOLUTION_INTEGER", "QUANTIZED_LINEAR_CONVOLUTION"


def pad(x, starts, ends):
    return np.pad(x, [(0, 0), (0, 0), *zip(starts, ends, strict=True)])


def convolve(f, x, w):
    count = x.ndim - 2
    zeros, ones = [0] * count, [1] * count
    starts, ends, extra = f.StartPadding or zeros, f.EndPadding or zeros, f.OutputPadding or zeros
    if f.Mode == "convolution":
        w = np.flip(w, tuple(range(2, w.ndim)))

    def run(name, x):
        return getattr(torch.nn.functional, f"{name}{count}d")(
            torch.from_numpy(x.copy()),
            torch.from_numpy(w.copy()),
            stride=f.Strides or ones,
            dilation=f.Dilations or ones,
            groups=f.GroupCount or 1,
        ).numpy()

    if f.Direction != "backward":
        return pad(run("conv", pad(x, starts, ends)), zeros, extra)
    y = pad(run("conv_transpose", x), zeros, extra)
    kept = [slice(s, size - e) for s, e, size in zip(starts, ends, y.shape[2:], strict=True)]
    return y[(..., *kept)]


# A few roundings of the terms' total size, and an activation's own error.
@oracle("CONVOLUTION", tolerance=Tolerance(relative=2e-6, absolute=1e-6))
def convolution(f):
    x, w, bias = wide(f.InputTensor), wide(f.FilterTensor), wide(f.BiasTensor)
    y = activate(f.FusedActivation, convolve(f, x, w) + bias)
    return Near(y, convolve(f, abs(x), abs(w)) + abs(bias))


def sums(f):
    zero_points = wide(f.FilterZeroPointTensor).reshape(-1, *[1] * (f.FilterTensor.ndim - 1))
    x = f.InputTensor - wide(f.InputZeroPointTensor).item()
    return convolve(f, x.astype(np.float64), f.FilterTensor - zero_points)


@oracle(INTEGER)
def integer(f):
    return sums(f).astype(np.int32)


# A value that is nearly a half may round either way.
@oracle(QUANTIZED, tolerance=Tolerance(integer=1))
def quantized(f):
    scales = wide(f.FilterScaleTensor).reshape(-1, *[1] * (f.FilterTensor.ndim - 2))
    real = (sums(f) + wide(f.BiasTensor)) * scales * f.InputScaleTensor.item()
    zero_point = wide(f.OutputZeroPointTensor).item()
    return quantize(real, f.OutputScaleTensor.item(), zero_point, f.OutputTensor.dtype)


def geometry(draw, backward=False):
    """The sizes of the input, the filter and the bias, and the fields that place the windows."""
    count, groups = draw.rank() - 2, draw.choice([1, 1, 2, 5])
    inputs, outputs = (draw.choice([1, 3, 4, 8, 13, 36 // groups]) for _ in range(2))

    def each(least, most):
        return [draw.integer(least, most) for _ in range(count)]

    taps, strides, dilations = each(1, 3), each(1, 3), each(1, 2)
    starts, ends, sizes = each(0, 2), each(0, 2), each(1, [60, 12, 5][count - 1])
    for d in range(count):
        window, padding = (taps[d] - 1) * dilations[d] + 1, starts[d] + ends[d]
        least = (padding - window) // strides[d] + 2 if backward else window - padding
        sizes[d] = max(sizes[d], least)
    channels = (groups * inputs, outputs) if backward else (groups * outputs, inputs)
    fields = {"Strides": strides, "Dilations": dilations, "GroupCount": groups}
    return (
        (draw.integer(1, 3), groups * inputs, *sizes),
        (*channels, *taps),
        (1, groups * outputs, *[1] * count),
        fields | {"StartPadding": starts, "EndPadding": ends},
    )


@cases("CONVOLUTION", quick=6, full=100)
def random(draw):
    dtype, direction = draw.dtype(), ["forward", "backward"][draw.number // 2 % 2]
    x, w, bias, fields = geometry(draw, direction == "backward")
    fused = activation(draw.choice(ACTIVATIONS)) if draw.chance(0.4) else None
    x = draw.values(dtype, x)
    return Case(
        InputTensor=spoil(draw, x) if fused is None and draw.chance(0.4) else x,
        FilterTensor=draw.values(dtype, w),
        BiasTensor=draw.values(dtype, bias) if draw.chance() else None,
        Mode=draw.enum("Mode"),
        Direction=direction,
        OutputPadding=[draw.choice([0, 0, 1, 3]) for _ in w[2:]],
        FusedActivation=fused,
        tune=draw.choice(["", "", "matrix.thin=0", draw.choice(TILES)]),
        shuffle=draw.chance(0.7),
        **fields,
    )


@cases(INTEGER, QUANTIZED, quick=2, full=30)
def integers(draw):
    x, w, bias, fields = geometry(draw)
    x_type, w_type, y_type = draw.dtype(), draw.dtype("FilterTensor"), draw.dtype("OutputTensor")
    fields |= quantization(draw, "Input", x_type, 0, 1, 0.01)
    fields |= quantization(draw, "Filter", w_type, 1, w[0], 0.01)
    fields |= quantization(draw, "Output", y_type, 0, 1, 0.03 * math.prod(w[1:]) ** 0.5)
    if draw.name == QUANTIZED and draw.chance(0.7):
        fields["BiasTensor"] = draw.values("int32", bias, -30000, 30000)
    return Case(
        InputTensor=draw.values(x_type, x, special=True),
        FilterTensor=draw.values(w_type, w, special=True),
        OutputTensor=Out(y_type),
        shuffle=draw.chance(0.7),
        **fields,
    )


FIRST, LAST = (0, 1, 2, 3), (0, 2, 3, 1)


@cases("CONVOLUTION", quick=4, full=60)
def depthwise(draw):
    dtype, last, count = draw.dtype(), draw.number // 2 % 2, draw.choice([1, 2, 2, 2, 3])
    channels, multiplier = draw.choice([2, 5, 8, 24, 136]), draw.choice([1, 1, 1, 3])
    windows = [[2, 7, 150], [1, 2, 3, 3, 5, 7], [1, 2, 3]][count - 1]
    taps = [draw.choice(windows) for _ in range(count)]
    strides = [draw.choice([1, 1, 2, 3]) for _ in taps]
    dilations = [draw.choice([1, 1, 1, 2, 9]) if count < 3 else 1 for _ in taps]
    reaches = [(tap - 1) * dilation for tap, dilation in zip(taps, dilations, strict=True)]
    starts = [draw.choice([reach // 2, draw.integer(0, reach)]) for reach in reaches]
    sizes = [draw.choice([7, 8, 12, 16] if count < 3 else [3, 4]) for _ in taps]
    shape = (draw.integer(1, 2), channels, *sizes)
    order = (0, *range(2, 2 + count), 1) if last else range(2 + count)
    x, knobs = draw.values(dtype, shape, broadcast=0), {"rows": [2, 3], "columns": [2, 3, 4, 8]}
    fused = activation(draw.choice(ACTIVATIONS)) if draw.chance(0.4) else None
    y = (
        shape[0],
        channels * multiplier,
        *(-(-n // s) for n, s in zip(sizes, strides, strict=True)),
    )
    return Case(
        InputTensor=Given(x if fused else spoil(draw, x), strides=strides_in_order(shape, order)),
        FilterTensor=draw.values(dtype, (y[1], 1, *taps)),
        BiasTensor=draw.values(dtype, (1, y[1], *[1] * count)) if draw.chance() else None,
        OutputTensor=Out(strides=strides_in_order(y, order) if draw.chance(0.7) else None),
        Mode=draw.enum("Mode"),
        Strides=strides,
        Dilations=dilations,
        StartPadding=starts,
        EndPadding=[reach - start for reach, start in zip(reaches, starts, strict=True)],
        GroupCount=channels,
        FusedActivation=fused,
        tune=some_knobs(draw, "depthwise", knobs | {"lanes": [2, 8], "threads": [32]}),
        plan="convolution_depthwise",
    )


def laid_out(order, taps, groups, kernel, draw, *, filter_order=None, **fields):
    """The layouts that move in vectors. The output has the input's sizes."""
    dtype, x, w = (
        draw.choice(["float32", "float16"]),
        (3, 24, 6, 10),
        (24, 24 // groups, taps, taps),
    )
    strides = strides_in_order(x, order)
    weights = draw.values(dtype, w, broadcast=0)
    return Case(
        InputTensor=Given(draw.values(dtype, x, broadcast=0), strides=strides),
        FilterTensor=Given(weights, strides=strides_in_order(w, filter_order or order)),
        BiasTensor=draw.values(dtype, (1, 24, 1, 1)),
        OutputTensor=Out(strides=strides),
        StartPadding=[taps // 2] * 2,
        EndPadding=[taps // 2] * 2,
        GroupCount=groups,
        tune="matrix.tier=0",
        plan=f"convolution_{kernel}",
        **fields,
    )


fixed("CONVOLUTION", "pointwise", partial(laid_out, FIRST, 1, 1, "tiles"))
fixed("CONVOLUTION", "channels_last", partial(laid_out, LAST, 3, 2, "tiles"))
fixed("CONVOLUTION", "depthwise_last", partial(laid_out, LAST, 3, 24, "depthwise"))
for key, make in {
    "flipped": partial(laid_out, FIRST, 3, 1, "tiles", Mode="convolution"),
    "depthwise": partial(laid_out, FIRST, 3, 24, "depthwise"),
    "depthwise_backward": partial(laid_out, LAST, 3, 24, "thin", Direction="backward"),
    "pointwise_last": partial(laid_out, LAST, 1, 1, "tiles"),
    "pointwise_backward": partial(laid_out, FIRST, 1, 2, "tiles", Direction="backward"),
    "backward_last": partial(
        laid_out, LAST, 3, 2, "tiles", filter_order=(1, 2, 3, 0), Direction="backward"
    ),
}.items():
    fixed("CONVOLUTION", key, make, quick=False)

# DxDispatch's dml_convolution_2d.json.
example(
    "CONVOLUTION",
    [6, 8, 12, 14],
    InputTensor=np.arange(1, 10, dtype="f").reshape(1, 1, 3, 3),
    FilterTensor=np.full((1, 1, 2, 2), 0.5, "f"),
)


def floats(*shape):
    return Tensor("float32", shape)


refuse = partial(refusal, "CONVOLUTION", InputTensor=floats(1, 4, 5), FilterTensor=floats(6, 4, 3))
refuse("GroupCount is 0; it must divide", GroupCount=0)
refuse("GroupCount is 4; it must divide InputTensor's Sizes[1], 4, and Filter", GroupCount=4)
refuse("FilterTensor: Sizes[1] is 4; it must be 2", GroupCount=2)
refuse("FilterTensor: Sizes[0] is 6; it must be 4", Direction="backward")
refuse("FilterTensor: DimensionCount is 4; it must be 3", FilterTensor=floats(6, 4, 3, 3))
refuse("FilterTensor: Sizes[2] spans 7 with its dilation; it must fit", Dilations=[3])
refuse("Strides[0] is 0; it must be at least 1", Strides=[0])
refuse("DimensionCount is 2; it must be 1", Strides=[1, 1])
refuse("span more than 2^32 - 1 elements", StartPadding=[2**32 - 1])
refuse("BiasTensor: Sizes[1] is 4; it must be 6", BiasTensor=floats(1, 4, 1))
refuse(
    "StartPadding[0] and EndPadding[0] add up to 7; that must be less",
    FilterTensor=floats(4, 1, 3),
    Direction="backward",
    EndPadding=[7],
)
refusal(
    INTEGER,
    "InputZeroPointTensor: Sizes[0] is 4; it must be 1",
    InputTensor=Tensor("int8", (1, 4, 5)),
    InputZeroPointTensor=Tensor("int8", (4,)),
    FilterTensor=Tensor("int8", (6, 4, 3)),
)
