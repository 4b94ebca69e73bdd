"""The generators."""

import math

import numpy as np
from directrix.ml import Tensor
from harness import BITS, Case, Near, Out, Tolerance, cases, example, fixed, oracle, refusal
from oracles_elementwise import saturate

CONSTANT, SEQUENCE = "FILL_VALUE_CONSTANT", "FILL_VALUE_SEQUENCE"
DIAGONAL, BAND, RANDOM = "DIAGONAL_MATRIX", "DIAGONAL_MATRIX1", "RANDOM_GENERATOR"


@oracle(CONSTANT, tolerance=BITS)
def constant(f):
    return np.full(f.OutputTensor.shape, f.Value, f.OutputTensor.dtype)


@oracle(SEQUENCE, tolerance=Tolerance(relative=3e-7))
def sequence(f):
    shape, dtype = f.OutputTensor.shape, f.OutputTensor.dtype
    n = np.arange(math.prod(shape)).reshape(shape)
    if not dtype.startswith("float"):
        return n.astype(dtype) * np.array(f.ValueDelta, dtype) + np.array(f.ValueStart, dtype)
    start, steps = float(f.ValueStart), n * float(f.ValueDelta)
    return Near(start + steps, abs(start) + np.abs(steps))


@oracle(DIAGONAL)
def diagonal(f):
    shape, dtype = f.OutputTensor.shape, f.OutputTensor.dtype
    value = np.float32(f.Value) if dtype.startswith("float") else saturate(f.Value, dtype)
    return np.broadcast_to(np.where(np.eye(*shape[-2:], f.Offset, bool), value, 0), shape)


@oracle(BAND, tolerance=BITS)
def band(f):
    out = f.OutputTensor
    x = np.zeros(out.shape, out.dtype) if f.InputTensor is None else f.InputTensor
    rows, columns = np.indices(x.shape[-2:])
    low, high = sorted([f.DiagonalFillBegin, f.DiagonalFillEnd])
    inside = (low <= columns - rows) & (columns - rows < high)
    return np.where(inside ^ (low != f.DiagonalFillBegin), np.array(f.Value, x.dtype), x)


@oracle("ONE_HOT", tolerance=BITS)
def one_hot(f):
    shape, indices = f.OutputTensor.shape, f.IndicesTensor.astype(object)
    places = np.where(indices < 0, indices + shape[f.Axis], indices)
    off, on = f.ValuesTensor.ravel()[:2]
    return np.where(np.indices(shape)[f.Axis] == places, on, off)


def words(number):
    return [number >> 32 * i & 0xFFFFFFFF for i in range(4)]


def philox(counter, key):
    a, b, c, d = words(counter)
    for turn in range(10):
        p, q = 0xD2511F53 * a, 0xCD9E8D57 * c
        first, second = key[0] + turn * 0x9E3779B9, key[1] + turn * 0xBB67AE85
        a, b, c, d = (v % 2**32 for v in (q >> 32 ^ b ^ first, q, p >> 32 ^ d ^ second, p))
    return a, b, c, d


@oracle(RANDOM)
def random_bits(f):
    state, count = f.InputStateTensor.ravel().tolist(), math.prod(f.OutputTensor.shape)
    counter, blocks = sum(word << 32 * i for i, word in enumerate(state[:4])), -(-count // 4)
    made = np.uint32([philox(counter + n, state[4:]) for n in range(blocks)])
    after = np.uint32(words(counter + blocks) + state[4:])
    return {
        "OutputTensor": made.ravel()[:count].reshape(f.OutputTensor.shape),
        "OutputStateTensor": after.reshape(f.InputStateTensor.shape),
    }


def scalar(draw, dtype, special=0.3):
    return draw.values(dtype, (1,), special=special)[0]


@cases(CONSTANT, SEQUENCE, DIAGONAL, BAND, quick=2, full=22)
def random(draw):
    dtype, shape = draw.dtype(), draw.shape()
    offsets = [-(2**31), -3, -1, 0, 1, 2, 7, 2**31 - 1]
    fields = {"OutputTensor": Out(dtype, shape)}
    if draw.name == SEQUENCE:
        return Case(**fields, ValueStart=scalar(draw, dtype, 0), ValueDelta=scalar(draw, dtype, 0))
    if draw.name == DIAGONAL:
        return Case(**fields, Offset=draw.choice(offsets), Value=draw.choice([1, 10.6, -300.5]))
    if draw.name == BAND:
        fields |= {
            "DiagonalFillBegin": draw.choice(offsets),
            "DiagonalFillEnd": draw.choice(offsets),
        }
        fields["InputTensor"] = draw.values(dtype, shape, special=True) if draw.chance() else None
    return Case(**fields, Value=scalar(draw, dtype))


@cases("ONE_HOT", quick=3, full=24)
def random_indices(draw):
    shape = draw.shape()
    axis = draw.integer(0, len(shape) - 1)
    lines = [1 if d == axis else size for d, size in enumerate(shape)]
    pairs = [draw.integer(1, 2) for _ in shape]
    pairs[draw.integer(0, len(shape) - 1)] = 2
    reach = shape[axis] + 1
    return Case(
        IndicesTensor=draw.values(draw.dtype(), lines, -reach, reach, special=True),
        ValuesTensor=draw.values(draw.dtype("ValuesTensor"), pairs, special=True),
        OutputTensor=Out(shape=shape),
        Axis=axis,
    )


@cases(RANDOM, quick=2, full=12)
def random_state(draw):
    shape = draw.shape()
    return Case(
        InputStateTensor=draw.values("uint32", (1,) * (len(shape) - 1) + (6,), special=0.5),
        OutputTensor=Out(shape=shape),
        OutputStateTensor=Out() if draw.number % 2 == 0 else None,
    )


# A known answer that the generator's authors publish with Random123.
example(
    RANDOM,
    np.uint32([0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]),
    InputStateTensor=np.uint32(
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0]
    ),
    OutputTensor=Out(shape=(4,)),
)
fixed(
    RANDOM,
    "carry",
    Case(
        InputStateTensor=np.uint32([2**32 - 2] + [2**32 - 1] * 2 + [5, 1, 2]),
        OutputTensor=Out(shape=(19,)),
        OutputStateTensor=Out(),
    ),
)
example(SEQUENCE, [3, 5, 7], OutputTensor=Out("float32", (1, 1, 1, 3)), ValueStart=3, ValueDelta=2)
example(
    SEQUENCE,
    [10, 8, 6, 4],
    key="descending",
    OutputTensor=Out("uint8", (1, 1, 2, 2)),
    ValueStart=10,
    ValueDelta=254,
)
example(DIAGONAL, [0, 0, 1, 0, 0, 1], OutputTensor=Out("float32", (1, 1, 3, 2)), Offset=-1, Value=1)
example(
    BAND,
    np.eye(4, 5) * [4, 2, 1, 2, 0],
    InputTensor=np.float32([[4, 7, 3, 7, 9], [1, 2, 8, 6, 9], [9, 4, 1, 8, 7], [4, 3, 4, 2, 4]]),
    Value=0,
    DiagonalFillBegin=1,
    DiagonalFillEnd=0,
)
example(
    "ONE_HOT",
    [[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]],
    IndicesTensor=np.int32([[[[-3], [100], [3]]]]),
    ValuesTensor=np.float32([[[[0, 1]]]]),
    OutputTensor=Out(shape=(1, 1, 3, 4)),
    Axis=3,
)

MATRIX, COLUMN = Tensor("float32", (2, 3)), Tensor("int32", (2, 1))
refusal(CONSTANT, "ValueDataType is INT8", OutputTensor=MATRIX, ValueDataType="int8", Value=1)
refusal(DIAGONAL, "DimensionCount is 1", OutputTensor=Tensor("float32", (4,)), Value=1)
HOT = {"IndicesTensor": COLUMN, "OutputTensor": MATRIX}
refusal("ONE_HOT", "along Axis it must be 1", **HOT, ValuesTensor=MATRIX, Axis=0)
refusal("ONE_HOT", "it needs 2 or more", **HOT, ValuesTensor=Tensor("float32", (1, 1)), Axis=1)
FOUR = Tensor("uint32", (4,))
refusal(RANDOM, "Sizes[0] is 4; it must be 6", InputStateTensor=FOUR, OutputTensor=FOUR)
