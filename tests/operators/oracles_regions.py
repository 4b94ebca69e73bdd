"""The operators on regions of interest. Autograd gives the gradients."""

import math
from fractions import Fraction

import numpy as np
import torch
from directrix.ml import Tensor
from harness import Case, Near, Out, Tolerance, cases, example, fixed, oracle, refusal

# A float32 coordinate below 64 is good to 4e-6 of a pixel, and so is each weight.
WEIGHTS = Tolerance(relative=2e-5)


def given(value, otherwise):
    return otherwise if value is None else value


def side_weights(f, start, end, bins, size):
    """For each bin and sample along one side: each pixel's weight, and whether it is in bounds."""
    wanted = min(math.ceil((end - start).item() / bins), f.MaximumSamplesPerOutput)
    total = bins * max(wanted, f.MinimumSamplesPerOutput, 1)
    steps = torch.arange(total, dtype=torch.float64) - given(f.OutputPixelOffset, -0.5)
    if f.AlignRegionsToCorners and total == 1:
        offsets = (end - start)[None] / 2
    else:
        offsets = steps * (end - start) / (total - bool(f.AlignRegionsToCorners))
    places = (start + offsets).reshape(bins, -1)
    points = places - given(f.InputPixelOffset, 0.5)
    clamped, pixels = points.clamp(0, size - 1)[..., None], torch.arange(size)
    if f.InterpolationMode == "linear":
        # On a pixel's centre, the slope is the one towards the next pixel.
        low = clamped.detach().floor()
        share = (clamped - low) * (low < size - 1)
        weights = (pixels == low) * (1 - share) + (pixels == low + 1) * share
    else:
        weights = (pixels == (clamped - 0.5).ceil()) + 0 * clamped
    return weights, (places >= 0) & (places <= size)


def align(f, x, boxes, height, width):
    results = []
    for box, batch in zip(boxes.reshape(-1, 4), f.BatchIndicesTensor.flat, strict=True):
        columns, across = side_weights(f, *box[0::2] * given(f.SpatialScaleX, 1), width, x.shape[3])
        rows, down = side_weights(f, *box[1::2] * given(f.SpatialScaleY, 1), height, x.shape[2])
        image = x[min(int(batch), len(x) - 1)]
        samples = torch.einsum("ish,chw,jtw->cijst", rows, image, columns)
        inside = down[:, None, :, None] & across[None, :, None, :]
        samples = torch.where(inside, samples, f.OutOfBoundsInputValue or 0).flatten(3)
        results.append(samples.max(3).values if f.ReductionFunction == "max" else samples.mean(3))
    return torch.stack(results)


def wide(array):
    return torch.tensor(array.astype(np.float64), requires_grad=True)


@oracle("ROI_ALIGN", "ROI_ALIGN1", tolerance=WEIGHTS)
def aligned(f):
    y = align(f, wide(f.InputTensor), wide(f.ROITensor), *f.OutputTensor.shape[2:])
    return Near(y.detach().numpy(), float(np.abs(f.InputTensor).max()))


@oracle("ROI_ALIGN_GRAD", tolerance=WEIGHTS)
def align_gradient(f):
    x = wide(np.zeros(f.OutputGradientTensor.shape) if f.InputTensor is None else f.InputTensor)
    boxes, gradient = wide(f.ROITensor), f.InputGradientTensor.astype(np.float64)
    align(f, x, boxes, *gradient.shape[2:]).backward(torch.tensor(gradient))
    largest = max(np.abs(gradient).max(), x.grad.abs().max().item())
    terms = np.abs(gradient).sum((1, 2, 3)).max()
    return {
        "OutputGradientTensor": Near(x.grad.numpy(), largest),
        "OutputROIGradientTensor": Near(boxes.grad.numpy(), terms),
    }


@oracle("ROI_POOLING")
def pooled(f):
    def pixel(coordinate):
        return int(math.copysign(abs(coordinate * f.SpatialScale) + 0.5, coordinate))

    def bins(start, end, count):
        step = Fraction(max(pixel(end) - pixel(start) + 1, 1), count)
        ends = [(math.floor(i * step), math.ceil((i + 1) * step)) for i in range(count)]
        return [slice(*(max(pixel(start) + end, 0) for end in pair)) for pair in ends]

    x, (width, height), boxes = f.InputTensor, f.PooledSize, f.ROITensor.reshape(-1, 5).tolist()
    y = np.zeros((len(boxes), x.shape[1], height, width))
    for number, (batch, left, top, right, bottom) in enumerate(boxes):
        for i, rows in enumerate(bins(top, bottom, height)):
            for j, columns in enumerate(bins(left, right, width)):
                part = x[min(int(batch), len(x) - 1), :, rows, columns]
                y[number, :, i, j] = part.max((1, 2)) if part.size else 0
    return y


def draw_boxes(draw, count, shape):
    """In quarters of a pixel; some are inverted or empty, and some pass the image's edges."""
    most = np.array([shape[3], shape[2]] * 2) * 4 + 12
    boxes = draw.rng.integers(-12, most, (count, 4)) / 4
    return np.where(draw.rng.random((count, 1)) < 0.1, boxes[:, [0, 1, 0, 1]], boxes)


def draw_image_shape(draw):
    return (*draw.shape(2, 6), draw.choice([1, 5, 19]), draw.choice([1, 8, 21]))


def with_ones(draw, array, dtype):
    return array.astype(dtype).reshape((1,) * draw.integer(0, 4 - array.ndim) + array.shape)


def alignment(draw, count):
    dtype, shape = draw.dtype(), draw_image_shape(draw)
    binned, least = (count, shape[1], draw.integer(1, 4), draw.integer(1, 5)), draw.integer(0, 2)
    batches = draw.rng.integers(0, shape[0] + 1, count)
    fields = {
        "InputTensor": draw.values(dtype, shape, broadcast=0),
        "ROITensor": with_ones(draw, draw_boxes(draw, count, shape), dtype),
        "BatchIndicesTensor": with_ones(draw, batches, draw.dtype("BatchIndicesTensor")),
        "OutputTensor": Out(shape=binned),
        "InputGradientTensor": draw.values(dtype, binned),
        "OutputGradientTensor": Out(shape=shape),
        "OutputROIGradientTensor": Out(),
        "ReductionFunction": ["average", "max"][draw.number // 2 % 2],
        "InterpolationMode": draw.choice(["linear", "linear", "nearest_neighbor"]),
        "SpatialScaleX": draw.choice([1, 0.5]),
        "SpatialScaleY": draw.choice([1, 1.25]),
        "InputPixelOffset": draw.choice([0, 0.5]),
        "OutputPixelOffset": draw.choice([0, -0.5]),
        "OutOfBoundsInputValue": draw.choice([0, -1.5]),
        "MinimumSamplesPerOutput": least,
        "MaximumSamplesPerOutput": draw.choice([max(least, 1), 3, 2**32 - 1]),
        "AlignRegionsToCorners": draw.chance(),
    }
    return {name: value for name, value in fields.items() if draw.has(name)}


@cases("ROI_ALIGN", "ROI_ALIGN1", "ROI_ALIGN_GRAD", quick=3, full=32)
def alignments(draw):
    fields = alignment(draw, draw.integer(1, 6))
    if draw.name == "ROI_ALIGN_GRAD" and draw.chance(0.3):
        del fields[draw.choice(["OutputGradientTensor", "OutputROIGradientTensor"])]
    return Case(tune=f"move.turns={draw.choice([1, 2])}", **fields)


@cases("ROI_POOLING")
def poolings(draw):
    dtype, shape, count = draw.dtype(), draw_image_shape(draw), draw.integer(1, 9)
    batches = draw.rng.integers(0, shape[0] + 1, (count, 1))
    return Case(
        InputTensor=draw.values(dtype, shape, special=0.02),
        ROITensor=with_ones(draw, np.hstack([batches, draw_boxes(draw, count, shape)]), dtype),
        SpatialScale=draw.choice([1, 0.5, 2]),
        PooledSize=(draw.integer(1, 5), draw.integer(1, 4)),
    )


def more_regions_than_threads(draw):
    return Case(tune="move.threads=32", **alignment(draw, 70))


fixed("ROI_ALIGN_GRAD", "many", more_regions_than_threads)

SAMPLED = {
    "ReductionFunction": "average",
    "InterpolationMode": "nearest_neighbor",
    "MinimumSamplesPerOutput": 1,
    "MaximumSamplesPerOutput": 1,
}
QUARTERS = SAMPLED | {
    "ROITensor": np.float32([[0, 0, 2, 2], [2, 0, 4, 2], [0, 2, 2, 4], [2, 2, 4, 4]]),
    "BatchIndicesTensor": np.zeros(4, np.uint32),
}
example(
    "ROI_ALIGN1",
    [1, 1, 2, 3, 3, 4, 9, 9, 10, 11, 11, 12],
    InputTensor=np.arange(1, 17, dtype=np.float32).reshape(1, 1, 4, 4),
    OutputTensor=Out(shape=(4, 1, 1, 3)),
    **QUARTERS,
)
example(
    "ROI_ALIGN_GRAD",
    [3, 3, 9, 6, 0, 0, 0, 0, 15, 9, 21, 12, 0, 0, 0, 0],
    InputGradientTensor=np.arange(1, 13, dtype=np.float32).reshape(4, 1, 1, 3),
    OutputGradientTensor=Out(shape=(1, 1, 4, 4)),
    **QUARTERS,
)

# Worked by hand from the formulas on the page, along a row of pixels 1, 2, 4 and 8.
for key, (left, right, most, result) in {
    "before the edge": (-0.5, 0, 1, 100),
    "past the edge": (4, 4.5, 1, 100),
    "inverted": (4, 0, 4, 2),
    "wider than the image": (0, 8, 8, (15 + 400) / 8),
}.items():
    example(
        "ROI_ALIGN",
        [result],
        key=key,
        InputTensor=np.float32([[[[1, 2, 4, 8]]]]),
        ROITensor=np.float32([[left, 0, right, 1]]),
        BatchIndicesTensor=np.uint32([0]),
        OutputTensor=Out(shape=(1, 1, 1, 1)),
        OutOfBoundsInputValue=100,
        **SAMPLED | {"MaximumSamplesPerOutput": most},
    )
# The last sample lies on the edge, and float32 rounds it to just outside.
fixed(
    "ROI_ALIGN1",
    "on the edge",
    Case(
        expected=[1] * 8,
        InputTensor=np.float32([[[[1, 2, 4, 8]]]]),
        ROITensor=np.float32([[0.37, 0, 0, 1]]),
        BatchIndicesTensor=np.uint32([0]),
        OutputTensor=Out(shape=(1, 1, 1, 8)),
        InputPixelOffset=0,
        OutputPixelOffset=0,
        AlignRegionsToCorners=True,
        **SAMPLED,
    ),
)
# As TensorFlow's CropAndResizeGradBoxes uses it. The samples lie at 0.5, 1.5 and 2.5, where the
# slopes are 1, 2 and 4; each corner takes its share of them, times the scale.
fixed(
    "ROI_ALIGN_GRAD",
    "corners",
    Case(
        expected={"OutputROIGradientTensor": [4 * (1 + 2 / 2), 0, 4 * (2 / 2 + 4), 0]},
        InputTensor=np.float32([[[[1, 2, 4, 8, 16]]]]),
        InputGradientTensor=np.ones((1, 1, 1, 3), np.float32),
        ROITensor=np.float32([[0.125, 0, 0.625, 1]]),
        BatchIndicesTensor=np.uint32([0]),
        OutputROIGradientTensor=Out(),
        SpatialScaleX=4,
        SpatialScaleY=0,
        InputPixelOffset=0,
        OutputPixelOffset=0,
        AlignRegionsToCorners=True,
        **SAMPLED | {"InterpolationMode": "linear"},
    ),
)

IMAGE, BOXES = Tensor("float32", (2, 1, 4, 4)), Tensor("float32", (2, 4))
LISTED = SAMPLED | {"ROITensor": BOXES, "BatchIndicesTensor": Tensor("uint32", (2,))}
for message, change in {
    "ReductionFunction is SUM; it must be AVERAGE or MAX": {"ReductionFunction": "sum"},
    "MaximumSamplesPerOutput is 1; it must be at least 2": {"MinimumSamplesPerOutput": 2},
    "BatchIndicesTensor: Sizes[0] is 3": {"BatchIndicesTensor": Tensor("uint32", (3,))},
}.items():
    refusal("ROI_ALIGN", message, InputTensor=IMAGE, OutputTensor=IMAGE, **LISTED | change)
refusal("ROI_ALIGN_GRAD", "at least one must be given", InputGradientTensor=IMAGE, **LISTED)
refusal(
    "ROI_ALIGN_GRAD",
    "InputTensor is NULL; it is needed for OutputROIGradientTensor",
    InputGradientTensor=IMAGE,
    OutputROIGradientTensor=BOXES,
    **LISTED,
)
refusal(
    "ROI_POOLING",
    "ROITensor: Sizes[1] is 4; it must be 5",
    InputTensor=IMAGE,
    ROITensor=BOXES,
    PooledSize=(2, 2),
)
