"""The element-wise operators on numbers, truth values and bits."""

import math
from functools import partial

import numpy as np
from directrix import ml
from directrix.ml import Tensor
from harness import BITS, EXACT, Case, Near, Out, Tolerance, cases, example, fixed, oracle, refusal

E = "ELEMENT_WISE_"
# The transcendental functions are within a few units in the last place.
CLOSE = Tolerance(relative=1e-6)


def named(table):
    return [E + name for name in table]


def entry(table, f):
    return table[f.name.removeprefix(E)]


def is_float(x):
    return x.dtype.kind == "f"


def wide(x):
    return x.astype(np.float64) if is_float(x) else x


def each(function, *arrays):
    """By Python's own numbers, whose integers do not overflow."""
    return np.vectorize(function, otypes=[object])(*(x.astype(object) for x in arrays))


def wrap(numbers, dtype):
    return (numbers % 2**64).astype(np.uint64).astype(dtype)


def saturate(x, dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    whole = each(lambda v: 0 if math.isnan(v) else int(min(max(v, least), most)), np.asarray(x))
    return whole.astype(dtype)


def scaled(f):
    x = f.InputTensor
    if not f.ScaleBias:
        return wide(x)
    real = np.float32 if x.dtype == np.float32 or x.itemsize < 4 else np.float64
    scale, bias = np.float32(f.ScaleBias).astype(real)
    y = x.astype(real) * scale + bias
    return wide(y) if is_float(x) else saturate(y, x.dtype)


def bound(value, x):
    """A FLOAT field as a bound on x."""
    return np.float32(value) if is_float(x) else saturate(np.float32(value), x.dtype)


def clip(x, low, high):
    x = x if math.isnan(high) else np.minimum(x, bound(high, x))
    return x if math.isnan(low) else np.maximum(x, bound(low, x))


def rounded(x, f):
    if f.RoundingMode == "toward_zero":
        return np.trunc(x)
    return np.trunc(x + np.copysign(0.5, x)) if f.RoundingMode == "toward_infinity" else np.rint(x)


EXACT_UNARY = {
    "IDENTITY": lambda x, f: x if f.ScaleBias else f.InputTensor,
    "ABS": lambda x, _: np.abs(x),
    "NEGATE": lambda x, _: -x,
    "SIGN": lambda x, _: (x > 0).astype(x.dtype) - (x < 0),
    "CEIL": lambda x, _: np.ceil(x),
    "FLOOR": lambda x, _: np.floor(x),
    "ROUND": rounded,
    "CLIP": lambda x, f: clip(x, f.Min, f.Max),
    "CLIP1": lambda x, f: np.maximum(np.minimum(x, f.Max), f.Min),
    "THRESHOLD": lambda x, f: clip(x, f.Min, math.nan),
}
FUNCTIONS = {
    **{name: getattr(np, name.lower()) for name in ["EXP", "LOG", "SQRT"]},
    **{name: getattr(np, name.lower()) for name in ["SIN", "COS", "TAN", "SINH", "COSH", "TANH"]},
    **{"A" + name: getattr(np, "arc" + name.lower()) for name in ["SIN", "COS", "TAN"]},
    **{"A" + name: getattr(np, "arc" + name.lower()) for name in ["SINH", "COSH", "TANH"]},
    "RECIP": np.reciprocal,
    "ERF": np.vectorize(math.erf),
}


@oracle(*named(EXACT_UNARY))
def exact_unary(f):
    return entry(EXACT_UNARY, f)(scaled(f), f)


@oracle(*named(FUNCTIONS), tolerance=CLOSE)
def function(f):
    return entry(FUNCTIONS, f)(scaled(f))


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


# For floats, and for Python's integers.
BINARY = {
    "ADD": (np.add, lambda a, b: a + b),
    "SUBTRACT": (np.subtract, lambda a, b: a - b),
    "MULTIPLY": (np.multiply, lambda a, b: a * b),
    "MAX": (np.maximum, max),
    "MIN": (np.minimum, min),
    "MEAN": (lambda a, b: (a + b) / 2, lambda a, b: quotient(a + b, 2)),
    "MODULUS_TRUNCATE": (np.fmod, lambda a, b: a - b * quotient(a, b)),
    "MODULUS_FLOOR": (np.mod, lambda a, b: a % b if b else a),
    "BIT_SHIFT_LEFT": (None, lambda a, b: a << min(b, 64)),
    "BIT_SHIFT_RIGHT": (None, lambda a, b: a >> min(b, 64)),
}
INEXACT_BINARY = {
    "DIVIDE": (np.divide, quotient),
    "DIFFERENCE_SQUARE": (lambda a, b: (a - b) ** 2, lambda a, b: (a - b) ** 2),
    "ATAN_YX": (np.arctan2, None),
}


@oracle(*named(BINARY))
@oracle(*named(INEXACT_BINARY), tolerance=CLOSE)
def binary(f):
    a, b = f.ATensor, f.BTensor
    of_floats, of_integers = entry(BINARY | INEXACT_BINARY, f)
    return of_floats(wide(a), wide(b)) if is_float(a) else wrap(each(of_integers, a, b), a.dtype)


def whole_power(x, n):
    return pow(x, int(n), 2**64) if n >= 0 else (x ** int(-n % 2) if abs(x) == 1 else 0)


# The error grows with the exponent.
@oracle(E + "POW", E + "CONSTANT_POW", tolerance=CLOSE)
def power(f):
    x = scaled(f)
    n = np.full(x.shape, f.Exponent, np.float32) if f.ExponentTensor is None else f.ExponentTensor
    real = np.power(x.astype(np.float64), n.astype(np.float64))
    if is_float(x):
        return Near(real, np.abs(real) * np.clip(np.abs(n.astype(np.float64)) / 4, 1, 100))
    whole = n == np.trunc(n)
    exact = wrap(each(whole_power, x, np.where(whole, n, 0)), x.dtype)
    low, high = (saturate(real * factor, x.dtype) for factor in (1, 1.000002))
    return np.ma.array(np.where(whole, exact, low), mask=~whole & (low != high))


TESTS = {
    "LOGICAL_AND": np.logical_and,
    "LOGICAL_OR": np.logical_or,
    "LOGICAL_XOR": np.logical_xor,
    "LOGICAL_EQUALS": np.equal,
    "LOGICAL_GREATER_THAN": np.greater,
    "LOGICAL_LESS_THAN": np.less,
    "LOGICAL_GREATER_THAN_OR_EQUAL": np.greater_equal,
    "LOGICAL_LESS_THAN_OR_EQUAL": np.less_equal,
}
INFINITIES = {"either": np.isinf, "positive": np.isposinf, "negative": np.isneginf}
BITWISE = {"BIT_AND": np.bitwise_and, "BIT_OR": np.bitwise_or, "BIT_XOR": np.bitwise_xor}


def bits(x):
    return x.view(f"u{x.itemsize}")


oracle(*named(TESTS))(lambda f: entry(TESTS, f)(f.ATensor, f.BTensor))
oracle(E + "LOGICAL_NOT")(lambda f: f.InputTensor == 0)
oracle(E + "IS_NAN")(lambda f: np.isnan(f.InputTensor))
oracle(E + "IS_INFINITY")(lambda f: INFINITIES[f.InfinityMode](f.InputTensor))
oracle(E + "IF", tolerance=BITS)(lambda f: np.where(f.ConditionTensor, f.ATensor, f.BTensor))
oracle(E + "BIT_NOT", tolerance=BITS)(lambda f: (~bits(f.InputTensor)).view(f.InputTensor.dtype))
oracle(E + "BIT_COUNT")(lambda f: each(int.bit_count, bits(f.InputTensor)).astype(int))


@oracle(*named(BITWISE), tolerance=BITS)
def bitwise(f):
    return entry(BITWISE, f)(bits(f.ATensor), bits(f.BTensor)).view(f.ATensor.dtype)


@oracle(E + "CLIP_GRAD", E + "CLIP_GRAD1")
def clip_gradient(f):
    low, high = (np.asarray(value).item() for value in (f.Min, f.Max))
    outside = each(lambda x: x <= low or x >= high, f.InputTensor).astype(bool)
    return np.where(outside, 0, f.InputGradientTensor)


@oracle("CAST")
def cast(f):
    x, dtype = f.InputTensor, np.dtype(f.OutputTensor.dtype)
    return saturate(x, dtype) if is_float(x) and dtype.kind != "f" else x.astype(dtype)


def mixed(draw, dtype, shape):
    """Small values, which tie and halve, with values of every size and special ones."""
    x = draw.values(dtype, shape, special=True)
    if 0 in x.strides:
        return x
    small = draw.values(dtype, shape, -9, 9, broadcast=0)
    if is_float(x):
        with np.errstate(over="ignore"):
            far = (small * 10 ** draw.rng.uniform(-15, 15, shape)).astype(dtype)
        pools = [x, x, small, np.rint(small * 2) / 2, far]
    else:
        pools = [x, small]
    return np.choose(draw.rng.integers(len(pools), size=shape), pools)


def settings(draw, dtype):
    """Random values for the fields that are no inputs."""
    for field in ml.operator(draw.name).fields:
        if field.kind == "scale_bias" and draw.chance(0.4):
            yield field.name, (draw.choice([0.5, -2, 1.25]), draw.choice([0, 3, -0.75]))
        elif field.kind == "float":
            yield field.name, draw.choice([-1000, -2.5, -1, 0, 0.5, 2, 3, 127.5, 2.0**40])
        elif field.kind == "scalar":
            yield field.name, draw.values(dtype, (1,), -9, 9)[0]
        elif field.kind == "enum" and not field.derived:
            yield field.name, draw.enum(field.name)
        elif field.kind == "output" and field.chosen_type:
            yield field.name, Out(draw.dtype(field.name))


def random(draw, dtype=None):
    dtype, shape = dtype or draw.dtype(), draw.shape()
    if draw.name == E + "IF":
        dtype = draw.dtype("ATensor")
    types = {"ConditionTensor": "uint8"}
    if draw.has("ExponentTensor"):
        types["ExponentTensor"] = draw.dtype("ExponentTensor")
    inputs = ml.operator(draw.name).inputs
    fields = {f.name: mixed(draw, types.get(f.name, dtype), shape) for f in inputs}
    if "ExponentTensor" in fields and not dtype.startswith("float"):
        exponents = draw.values(types["ExponentTensor"], shape, -3, 12)
        fields["ExponentTensor"] = np.rint(exponents * 2) / 2 if is_float(exponents) else exponents
    fields |= settings(draw, dtype)
    if "Exponent" in fields:
        fields["Exponent"] = min(fields["Exponent"], 200)
    if dtype == "float64":
        fields.pop("ScaleBias", None)
    return Case(**fields)


WITH_INTEGERS = ["DIVIDE", "MODULUS_FLOOR", "MODULUS_TRUNCATE", "MEAN", "POW", "CLIP_GRAD"]
OTHERS = ["POW", "CONSTANT_POW", "LOGICAL_NOT", "IS_NAN", "IS_INFINITY", "IF", "BIT_NOT"]
OTHERS += ["BIT_COUNT", "CLIP_GRAD", "CLIP_GRAD1"]
ALL = [*EXACT_UNARY, *FUNCTIONS, *BINARY, *INEXACT_BINARY, *TESTS, *BITWISE, *OTHERS]
cases(*named(ALL), quick=1, full=11)(random)
cases("CAST", quick=6, full=22)(random)
for name in named(WITH_INTEGERS):
    fixed(name, "int32", partial(random, dtype="int32"))


def cast_between(source, target, draw):
    return Case(InputTensor=mixed(draw, source, (1003,)), OutputTensor=Out(target))


for source in ml.operator("CAST").fields[0].data_types:
    for target in ml.operator("CAST").fields[0].data_types:
        fixed("CAST", f"{source}-{target}", partial(cast_between, source, target), quick=False)


def every_size(draw):
    """Floats with random bits reach every range of a function, and so do those near 1."""
    patterns = draw.rng.integers(1 << 23, 255 << 23, 4000, np.uint32).view(np.float32)
    x = np.concatenate([patterns, 1 + draw.rng.normal(0, 1e-3, 500), np.linspace(0, 130, 4000)])
    return Case(InputTensor=np.concatenate([x, -x]).astype(np.float32))


for name in named(FUNCTIONS):
    fixed(name, "every-size", every_size, quick=name in named(["SIN", "LOG", "EXP"]))


def floats(*values):
    return np.array(values, np.float32)


# Rounding through float32 would land on the half, and go down.
fixed(
    "CAST", "once", Case(InputTensor=np.array([1 + 2**-11 + 2**-40]), OutputTensor=Out("float16"))
)
fixed(E + "CLIP", "nan", Case(InputTensor=floats(-3, 1, 5, np.nan), Min=np.nan, Max=2))
fixed(E + "CLIP", "every-bit", Case(InputTensor=floats(0, 9), Min=2**-70 + 2**-93, Max=2 - 2**-23))
fixed(E + "CLIP", "int64", Case(InputTensor=np.array([2**62 + 1, -7]), Min=-2.5, Max=np.inf))
fixed(E + "IDENTITY", "int32", Case(InputTensor=np.int32([2**30 + 1, -9]), ScaleBias=(1.5, 0)))
fixed(
    E + "POW", "roots", Case(InputTensor=np.int32([9, 49, 8]), ExponentTensor=floats(0.5, 0.5, 0.5))
)
fixed(
    E + "POW",
    "whole",
    Case(InputTensor=floats(-3, 2, 7), ExponentTensor=floats(3, 10, 2), tolerance=EXACT),
)
fixed(E + "IDENTITY", "float64", Case(InputTensor=np.array([1 + 2**-40, 1e300]), ScaleBias=(2, 1)))
example(E + "CLIP", [3, 3, 3], key="crossed", InputTensor=floats(0, 2, 9), Min=3, Max=1)
example(E + "SIGN", [-1, 0, 1, 0], key="nan", InputTensor=floats(-2, -0.0, np.inf, np.nan))
for mode, row in {
    "halves_to_nearest_even": [-2, -2, -2, -1, 0, 1, 2, 2, 2],
    "toward_zero": [-2, -1, -1, -1, 0, 1, 1, 1, 2],
    "toward_infinity": [-3, -2, -2, -1, 0, 1, 2, 2, 3],
}.items():
    quarters = floats(-2.5, -1.75, -1.5, -1.25, 0, 1.25, 1.5, 1.75, 2.5)
    example(E + "ROUND", row, key=mode, InputTensor=quarters, RoundingMode=mode)
example(
    E + "IF",
    [1, 8, 3, 4],
    ConditionTensor=np.uint8([[1, 0], [1, 1]]),
    ATensor=np.float32([[1, 2], [3, 4]]),
    BTensor=np.float32([[9, 8], [7, 6]]),
)
example(E + "BIT_NOT", np.uint8([255, 127, 213, 0]), InputTensor=np.uint8([[0, 128], [42, 255]]))
example(E + "BIT_COUNT", [0, 6, 4, 5], InputTensor=np.uint32([[0, 123], [456, 789]]))

FLOAT, BYTE = Tensor("float32", (2, 3)), Tensor("uint8", (2, 3))
refusal(E + "MULTIPLY", "BTensor: DataType is UINT8", ATensor=FLOAT, BTensor=BYTE)
refusal(E + "MAX", "BTensor: Sizes[1] is 1", ATensor=FLOAT, BTensor=Tensor("float32", (2, 1)))
refusal(E + "SIN", "InputTensor: DataType is UINT8", InputTensor=BYTE)
refusal(E + "IF", "ConditionTensor: DataType", ConditionTensor=FLOAT, ATensor=FLOAT, BTensor=FLOAT)
refusal(E + "IS_NAN", "OutputTensor: DataType is FLOAT32", InputTensor=FLOAT, OutputTensor=FLOAT)
refusal(
    E + "CLIP1", "MinMaxDataType is INT8", InputTensor=FLOAT, MinMaxDataType="int8", Min=0, Max=1
)
refusal("CAST", "its DataType must be given", InputTensor=FLOAT)
