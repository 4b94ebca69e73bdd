"""The cumulative sum and product."""

from functools import partial

import numpy as np
from directrix.ml import Tensor
from harness import Case, Near, Tolerance, cases, example, fixed, oracle, refusal

SCANS = SUM, PRODUCT = "CUMULATIVE_SUMMATION", "CUMULATIVE_PRODUCT"


# Sums are added as a tree, so a few roundings of the terms' total size bound the error. A product
# gains one rounding with each factor.
@oracle(*SCANS, tolerance=Tolerance(relative=2e-6))
def scan(f):
    step = -1 if f.AxisDirection == "decreasing" else 1
    x = np.moveaxis(f.InputTensor, f.Axis, 0)[::step]
    x = x.astype(np.float64) if x.dtype.kind == "f" else x
    if f.HasExclusiveSum or f.HasExclusiveProduct:
        x = np.concatenate([np.full_like(x[:1], f.name == PRODUCT), x[:-1]])
    if f.name == SUM:
        y, magnitude = x.cumsum(0, x.dtype), np.abs(x).cumsum(0)
    else:
        y = x.cumprod(0, x.dtype)
        magnitude = np.abs(y) * max(1, len(x) / 32)
    return Near(*(np.moveaxis(each[::step], 0, f.Axis) for each in (y, magnitude)))


@cases(*SCANS, quick=3, full=48)
def random(draw):
    dtype, shape = draw.dtype(), draw.shape(elements=draw.choice([300, 40000]))
    if not dtype.startswith("float"):
        x = draw.values(dtype, shape, special=True)
        x = x | 1 if draw.name == PRODUCT else x  # even factors soon wrap to 0
    elif draw.name == PRODUCT:
        x = draw.values(dtype, shape, 0.999, 1.001)
    else:
        x = draw.values(dtype, shape).copy()
        x.flat[draw.integer(0, x.size - 1)] = draw.choice([0, np.nan, np.inf, -np.inf])
    exclusive = "HasExclusiveSum" if draw.name == SUM else "HasExclusiveProduct"
    return Case(
        InputTensor=x,
        Axis=draw.integer(0, len(shape) - 1),
        AxisDirection=draw.enum("AxisDirection"),
        deterministic=draw.chance(0.2),
        **{exclusive: draw.chance()},
    )


def chained(axis, kernel, draw):
    x = draw.values("uint32", (700, 64), broadcast=0)
    return Case(InputTensor=x, Axis=axis, tune="scan.threads=32,scan.rows=128", plan=kernel)


fixed(SUM, "rows", partial(chained, 1, "scan_rows"))
fixed(SUM, "columns", partial(chained, 0, "scan_columns"))

ROW = np.array([[[[2, 1, 3, 5]]]], np.float32)
example(SUM, [2, 3, 6, 11], InputTensor=ROW, Axis=3)
example(SUM, [0, 2, 3, 6], key="exclusive", InputTensor=ROW, Axis=3, HasExclusiveSum=True)
example(SUM, [11, 9, 8, 5], key="decreasing", InputTensor=ROW, Axis=3, AxisDirection="decreasing")

refusal(SUM, "Axis is 2; it must be less", InputTensor=Tensor("float32", (2, 3)), Axis=2)
refusal(PRODUCT, "InputTensor: DataType is INT16", InputTensor=Tensor("int16", (2,)), Axis=0)
