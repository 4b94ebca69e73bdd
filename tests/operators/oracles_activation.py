"""The point-wise activations, alone and fused into a sum."""

import math
from functools import partial

import numpy as np
from directrix import ml
from directrix.ml import Tensor
from harness import Case, Near, Tolerance, cases, fixed, oracle, refusal
from oracles_elementwise import is_float, mixed, saturate, wide

A = "ACTIVATION_"
ADD1 = "ELEMENT_WISE_ADD1"
CLOSE = Tolerance(relative=1e-6)


def logistic(x):
    return 1 / (1 + np.exp(-x))


def gated(x, gate):
    return np.where(gate == 0, 0, x * gate)


def shrink(x, Bias, Threshold):
    return np.select([x > Threshold, x < -Threshold], [x - Bias, x + Bias], 0)


FUSABLE = {
    "IDENTITY": lambda x: x,
    "LINEAR": lambda x, Alpha, Beta: Alpha * x + Beta,
    "RELU": lambda x: np.maximum(x, 0),
    "LEAKY_RELU": lambda x, Alpha: np.where(x >= 0, x, Alpha * x),
    "THRESHOLDED_RELU": lambda x, Alpha: np.where(x > Alpha, x, 0),
    "ELU": lambda x, Alpha: np.where(x >= 0, x, Alpha * np.expm1(x)),
    "CELU": lambda x, Alpha: np.maximum(x, 0) + np.minimum(0, Alpha * np.expm1(x / Alpha)),
    "SCALED_ELU": lambda x, Alpha, Gamma: Gamma * np.where(x > 0, x, Alpha * np.expm1(x)),
    "GELU": lambda x: gated(x, np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2),
    "SIGMOID": logistic,
    "HARD_SIGMOID": lambda x, Alpha, Beta: np.clip(Alpha * x + Beta, 0, 1),
    "TANH": np.tanh,
    "SCALED_TANH": lambda x, Alpha, Beta: Alpha * np.tanh(Beta * x),
    "SOFTPLUS": lambda x, Steepness: np.logaddexp(0, Steepness * x) / Steepness,
    "PARAMETRIC_SOFTPLUS": lambda x, Alpha, Beta: Alpha * np.logaddexp(0, Beta * x),
    "SOFTSIGN": lambda x: np.where(np.isinf(x), np.sign(x), x / (1 + np.abs(x))),
    "SHRINK": shrink,
}
FORMULAS = FUSABLE | {
    "SWISH": lambda x, SigmoidInputScale: gated(x, logistic(SigmoidInputScale * x)),
    "HARD_SWISH": lambda x, Alpha, Beta: gated(x, np.clip(Alpha * x + Beta, 0, 1)),
}


def parameters(name):
    return [field.name for field in ml.operator(name).fields if field.kind == "float"]


def activate(name, x, settings):
    """With the size of what is rounded: the terms of a sum, or a result times its exponent."""
    short = name.removeprefix(A)
    y = FORMULAS[short](x, **settings)
    size = np.minimum(np.abs(x), 100)
    if short in ("LINEAR", "HARD_SIGMOID", "HARD_SWISH", "SHRINK"):
        return Near(y, np.abs(y) + size)
    return Near(y, np.abs(y) * (1 + np.where(x < 0, size**2 / 4 if short == "GELU" else size, 0)))


@oracle(*(A + name for name in FORMULAS), tolerance=CLOSE)
def activation(f):
    x = f.InputTensor
    near = activate(f.name, x.astype(np.float64), {p: getattr(f, p) for p in parameters(f.name)})
    return near if is_float(x) else saturate(near.values, x.dtype)


@oracle(A + "PARAMETERIZED_RELU", tolerance=CLOSE)
def sloped(f):
    x = wide(f.InputTensor)
    return np.where(x >= 0, x, x * wide(f.SlopeTensor))


oracle(A + "RELU_GRAD")(lambda f: np.where(f.InputTensor > 0, f.InputGradientTensor, 0))

# Each fused activation has the same settings, as an ml.Desc does not give its fields back.
SETTINGS = {"Alpha": 0.75, "Beta": 1.5, "Gamma": 1.25, "Steepness": 2, "Bias": 0.5, "Threshold": 1}


def settings_of(name):
    return {p: SETTINGS[p] for p in parameters(name)}


@oracle(ADD1, tolerance=CLOSE)
def fused_sum(f):
    if not f.FusedActivation:
        return wide(f.ATensor) + wide(f.BTensor)
    name = f.FusedActivation.operator.name
    return activate(name, wide(f.ATensor.astype(np.float32) + f.BTensor), settings_of(name))


def inputs(draw, dtype):
    shape = draw.shape()
    return {field.name: mixed(draw, dtype, shape) for field in ml.operator(draw.name).inputs}


@cases(
    *(A + name for name in [*FORMULAS, "PARAMETERIZED_RELU", "RELU_GRAD"]), ADD1, quick=1, full=10
)
def random(draw):
    settings = {p: draw.choice([0.25, 0.75, 1, 1.5]) for p in parameters(draw.name)}
    return Case(**inputs(draw, draw.dtype()), **settings)


def fused(name, draw):
    after = ml.Desc(name, **settings_of(name))
    return Case(**inputs(draw, draw.choice(["float32", "float16"])), FusedActivation=after)


for name in FUSABLE:
    fixed(ADD1, name, partial(fused, A + name), quick=name in ("IDENTITY", "GELU", "SHRINK"))
fixed(A + "SHRINK", "int32", Case(InputTensor=np.int32([2**30 + 1, -5, 1]), Bias=1.5, Threshold=2))

WHOLE, REAL = Tensor("int32", (4,)), Tensor("float32", (4,))
refusal(ADD1, "it needs FLOAT32", ATensor=WHOLE, BTensor=WHOLE, FusedActivation="relu")
refusal(ADD1, "is not an activation that can", ATensor=REAL, BTensor=REAL, FusedActivation="swish")
