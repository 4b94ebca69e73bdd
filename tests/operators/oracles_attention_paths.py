"""Attention's cases for each kernel: on tensor cores in both tiers, and for decoding."""

from functools import partial

import numpy as np
from harness import Case, Out, Tolerance, cases, fixed
from matrix_support import tier
from oracles_attention import ANY_SIZES, GROUPED, PLAIN, random_fields

KERNELS = "attention_thin", "attention_cores,", "attention_cores2"
# Lavapipe's time to compile grows fast with heads and tiles, so the first cases have small ones.
SMALL_CASES = 8
SMALL_SIZES, CORE_SIZES = (8, 16), (8, 16, 24, 32, 40, 64, 80, 128)
TILINGS = [
    f"attention.rows={rows},attention.keys={keys},attention.waves={waves},attention.stages={stages}"
    for rows, keys, waves, stages in [
        (32, 16, 4, 2),
        (16, 16, 1, 1),
        (32, 32, 8, 1),
        (128, 32, 4, 2),
        (64, 64, 4, 1),
        (16, 128, 2, 1),
    ]
]
# With the flag, the weights and the biased queries are each rounded to float16, by up to 2^-11.
ROUNDED = {"flags": ["allow_half_precision_computation"], "tolerance": Tolerance(relative=2**-10)}


def in_tier(number, *knobs, **fields):
    tune = ",".join(filter(None, [tier(number), "attention.thin=64", *knobs]))
    return Case(**{"tune": tune, "plan": KERNELS[number], "shuffle": False} | fields)


def on_cores(number, draw):
    small = draw.number < SMALL_CASES
    sizes = SMALL_SIZES if small else CORE_SIZES
    fields = random_fields(draw, "float16", sizes, pasts=(0, 0, 5, 70, 128))
    for name, value in fields.items():
        if isinstance(value, np.ndarray) and not name.startswith(("Mask", "Relative")):
            fields[name] = value.copy()  # broadcast, a head's elements might have no stride
    tiling = draw.choice(TILINGS[:3] if small else ["", *TILINGS])
    splits = f"attention.splits={draw.choice([1, 1, 2, 5])}"
    return in_tier(number, tiling, splits, **fields, **ROUNDED if draw.number % 4 == 3 else {})


@cases(PLAIN, GROUPED, quick=1, full=20)
def cores(draw):
    return on_cores(1, draw)


@cases(PLAIN, GROUPED, quick=2, full=20)
def cores2(draw):
    return on_cores(2, draw)


@cases(PLAIN, GROUPED, quick=1, full=30)
def thin(draw):
    fields = random_fields(draw, draw.dtype(), (*ANY_SIZES, 256), (1, 1, 2, 5), (0, 130, 700))
    splits = f"attention.splits={draw.choice([1, 2, 7, 40])}"
    return in_tier(0, splits, **fields, shuffle=draw.chance())


def halves(draw, *shape):
    return draw.values("float16", shape, broadcast=0)


def tokens(draw, queries, keys, batches=1, size=16):
    counts = {"QueryTensor": queries, "KeyTensor": keys, "ValueTensor": keys}
    return {name: halves(draw, batches, count, size) for name, count in counts.items()}


def extremes(number, splits, draw):
    """Scores that overflow exp, whole tiles of minus infinity, and rows that must be NaN."""
    position = np.zeros((1, 1, 6, 300), "float16")
    position[0, 0, 0, :200] = position[0, 0, 1] = -np.inf
    position[0, 0, 2, 140], position[0, 0, 3, 9], position[0, 0, 4, 70] = 6e4, np.nan, np.inf
    fields = tokens(draw, 6, 300) | {"RelativePositionBiasTensor": position}
    return in_tier(
        number, TILINGS[0], f"attention.splits={splits}", HeadCount=1, Scale=0.25, **fields
    )


def surprises(number, scale, draw):
    """With no mask: late keys that outweigh the earlier ones by little, by much and by far."""
    fields = tokens(draw, 40, 256, batches=4)
    keys = fields["KeyTensor"]
    keys[0, 100] *= 4
    keys[1, 150] *= 12
    keys[2, 200] *= 1000
    keys[3, 130, 5] = np.nan
    return in_tier(number, TILINGS[0], HeadCount=1, Scale=scale, **fields)


def filtered(number, kind, value, draw):
    """The first batch is masked whole, and the second from the middle of a tile."""
    lengths = np.array([[0, 100, 200]], "int32")
    boolean = (np.arange(200) < lengths.reshape(3, 1, 1, 1)).astype("int32")
    fields = tokens(draw, 5, 200, batches=3)
    fields |= {"MaskTensor": boolean if kind == "boolean" else lengths, "MaskType": kind}
    return in_tier(number, TILINGS[0], HeadCount=1, Scale=0.25, MaskFilterValue=value, **fields)


def decoding(number, draw):
    """The planner splits a long past by itself. Its unused part is NaN."""
    lengths = np.array([1100, 3], "int32")
    fields = tokens(draw, 1, 1, batches=2) | {"QueryTensor": halves(draw, 2, 1, 64)}
    for name in ("PastKeyTensor", "PastValueTensor"):
        fields[name] = halves(draw, 2, 1, 1300, 16)
        for past, length in zip(fields[name], lengths, strict=True):
            past[:, length:] = np.nan
    fields |= {"PastSequenceLengthsTensor": lengths, "QueryHeadCount": 4, "KeyValueHeadCount": 1}
    return in_tier(number, TILINGS[0], Scale=0.25, **fields, plan="attention_merge")


def long_walk(number, draw):
    """Enough new and past keys for the quick weighing, with a bias and some padding."""
    fields = tokens(draw, 20, 100) | {"BiasTensor": halves(draw, 48)}
    fields |= {name: halves(draw, 1, 1, 90, 16) for name in ("PastKeyTensor", "PastValueTensor")}
    fields |= {"MaskTensor": np.array([[170], [20]], "int32"), "MaskType": "key_sequence_end_start"}
    return in_tier(number, TILINGS[0], HeadCount=1, Scale=0.25, MaskFilterValue=-1e4, **fields)


def strided_output(number, draw):
    output = Out(shape=(1, 20, 16), strides=(0, 1, 20))
    return in_tier(number, HeadCount=2, Scale=0.5, OutputTensor=output, **tokens(draw, 20, 9))


LOWEST = float(np.finfo("float32").min)
FILTERS = (
    ("key_sequence_length", LOWEST),
    ("key_sequence_length", -np.inf),
    ("boolean", LOWEST),
    ("boolean", -np.inf),
)
for n in range(len(KERNELS)):
    fixed(PLAIN, f"extremes-tier{n}", partial(extremes, n, 1), quick=n == 1)
    fixed(PLAIN, f"extremes-split-tier{n}", partial(extremes, n, 3), quick=n == 0)
    fixed(PLAIN, f"surprises-tier{n}", partial(surprises, n, 0.25), quick=n == 2)
    fixed(PLAIN, f"surprises-negative-tier{n}", partial(surprises, n, -0.25), quick=False)
    for i, (kind, value) in enumerate(FILTERS):
        case = partial(filtered, n, kind, value)
        fixed(PLAIN, f"filtered-{i}-tier{n}", case, quick=(i, n) == (2, 2))
    fixed(GROUPED, f"decoding-tier{n}", partial(decoding, n), quick=n != 1)
    fixed(PLAIN, f"long-walk-tier{n}", partial(long_walk, n), quick=n == 1)
    fixed(PLAIN, f"strided-output-tier{n}", partial(strided_output, n), quick=False)
