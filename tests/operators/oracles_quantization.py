"""Quantising and dequantising by element."""

import numpy as np
from directrix.ml import Tensor
from harness import Case, Out, Tolerance, cases, example, fixed, limits, oracle, refusal

QUANTIZE, DEQUANTIZE = "ELEMENT_WISE_QUANTIZE_LINEAR", "ELEMENT_WISE_DEQUANTIZE_LINEAR"
ADD, DYNAMIC = "ELEMENT_WISE_QUANTIZED_LINEAR_ADD", "DYNAMIC_QUANTIZE_LINEAR"
CLOSE = Tolerance(relative=3e-7)


def real(x):
    return np.float64(0) if x is None else x.astype(np.float64)


def quantized(steps, zero, dtype, doubt=0):
    """Exact, except where float32's errors, of size `doubt`, could reach a half from beside it."""
    gap = np.abs(steps % 1 - 0.5)
    unsure = (gap < doubt) | ((gap > 0) & (gap < 3e-7 * np.abs(steps)))
    whole = np.clip(np.rint(np.where(np.isnan(steps), 0, steps)) + zero, *limits(dtype))
    return np.ma.array(whole.astype(int), mask=unsure)


def scale_and_zero(f):
    if not f.QuantizationTensors:
        return real(f.ScaleTensor), real(f.ZeroPointTensor)
    block = np.ones(np.array(f.InputTensor.shape) // f.QuantizationTensors[0].shape)
    scale, *zero = (np.kron(real(x), block) for x in f.QuantizationTensors)
    return scale, zero[0] if zero else 0


@oracle(QUANTIZE, "QUANTIZE")
def quantize(f):
    scale, zero = scale_and_zero(f)
    return quantized(real(f.InputTensor) / scale, zero, f.OutputTensor.dtype)


@oracle(DEQUANTIZE, "DEQUANTIZE", tolerance=CLOSE)
def dequantize(f):
    scale, zero = scale_and_zero(f)
    return (real(f.InputTensor) - zero) * scale


@oracle(ADD)
def add(f):
    a = (real(f.ATensor) - real(f.AZeroPointTensor)) * real(f.AScaleTensor)
    b = (real(f.BTensor) - real(f.BZeroPointTensor)) * real(f.BScaleTensor)
    scale, zero = real(f.OutputScaleTensor), real(f.OutputZeroPointTensor)
    doubt = 3e-7 * (np.abs(a) + np.abs(b)) / scale
    return quantized((a + b) / scale, zero, f.OutputTensor.dtype, doubt)


@oracle(DYNAMIC, tolerance=Tolerance(relative=5e-7))
def dynamic(f):
    x, dtype = real(f.InputTensor), f.OutputTensor.dtype
    low, high = min(x.min(), 0), max(x.max(), 0)
    scale = (high - low) / 255 or 1
    zero = limits(dtype)[0] - np.rint(low / scale)
    single = np.ones((1,) * x.ndim)
    return {
        "OutputTensor": quantized(x / scale, zero, dtype, 2e-4),
        "OutputScaleTensor": single * scale,
        "OutputZeroPointTensor": single * zero,
    }


def maybe(draw, dtype, shape):
    return draw.values(dtype, shape, special=True) if draw.chance(0.7) else None


def scales(draw, shape, dtype=None):
    return draw.values(
        dtype or draw.choice(["float32", "float16"]), shape, 0.01, 0.5, broadcast=0.5
    )


def source(draw, shape):
    """The input, the quantised type, and the output where the caller chooses its type."""
    dtype = draw.dtype()
    if "DEQUANTIZE" in draw.name:
        return draw.values(dtype, shape, special=True), dtype, None
    out = Out(draw.dtype("OutputTensor"))
    return draw.values(dtype, shape, -9, 9, special=True), out.dtype, out


@cases(QUANTIZE, DEQUANTIZE, quick=2, full=24)
def by_element(draw):
    shape = draw.shape()
    x, dtype, out = source(draw, shape)
    zero = maybe(draw, dtype, shape)
    return Case(
        InputTensor=x, ScaleTensor=scales(draw, shape), ZeroPointTensor=zero, OutputTensor=out
    )


@cases("QUANTIZE", "DEQUANTIZE", quick=4, full=40)
def by_block(draw):
    blocks = draw.shape(elements=200)
    shape = list(blocks)
    for _ in range(draw.integer(0, 2)):
        shape[draw.choice([-1, draw.integer(0, len(shape) - 1)])] *= draw.choice([2, 3, 8, 32])
    x, dtype, out = source(draw, shape)
    zero = maybe(draw, dtype, blocks)
    return Case(
        InputTensor=x,
        QuantizationType="scale" if zero is None else "scale_zero_point",
        QuantizationTensors=[scales(draw, blocks)] + ([] if zero is None else [zero]),
        OutputTensor=out,
    )


@cases(ADD)
def sums(draw):
    shape = draw.shape()
    single, fields = (1,) * len(shape), {}
    for name in ("A", "B", "Output"):
        dtype = draw.dtype("ATensor")
        fields[name + "Tensor"] = Out(dtype) if name == "Output" else draw.values(dtype, shape)
        fields[name + "ScaleTensor"] = scales(draw, single, "float32")
        fields[name + "ZeroPointTensor"] = maybe(draw, dtype, single)
    return Case(**fields)


@cases(DYNAMIC, quick=1, full=16)
def ranges(draw):
    span = draw.choice([(-3, 5), (1, 2), (-7, -1)])
    x = draw.values(draw.dtype(), draw.shape(elements=draw.choice([300, 100000])), *span)
    return Case(InputTensor=x, OutputTensor=Out(draw.dtype("OutputTensor")))


def weights(draw):
    return Case(
        InputTensor=draw.values("int4", (9, 128), broadcast=0),
        QuantizationType="scale",
        QuantizationTensors=[draw.values("float16", (9, 4), broadcast=0)],
        plan="x8 (WHOLE, REPEATED)",
    )


fixed("DEQUANTIZE", "weights", weights)
for scale_type, out_type in [("float16", "float32"), ("float32", "float16")]:
    fixed(
        "DEQUANTIZE",
        f"{scale_type}-to-{out_type}",
        Case(
            InputTensor=np.int8([-128, 127, 3, 77]),
            QuantizationType="scale",
            QuantizationTensors=[np.array([0.1, 0.3], scale_type)],
            OutputTensor=Out(out_type),
        ),
    )
fixed(DYNAMIC, "zeros", Case(InputTensor=np.zeros(5, np.float32), OutputTensor=Out("int8")))
example(
    QUANTIZE,
    [0, 2, 2, 4, -2, 127, 0],
    key="halves",
    InputTensor=np.float32([1.5, 4.5, 7.5, 10.5, -7.5, np.inf, np.nan]),
    ScaleTensor=np.broadcast_to(np.float32(3), 7),
    OutputTensor=Out("int8"),
)

REAL, BYTES = Tensor("float32", (2, 6)), Tensor("int8", (2, 6))


def refuse_blocks(message, kind, *tensors):
    fields = {"QuantizationType": kind, "QuantizationTensors": list(tensors)}
    refusal("DEQUANTIZE", message, InputTensor=BYTES, **fields)


refuse_blocks("QuantizationType is NONE", "none")
refuse_blocks("QuantizationTensorCount is 1; for SCALE_ZERO_POINT", "scale_zero_point", REAL)
refuse_blocks("Sizes[1] is 4; it must divide", "scale", Tensor("float32", (2, 4)))
refuse_blocks("a scale must be FLOAT32", "scale", BYTES)
refuse_blocks("[1]: DataType is UINT4", "scale_zero_point", REAL, Tensor("uint4", (2, 6)))
refusal(
    DEQUANTIZE, "ScaleTensor: Sizes[0]", InputTensor=BYTES, ScaleTensor=Tensor("float32", (1, 6))
)
SCALES = dict.fromkeys(["AScaleTensor", "BScaleTensor", "OutputScaleTensor"], REAL)
refusal(ADD, "AScaleTensor: Sizes[0] is 2", ATensor=BYTES, BTensor=BYTES, **SCALES)
