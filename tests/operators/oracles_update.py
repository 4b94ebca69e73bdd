"""VALUE_SCALE_2D and ADAM_OPTIMIZER."""

from functools import partial

import numpy as np
from directrix.ml import Tensor
from harness import Case, Near, Tolerance, cases, fixed, oracle, refusal

SCALE, ADAM = "VALUE_SCALE_2D", "ADAM_OPTIMIZER"
STATE = ["ParametersTensor", "FirstMomentTensor", "SecondMomentTensor"]
# Relative to the sizes of a sum's terms.
CLOSE = Tolerance(relative=2e-6)


@oracle(SCALE, tolerance=CLOSE)
def value_scale(f):
    scaled, bias = f.Scale * f.InputTensor.astype(np.float64), np.reshape(f.Bias, (-1, 1, 1))
    return Near(scaled + bias, np.abs(scaled) + np.abs(bias))


@oracle(ADAM, tolerance=CLOSE)
def adam(f):
    x, m, v = (getattr(f, "Input" + name).astype(np.float64) for name in STATE)
    g, t = f.GradientTensor.astype(np.float64), float(f.TrainingStepTensor.item())
    first, second = float(np.float32(f.Beta1)), float(np.float32(f.Beta2))
    size = first * np.abs(m) + (1 - first) * np.abs(g)
    m, v = first * m + (1 - first) * g, second * v + (1 - second) * g * g
    correction = np.sqrt(1 - second**t) / (1 - first**t) if t else 1
    rate = f.LearningRate * correction / (np.sqrt(v) + f.Epsilon)
    results = [Near(x - rate * m, np.abs(x) + rate * size), Near(m, size), v]
    return {"Output" + name: result for name, result in zip(STATE, results, strict=True)}


@cases(SCALE, quick=2, full=12)
def channels(draw):
    count, (n, h, w) = [3, 3, 1][draw.number % 3], draw.shape(3)
    x = draw.values(draw.dtype(), (n, count, h, w), special=True)
    return Case(InputTensor=x, Scale=0.75, Bias=draw.rng.normal(size=count).tolist())


@cases(ADAM, quick=2, full=24)
def step(draw, number=None, step_rank=None):
    dtype, shape = draw.dtype(), draw.shape()
    number = draw.choice([1, 2, 37, 2000]) if number is None else number
    single = (1,) * (step_rank or len(shape))
    return Case(
        InputParametersTensor=draw.values(dtype, shape, broadcast=0),
        InputFirstMomentTensor=draw.values(dtype, shape, broadcast=0),
        InputSecondMomentTensor=draw.values(dtype, shape, 0, 2, broadcast=0),
        GradientTensor=draw.values(dtype, shape),
        TrainingStepTensor=np.full(single, number, draw.dtype("TrainingStepTensor")),
        LearningRate=0.5,
        Beta1=draw.choice([0.9, 0.9, 0]),
        Beta2=draw.choice([0.999, 0.5]),
        Epsilon=1e-3,
        in_place={"Output" + name: "Input" + name for name in STATE} if draw.number % 3 else None,
    )


fixed(ADAM, "step-0", partial(step, number=0))
for rank in (1, 8):
    fixed(ADAM, f"step-of-rank-{rank}", partial(step, step_rank=rank))

IMAGE = Tensor("float32", (1, 3, 2, 2))
refusal(SCALE, "ChannelCount is 2; it must be 1 or 3", InputTensor=IMAGE, Scale=1, Bias=[1, 2])
refusal(SCALE, "must be InputTensor's Sizes[1], 3", InputTensor=IMAGE, Scale=1, Bias=[1])
GIVEN = {"Input" + name: IMAGE for name in STATE} | {"GradientTensor": IMAGE, "LearningRate": 1}
refusal(ADAM, "TrainingStepTensor: Sizes[1] is 3", **GIVEN, TrainingStepTensor=IMAGE)
refusal(ADAM, "Beta1 is 2", **GIVEN, TrainingStepTensor=Tensor("uint32", (1, 1, 1, 1)), Beta1=2)
