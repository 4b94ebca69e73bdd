"""GEMM, and the integer and quantised products of matrices."""

import itertools
from functools import partial

import numpy as np
from directrix.ml import Desc, Tensor
from harness import EXACT, Case, Given, Near, Out, Tolerance, cases, example, fixed, oracle, refusal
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

INTEGER = "MATRIX_MULTIPLY_INTEGER"
TO_FLOAT = "MATRIX_MULTIPLY_INTEGER_TO_FLOAT"
QUANTIZED = "QUANTIZED_LINEAR_MATRIX_MULTIPLY"

# A few roundings of the terms' total size, and an activation's own error.
SUMS = Tolerance(relative=2e-6, absolute=1e-6)


@oracle("GEMM", tolerance=SUMS)
def gemm(f):
    a, b = wide(f.ATensor), wide(f.BTensor)
    a = a.swapaxes(-1, -2) if f.TransA == "transpose" else a
    b = b.swapaxes(-1, -2) if f.TransB == "transpose" else b
    alpha, beta = (1 if factor is None else factor for factor in (f.Alpha, f.Beta))
    c = beta * wide(f.CTensor)
    y, magnitude = alpha * (a @ b) + c, abs(alpha) * (abs(a) @ abs(b)) + abs(c)
    fused = f.FusedActivation
    if fused is None or "SOFTMAX" not in fused.operator.name:
        return Near(activate(fused, y), magnitude)
    axes = tuple(fused.fields.get("Axes", [-1]))
    powers = np.exp(y - y.max(axes, keepdims=True))
    return Near(powers / powers.sum(axes, keepdims=True), magnitude.max())


def by_row(x, otherwise):
    return np.reshape(wide(x, otherwise), (-1, 1))


def by_column(x, otherwise):
    return np.reshape(wide(x, otherwise), -1)


def dequantized(f):
    a = (f.ATensor - by_row(f.AZeroPointTensor, 0)) * by_row(f.AScaleTensor, 1)
    b = (f.BTensor - by_column(f.BZeroPointTensor, 0)) * by_column(f.BScaleTensor, 1)
    return a, b


@oracle(INTEGER)
def integer(f):
    return np.matmul(*dequantized(f)).astype(np.int64).astype(np.int32)


@oracle(TO_FLOAT, tolerance=Tolerance(relative=2e-6))
def to_float(f):
    (a, b), bias = dequantized(f), wide(f.BiasTensor)
    return Near(a @ b + bias, abs(a) @ abs(b) + abs(bias))


# A value that is nearly a half may round either way.
@oracle(QUANTIZED, tolerance=Tolerance(integer=1))
def quantized(f):
    scale, zero_point = by_row(f.OutputScaleTensor, 1), by_row(f.OutputZeroPointTensor, 0)
    return quantize(np.matmul(*dequantized(f)), scale, zero_point, f.OutputTensor.dtype)


def sizes(draw):
    """The batch, m, k and n."""

    def size():
        return draw.choice([1, 3, draw.integer(4, 80), 4 * draw.integer(1, 36)])

    batch = tuple(draw.integer(1, 3) for _ in range(draw.rank() - 2))
    return batch, size(), size(), size()


def tuning(draw):
    tiles = "vector.count=0,matrix.thin=0,"
    return draw.choice(["", "vector.count=0", tiles, tiles + draw.choice(TILES)])


@cases("GEMM", quick=4, full=80)
def random(draw):
    dtype, (batch, m, k, n) = draw.dtype(), sizes(draw)
    trans_a, trans_b = draw.enum("TransA"), draw.enum("TransB")
    a = draw.values(dtype, batch + ((k, m) if trans_a == "transpose" else (m, k)))
    b = draw.values(dtype, batch + ((n, k) if trans_b == "transpose" else (k, n)))
    fused = activation(draw.choice(ACTIVATIONS)) if draw.chance(0.4) else None
    if fused is None and draw.chance(0.4):
        a, b = spoil(draw, a), spoil(draw, b)
    return Case(
        ATensor=a,
        BTensor=b,
        CTensor=draw.values(dtype, (*batch, m, n), broadcast=0.5) if draw.chance() else None,
        TransA=trans_a,
        TransB=trans_b,
        Alpha=draw.choice([1.0, -0.5, 3.0]),
        Beta=draw.choice([1.0, 0.0, -2.5]),
        FusedActivation=fused,
        tune=tuning(draw),
        shuffle=draw.chance(0.7),
    )


@cases(INTEGER, TO_FLOAT, QUANTIZED, quick=2, full=30)
def integers(draw):
    batch, m, k, n = sizes(draw)
    a_type, b_type, y_type = draw.dtype(), draw.dtype("BTensor"), draw.dtype("OutputTensor")
    wide_inputs = "32" in a_type + b_type or "16" in a_type + b_type
    y_type = "float32" if wide_inputs else y_type
    scale_type = y_type if draw.name == TO_FLOAT else "float32"
    fields = quantization(draw, "A", a_type, -2, m, 0.01, scale_type)
    fields |= quantization(draw, "B", b_type, -1, n, 0.01, scale_type)
    fields |= quantization(draw, "Output", y_type, -2, m, 0.03 * k**0.5)
    if draw.name == TO_FLOAT and draw.chance():
        fields["BiasTensor"] = draw.values(y_type, (*batch, m, n), broadcast=0.5)
    return Case(
        ATensor=draw.values(a_type, (*batch, m, k), special=True),
        BTensor=draw.values(b_type, (*batch, k, n), special=True),
        OutputTensor=Out(y_type),
        tune=tuning(draw),
        shuffle=draw.chance(0.7),
        **fields,
    )


def vectors(trans_a, trans_b, order, tile, draw):
    """Every tensor moves in vectors, over more than one tile each way."""
    dtype, (m, k, n) = draw.choice(["float32", "float16"]), (140, 36, 132)
    return Case(
        ATensor=draw.values(dtype, (k, m) if trans_a == "transpose" else (m, k), broadcast=0),
        BTensor=draw.values(dtype, (n, k) if trans_b == "transpose" else (k, n), broadcast=0),
        OutputTensor=Out(strides=strides_in_order((m, n), order)),
        TransA=trans_a,
        TransB=trans_b,
        tune=tile,
        plan="product_tiles",
    )


LAYOUTS = list(itertools.product(["none", "transpose"], ["none", "transpose"], [(0, 1), (1, 0)]))
for number, tile in enumerate(TILES):
    make = partial(vectors, *LAYOUTS[number % len(LAYOUTS)], tile)
    fixed("GEMM", f"vectors{number}", make, quick=number in (7, 8))


@cases("GEMM", INTEGER, quick=2, full=24)
def tilings(draw):
    dtype, (batch, m, k, n) = draw.dtype(), sizes(draw)
    knobs = {
        "tile_m": [32, 64, 128, 256],
        "tile_n": [32, 64, 128, 256],
        "tile_k": [8, 16, 32],
        "thread_m": [4, 8, 16],
        "thread_n": [4, 8, 16],
        "buffers": [1, 2],
        "ahead": [1],
        "dots": [0, 1],
    }
    return Case(
        ATensor=draw.values(dtype, (*batch, m, k)),
        BTensor=draw.values(dtype, (*batch, k, n)),
        tune="matrix.tier=0,vector.count=0,matrix.thin=0," + some_knobs(draw, "matrix", knobs),
        plan="product_tiles",
        **quantization(draw, "A", dtype, -2, m) | quantization(draw, "B", dtype, -1, n),
    )


@cases("GEMM", INTEGER, quick=4, full=60)
def few_vectors(draw):
    """The matrix is a or b, and runs along k or across it."""
    count, lines = draw.choice([1, 1, 2, 3, 4, 8]), draw.choice([draw.integer(16, 99), 64, 200])
    k = draw.choice([draw.integer(16, 300), 4 * draw.integer(4, 99), 16 * draw.integer(1, 150)])
    m, n = (count, lines) if draw.number // 2 % 2 else (lines, count)
    dtype, batch = draw.dtype(), draw.choice([(), (), (2,)])

    def matrix(*shape):
        values = draw.values(dtype, batch + shape, broadcast=0)
        values = spoil(draw, values) if "float" in dtype and draw.chance(0.2) else values
        order = [*range(len(batch)), *draw.choice([(-2, -1), (-1, -2)])]
        return Given(values, strides=strides_in_order(values.shape, order))

    knobs = {
        "threads": [32, 256],
        "parts": [1, 4, 64],
        "lines": [1, 2, 4],
        "turns": [2, 3],
        "splits": [1, 1, 3],
        "waves": [0, 1],
    }
    fields = quantization(draw, "A", dtype, -2, m) | quantization(draw, "B", dtype, -1, n)
    if draw.name == "GEMM":
        fields["CTensor"] = draw.values(dtype, (*batch, m, n), broadcast=0.5)
    return Case(
        ATensor=matrix(m, k),
        BTensor=matrix(k, n),
        tune=some_knobs(draw, "vector", knobs),
        plan="product_vector",
        **fields,
    )


def shared_weights(rows, kernel, draw):
    """A batch that shares b is planned as more rows."""
    return Case(
        ATensor=draw.values("float32", (3, 2, rows, 20), broadcast=0),
        BTensor=np.broadcast_to(draw.values("float32", (20, 24), broadcast=0), (3, 2, 20, 24)),
        CTensor=np.broadcast_to(draw.values("float32", (24,)), (3, 2, rows, 24)),
        plan=kernel,
    )


fixed("GEMM", "shared_by_vectors", partial(shared_weights, 1, "product_vector"), quick=False)
fixed("GEMM", "shared_by_rows", partial(shared_weights, 2, "product_tiles"))


def long_sums(m, n, trans_b, kernel, draw, tune=""):
    """Small whole numbers, whose sums are exact in any order."""
    k = 70001
    return Case(
        ATensor=draw.values("int8", (m, k), -3, 3, broadcast=0).astype("f"),
        BTensor=draw.values("int8", (n, k) if trans_b == "transpose" else (k, n), -3, 3).astype(
            "f"
        ),
        TransB=trans_b,
        tolerance=EXACT,
        tune=tune,
        plan=kernel,
    )


NO_VECTORS = {"tune": "vector.count=0"}
fixed("GEMM", "vector", partial(long_sums, 1, 5, "transpose", "product_split"))
fixed("GEMM", "thin", partial(long_sums, 1, 5, "transpose", "product_thin", **NO_VECTORS))
fixed("GEMM", "vector_across", partial(long_sums, 2, 70, "none", "product_vector"), quick=False)
fixed("GEMM", "long", partial(long_sums, 4, 5, "none", "product_tiles", **NO_VECTORS), quick=False)


def softmax(name, axes, draw):
    a, b = draw.values("float32", (2, 5, 7)), draw.values("float32", (2, 7, 9))
    return Case(ATensor=a, BTensor=b, FusedActivation=Desc(name, **axes))


fixed("GEMM", "softmax", partial(softmax, "ACTIVATION_SOFTMAX", {}), quick=False)
fixed("GEMM", "softmax1", partial(softmax, "ACTIVATION_SOFTMAX1", {"Axes": [0, 1]}))

# DxDispatch's dml_gemm.json.
example(
    "GEMM",
    [6, 7, 8, 10, 12, 14, 14, 17, 20],
    ATensor=np.array([[1], [2], [3]], "f"),
    BTensor=np.array([[4, 5, 6]], "f"),
    CTensor=np.full((3, 3), 2, "f"),
)

ONE = np.ones(1, "f")
fixed(
    QUANTIZED,
    "halves",
    Case(
        ATensor=np.array([[1], [3], [5], [-1], [-3], [127], [-128]], "int8"),
        AScaleTensor=ONE,
        BTensor=np.array([[1, 4]], "uint8"),
        BScaleTensor=ONE,
        OutputScaleTensor=2 * ONE,
        OutputZeroPointTensor=np.ones(1, "int8"),
        OutputTensor=Out("int8"),
        expected=[1, 3, 3, 7, 3, 11, 1, -1, -1, -5, 65, 127, -63, -128],
        tolerance=EXACT,
    ),
)

# These sums pass 2^31.
LARGE = {"ATensor": np.full((1, 40000), 255, "uint8"), "BTensor": np.full((40000, 1), 255, "uint8")}
fixed(INTEGER, "wraps", Case(**LARGE), quick=False)
fixed(TO_FLOAT, "does_not_wrap", Case(**LARGE, AScaleTensor=ONE, BScaleTensor=ONE), quick=False)
# Small groups make each thread's sum long, and large ones without waves the sum of those sums.
# Many turns leave many terms after the last whole round.
for threads, waves in ((32, 1), (128, 0), (128, 1), (256, 1), (1024, 0)):
    fixed(
        TO_FLOAT,
        f"long_sum_{threads}_threads_{waves}_waves",
        Case(
            **LARGE,
            AScaleTensor=ONE,
            BScaleTensor=ONE,
            tune=f"vector.threads={threads},vector.waves={waves},vector.splits=1,vector.turns=16",
        ),
        quick=not waves,
    )


def floats(*shape):
    return Tensor("float32", shape)


def signed(*shape):
    return Tensor("int8", shape)


gemm_refusal = partial(refusal, "GEMM", ATensor=floats(2, 3), BTensor=floats(3, 4))
gemm_refusal("BTensor: Sizes[1] is 4; it must be 3, to match ATensor", TransB="transpose")
gemm_refusal("BTensor: DimensionCount is 3; it must be 2", BTensor=floats(1, 3, 4))
gemm_refusal("BTensor: DataType is FLOAT16; it must be FLOAT32", BTensor=Tensor("float16", (3, 4)))
gemm_refusal("CTensor: Sizes[0] is 1; it must be 2", CTensor=floats(1, 4))
gemm_refusal("Axes[1] is 2", FusedActivation=Desc("ACTIVATION_SOFTMAX1", Axes=[0, 2]))

integer_refusal = partial(refusal, INTEGER, ATensor=signed(2, 3), BTensor=signed(3, 4))
integer_refusal("AZeroPointTensor: Sizes[1] is 2; it must be 1", AZeroPointTensor=signed(1, 2))
integer_refusal("BZeroPointTensor: Sizes[0] is 3; it must be 1 or 4", BZeroPointTensor=signed(3))
integer_refusal("BZeroPointTensor: DataType is UINT8", BZeroPointTensor=Tensor("uint8", (1,)))
