"""Each way in which an element-wise kernel walks memory. oracles_elementwise.py has the oracles."""

import numpy as np
import oracles_elementwise  # noqa: F401
from harness import BITS, Case, Given, Out, cases, fixed

ADD, IDENTITY = "ELEMENT_WISE_ADD", "ELEMENT_WISE_IDENTITY"
SMALL = "elementwise.threads=32,elementwise.vectors=3"


def strided(draw, dtype, shape, strides):
    own = [size if not strides or strides[d] else 1 for d, size in enumerate(shape)]
    return Given(np.broadcast_to(draw.values(dtype, own, broadcast=0), shape), strides=strides)


def add(plan, dtype, shape, a=None, b=None, out=None, *, tune="", quick=True):
    def make(draw):
        return Case(
            ATensor=strided(draw, dtype, shape, a),
            BTensor=strided(draw, dtype, shape, b),
            OutputTensor=Out(strides=out),
            plan=plan,
            tune=tune,
        )

    fixed(ADD, f"{dtype} {shape} {plan}", make, quick=quick)


add("x4 (WHOLE, WHOLE)", "float32", (12, 64), b=(0, 1))
add("x4 (WHOLE, REPEATED)", "float32", (12, 64), b=(1, 0))
add("x4 (WHOLE, REPEATED)", "float32", (31, 33), b=(0, 0))
add("x4 (WHOLE, CROSSING)", "float32", (31, 33), b=(1, 0))
add("x16 (WHOLE, SCATTERED)", "uint8", (101, 3), b=(0, 1))
add("x8 (WHOLE, WHOLE)", "int16", (9, 7), (1, 9), (1, 9), (1, 9))
add("x4 (WHOLE, STEPPED)", "int32", (9, 19), a=(24, 1), out=(24, 1))
add("x1 (", "int64", (2, 3), b=(3, 2), out=(3, 2))
add("1 groups", "int8", (1, 1))
# 1023 elements are 2 full groups, 63 vectors in 2 more, and a rest of 3 in another.
add("32x3x4 (WHOLE, CROSSING), 5 groups", "float32", (31, 33), b=(0, 1), tune=SMALL)
add("32x3x8", "float16", (77, 19), (24, 1), (24, 1), (24, 1), tune=SMALL)
add("32x3x1", "uint8", (500,), (3,), (3,), (3,), tune=SMALL)
add("x2x2 (WHOLE, CROSSING)", "int64", (1025, 1027), b=(0, 1), quick=False)

add("transpose 64x64x4 (WHOLE, staged WHOLE)", "float32", (132, 72), b=(1, 132))
add("transpose 64x64x8 (staged WHOLE, REPEATED)", "float16", (136, 72), (1, 136), (1, 0))
add("transpose 64x64x1 (staged STEPPED, STEPPED)", "uint8", (67, 131), a=(1, 67))
add("32x32x2 (staged WHOLE, staged STEPPED)", "int64", (40, 34), (1, 40), (2, 80), quick=False)
add("transpose 4x1024x4", "int32", (2, 3, 1100), a=(3300, 1, 3))
add("transpose 16x16x4", "int32", (40, 3, 36), a=(1, 40, 120), tune="elementwise.tile=16")


def transposed(draw, dtype):
    shape = [draw.choice([8, 16, 33, 64, 72, 129]) for _ in range(2)]
    shape += [draw.integer(1, 4) for _ in range(draw.integer(0, 2))]
    x = draw.values(dtype, draw.rng.permutation(shape), special=True, broadcast=0)
    x = x.transpose(draw.rng.permutation(x.ndim))
    return Given(x, strides=tuple(stride // x.itemsize for stride in x.strides))


@cases(IDENTITY, quick=2, full=44)
def transposes(draw):
    return Case(InputTensor=transposed(draw, draw.dtype()), tolerance=BITS, shuffle=False)


@cases("CAST", quick=1, full=22)
def transposing_casts(draw):
    return Case(
        InputTensor=transposed(draw, draw.dtype()), OutputTensor=Out(draw.dtype("OutputTensor"))
    )
