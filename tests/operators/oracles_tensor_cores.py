"""The products and convolutions again, with the kernels of the cooperative-matrix tiers."""

import directrix
import oracles_convolution as convolutions
import oracles_product as products
import pytest
from harness import Case, Given, Out, Tolerance, cases, fixed
from matrix_support import quantization, spoil, strides_in_order, tier

# Each suits fragments of 8 and of 16.
KNOBS = ("rows", "columns", "chunks", "down", "across", "slices", "overlap")
TILINGS = [
    (32, 32, 4, 2, 2, 1, 0),
    (32, 48, 4, 2, 1, 2, 0),
    (64, 16, 4, 2, 1, 1, 1),
    (16, 32, 16, 1, 2, 2, 1),
    (48, 32, 8, 1, 2, 2, 0),
]


def waves(draw):
    tiling = [f"waves.{n}={v}" for n, v in zip(KNOBS, draw.choice(TILINGS), strict=True)]
    rest = [f"matrix.split={draw.choice([1, 1, 2, 5])}", f"matrix.copy={draw.choice([0, 0, 1])}"]
    return ",".join([tier(1), "matrix.thin=0", "vector.count=0", *tiling, *rest])


def on_waves(make, types):
    """Another family's random case, with the types that tensor cores take."""

    def case(draw):
        draw.dtype = lambda name=None: draw.choice(
            [each for each in draw.field(name).data_types if each in types]
            or draw.field(name).data_types
        )
        made = make(draw)
        made.tune, made.plan = waves(draw) + ",depthwise.taps=0", "_waves"
        return made

    case.__name__ = "waves"
    return case


HALVES, BYTES = ["float16"], ["int8", "uint8"]
INTEGERS = products.INTEGER, products.TO_FLOAT, products.QUANTIZED
cases("GEMM", quick=2, full=40)(on_waves(products.random, HALVES))
cases(*INTEGERS, quick=1, full=16)(on_waves(products.integers, BYTES))
cases("CONVOLUTION", quick=3, full=48)(on_waves(convolutions.random, HALVES))
cases(convolutions.INTEGER, convolutions.QUANTIZED, quick=1, full=16)(
    on_waves(convolutions.integers, BYTES)
)


def aligned(draw, dtype, shape, *, special=False):
    """A batch of matrices whose rows or columns start at multiples of 16 elements."""
    transposed = draw.chance()
    inner, outer = (shape[1], shape[2]) if transposed else (shape[2], shape[1])
    pitch = -(-inner // 16) * 16
    strides = (pitch * outer, 1, pitch) if transposed else (pitch * outer, pitch, 1)
    values = draw.values(dtype, shape, broadcast=0)
    return Given(spoil(draw, values) if special else values, strides=strides)


def gemm(draw, dtype, tune, **more):
    batch = draw.integer(1, 2)
    m, k, n = (draw.choice([8 * draw.integer(1, 20), draw.integer(9, 150)]) for _ in range(3))
    special = dtype == "float16" and draw.chance(0.3)
    return Case(
        ATensor=aligned(draw, dtype, (batch, m, k), special=special),
        BTensor=aligned(draw, dtype, (batch, k, n), special=special),
        CTensor=draw.values(dtype, (batch, m, n), broadcast=0.5) if draw.chance() else None,
        OutputTensor=Out(strides=aligned(draw, dtype, (batch, m, n)).strides),
        Beta=0.5,
        tune=tune,
        plan="product_waves",
        **more,
    )


@cases("GEMM", quick=3, full=40)
def chunks(draw):
    return gemm(draw, "float16", waves(draw))


@cases("GEMM", quick=1, full=8)
def narrowed(draw):
    """Each operand is rounded to 11 bits."""
    flags, tolerance = ["allow_half_precision_computation"], Tolerance(relative=2**-10 + 2e-6)
    return gemm(draw, "float32", waves(draw), flags=flags, tolerance=tolerance)


@cases("GEMM", quick=1, full=2)
def float32_keeps_its_precision(draw):
    case = gemm(draw, "float32", waves(draw))
    case.plan = "product_tiles"
    return case


@cases(products.INTEGER, quick=1, full=16)
def chunks_of_bytes(draw):
    m, k, n = (draw.choice([16 * draw.integer(1, 12), draw.integer(9, 200)]) for _ in range(3))
    a_type, b_type = draw.choice(BYTES), draw.choice(BYTES)
    return Case(
        ATensor=aligned(draw, a_type, (1, m, k)),
        BTensor=aligned(draw, b_type, (1, k, n)),
        tune=waves(draw),
        plan="product_waves",
        **quantization(draw, "A", a_type, -2, m),
        **quantization(draw, "B", b_type, -1, n),
    )


def image(draw, dtype, shape):
    order = draw.choice([convolutions.LAST, convolutions.LAST, convolutions.FIRST])
    return Given(draw.values(dtype, shape, broadcast=0), strides=strides_in_order(shape, order))


def windows(draw, backward):
    """The sizes of the input, the filter and the output, and the fields that place the windows."""
    groups, inputs, outputs = (
        draw.choice([1, 1, 3]),
        draw.choice([16, 48]),
        draw.choice([8, 12, 40]),
    )
    pointwise = draw.chance(0.25)
    taps, strides, dilations, starts = (
        [least if pointwise else draw.integer(least, most) for _ in range(2)]
        for least, most in ((1, 4), (1, 3), (1, 2), (0, 1))
    )
    sizes, results = [draw.choice([8, 9, 12]) for _ in range(2)], []
    for size, tap, stride, dilation, start in zip(
        sizes, taps, strides, dilations, starts, strict=True
    ):
        reach = (tap - 1) * dilation - 2 * start
        results.append(
            (size - 1) * stride + reach + 1 if backward else (size - reach - 1) // stride + 1
        )
    channels = (groups * inputs, outputs) if backward else (groups * outputs, inputs)
    fields = {"Strides": strides, "Dilations": dilations, "GroupCount": groups}
    fields |= {"StartPadding": starts, "EndPadding": starts}
    return (2, groups * inputs, *sizes), (*channels, *taps), (2, groups * outputs, *results), fields


@cases("CONVOLUTION", quick=3, full=72)
def whole_channels(draw):
    """Also a backward convolution's passes, in the portable tier too."""
    backward, portable = draw.number % 2, draw.number % 6 == 5
    x, w, y, fields = windows(draw, backward)
    order = (1, 2, 3, 0) if backward else convolutions.LAST
    weights = draw.values("float16", w, broadcast=0)
    return Case(
        InputTensor=image(draw, "float16", x),
        FilterTensor=Given(weights, strides=strides_in_order(w, draw.choice([order, range(4)]))),
        BiasTensor=draw.values("float16", (1, y[1], 1, 1)),
        OutputTensor=Out(strides=image(draw, "float16", y).strides),
        Mode=draw.enum("Mode"),
        Direction="backward" if backward else "forward",
        tune=tier(0) if portable else waves(draw),
        plan="convolution_tiles" if portable else "convolution_waves",
        **fields,
    )


@cases(convolutions.INTEGER, quick=1, full=16)
def whole_channels_of_bytes(draw):
    x, w, y, fields = windows(draw, backward=False)
    x_type, w_type = draw.choice(BYTES), draw.choice(BYTES)
    return Case(
        InputTensor=image(draw, x_type, x),
        FilterTensor=image(draw, w_type, w),
        OutputTensor=Out(strides=image(draw, "int32", y).strides),
        tune=waves(draw),
        plan="convolution_waves",
        **quantization(draw, "Input", x_type, 0, 1),
        **quantization(draw, "Filter", w_type, 1, w[0]),
        **fields,
    )


def upsampled(draw):
    return Case(
        InputTensor=image(draw, "float16", (1, 16, 5, 6)),
        FilterTensor=draw.values("float16", (16, 8, 3, 1)),
        Direction="backward",
        Strides=[2, 1],
        StartPadding=[1, 0],
        EndPadding=[1, 0],
        OutputPadding=[3, 1],
        tune=waves(draw),
        plan="convolution_waves",
    )


def long_filter(draw):
    """It has more taps than a line has bits."""
    return Case(
        InputTensor=draw.values("float16", (2, 8, 70)),
        FilterTensor=draw.values("float16", (8, 8, 35)),
        StartPadding=[20],
        EndPadding=[9],
        tune=waves(draw),
        plan="convolution_waves",
    )


@cases("CONVOLUTION", quick=2, full=12)
def few_channels(draw):
    channels, backward = [3, 13, 1, 4][draw.number % 4], draw.number % 3 == 1
    x = image(draw, "float16", (2, channels, 11, 9))
    x.values = spoil(draw, x.values)
    return Case(
        InputTensor=x,
        FilterTensor=draw.values(
            "float16", (channels, 8, 5, 3) if backward else (8, channels, 5, 3)
        ),
        Direction="backward" if backward else "forward",
        Strides=[2, 2],
        StartPadding=[2, 1],
        EndPadding=[2, 1],
        tune=waves(draw) + ",matrix.copy=1,depthwise.taps=0",
        plan="convolution_waves" if channels == 4 else "matrix_pad",
    )


fixed("CONVOLUTION", "upsampled", upsampled)
fixed("CONVOLUTION", "long_filter", long_filter, quick=False)


def by_groups(draw):
    if directrix.default_device().info.kind == "software":
        pytest.skip("lavapipe lacks cooperative matrices of workgroup scope")
    size = draw.choice([64, 128])
    return f"{tier(2)},groups.m={size},groups.n={size},groups.threads=128"


@cases("GEMM", quick=1, full=24)
def groups(draw):
    batch, m, k, n = (
        draw.integer(1, 2),
        *(draw.choice([256, 8 * draw.integer(2, 50)]) for _ in "mkn"),
    )
    return Case(
        ATensor=aligned(draw, "float16", (batch, m, k), special=draw.chance(0.3)),
        BTensor=aligned(draw, "float16", (batch, k, n)),
        CTensor=draw.values("float16", (batch, m, n), broadcast=0.5) if draw.chance() else None,
        OutputTensor=Out(strides=(m * n, n, 1)),
        tune=by_groups(draw),
        plan="product_groups",
    )


@cases("GEMM", quick=0, full=6)
def groups_with_odd_rows(draw):
    """Each row ends within 16 bytes, whose rest the driver must neither add nor overwrite."""
    m, k, n = (2 * draw.integer(8, 150) + 1 for _ in "mkn")
    k_pitch, n_pitch = k + -k % 8, n + -n % 8
    return Case(
        ATensor=Given(draw.values("float16", (m, k), broadcast=0), strides=(k_pitch, 1)),
        BTensor=Given(draw.values("float16", (k, n), broadcast=0), strides=(1, k_pitch)),
        OutputTensor=Out(strides=(n_pitch, 1)),
        tune=by_groups(draw),
        plan="product_groups",
    )
