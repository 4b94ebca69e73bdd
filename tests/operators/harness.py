"""What a family's file, oracles_FAMILY.py, registers. oracles_scan.py is a short example.

    .deps/oracles/bin/pytest tests/operators [--family scan] [-k NAME] [--full] [--seed N]

Fields have DirectML's names. An input is a NumPy array, a Given, or a list of them. An enum is its
lower-case name, and an activation is an ml.Desc. Counts and scalars' types are left out.
"""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from directrix import ml

WIDENED = {"int4": "int8", "uint4": "uint8"}
FLOATS = ("float32", "float16")


@dataclass
class Given:
    """An input with more to say than its values. Strides of 0 come from np.broadcast_to()."""

    values: np.ndarray
    dtype: str | None = None  # "int4" or "uint4"; default: that of the values
    strides: tuple | None = None  # in elements; default: as the case's `shuffle` says
    owned: bool = False


@dataclass
class Out:
    """Asks for an optional output, or gives what the caller chooses of one.

    The sizes always come from the oracle, which sees this object as the field's value.
    """

    dtype: str | None = None
    shape: tuple | None = None
    strides: tuple | None = None


@dataclass(frozen=True)
class Tolerance:
    """A float may miss by `relative` times its magnitude, plus `absolute`, plus its own rounding.

    The kernels compute float16 in float32, so one tolerance serves both. With neither number, the
    result must be the oracle's, rounded to the output's type.
    """

    relative: float = 0
    absolute: float = 0
    integer: int = 0  # by which an integer may miss, as where a quantised value is rounded
    bits: bool = False  # compares bit patterns, and so NaNs' payloads and the signs of zeros


EXACT = Tolerance()
BITS = Tolerance(bits=True)


@dataclass
class Near:
    """An oracle's result whose error grows with `magnitude`, as a sum's does with its terms."""

    values: np.ndarray
    magnitude: np.ndarray | float


class Case:
    """One run of an operator: its fields, and how to run it.

    shuffle        random strides, ownership and running in place; default: only in random cases
    in_place       {output: input} to run in place, or {} never to
    tune           DRX_TUNE, to reach a planner's path
    plan           text that the plan must hold, to show that the path was reached
    flags          execution flags, by name
    tolerance      in place of the oracle's
    expected       in place of the oracle's result, as from Microsoft's page; the oracle must agree
    """

    def __init__(
        self,
        *,
        shuffle=None,
        in_place=None,
        tune="",
        plan="",
        tolerance=None,
        expected=None,
        deterministic=False,
        flags=(),
        **fields,
    ):
        self.shuffle, self.in_place, self.tune, self.plan = shuffle, in_place, tune, plan
        self.tolerance, self.expected, self.deterministic = tolerance, expected, deterministic
        self.flags = flags
        self.fields = {name: value for name, value in fields.items() if value is not None}


class Draw:
    """Seeded choices for one case of the operator `name`. `rng` is a NumPy generator."""

    def __init__(self, name, key="", number=0, seed=0):
        self.name, self.number = name, number
        self.rng = np.random.default_rng([zlib.crc32(f"{name} {key}".encode()), number, seed])

    def field(self, name=None):
        """A field of the operator's row; by default its first tensor."""
        fields = ml.operator(self.name).fields
        return next(f for f in fields if (f.name == name if name else f.data_types))

    def has(self, name):
        return any(f.name == name for f in ml.operator(self.name).fields)

    def choice(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))]

    def chance(self, probability=0.5):
        return bool(self.rng.random() < probability)

    def integer(self, least, most):
        return int(self.rng.integers(least, most, endpoint=True))

    def enum(self, name):
        return self.choice(self.field(name).enumeration)

    def dtype(self, name=None):
        """The first tensor takes each of its types in turn, float32 and float16 first."""
        types = self.field(name).data_types
        return types[self.number % len(types)] if name is None else self.choice(types)

    def rank(self, name=None):
        return self.integer(self.field(name).min_rank, self.field(name).max_rank)

    def shape(self, rank=None, elements=3000):
        """Sizes of 1, odd ones and powers of two, with at most `elements` in all."""
        sizes = []
        for left in range(rank or self.rank(), 0, -1):
            room = elements // math.prod(sizes)
            most = min(room, max(2, int(2 * room ** (1 / left))))
            size = self.integer(1, most)
            sizes.append(self.choice([1, size, size, 1 << size.bit_length() - 1]))
        return tuple(int(size) for size in self.rng.permutation(sizes))

    def values(self, dtype, shape, least=None, most=None, *, special=False, broadcast=0.15):
        """Random elements: by default normal floats, or integers over their type's whole range.

        `special` mixes in NaN, infinities, zeros and the type's extremes. `broadcast` is the chance
        that some dimensions repeat, with a stride of 0. A 4-bit type gives a Given.
        """
        repeats = self.chance(broadcast)
        own = [1 if repeats and self.chance() else size for size in shape]
        if dtype.startswith("float"):
            bounded = least is not None
            made = self.rng.uniform(least, most, own) if bounded else self.rng.normal(size=own)
            made = made.astype(dtype)
        else:
            lowest, highest = limits(dtype)
            least = lowest if least is None else max(lowest, int(least))
            most = highest if most is None else min(highest, int(most))
            made = self.rng.integers(least, most, own, WIDENED.get(dtype, dtype), endpoint=True)
        if special:
            places = self.rng.random(own) < (0.1 if special is True else special)
            made[places] = self.rng.choice(special_values(dtype), places.sum())
        made = np.broadcast_to(made, shape) if repeats else made
        return Given(made, dtype) if dtype in WIDENED else made


def limits(dtype):
    """The least and the greatest value of an integer type."""
    if dtype in WIDENED:
        return (-8, 7) if dtype == "int4" else (0, 15)
    return int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)


def special_values(dtype):
    if dtype.startswith("float"):
        most = np.finfo(dtype).max
        return np.array([np.nan, np.inf, -np.inf, 0.0, -0.0, most, -most, 1, -1], dtype)
    least, most = limits(dtype)
    values = [least, least + 1, most - 1, most, 0, 1, max(least, -1)]
    return np.array(values, WIDENED.get(dtype, dtype))


@dataclass
class Entry:
    """A case that is yet to be drawn."""

    name: str
    key: str
    make: Callable[[Draw], Case]
    number: int = 0
    quick: bool = True
    random: bool = False


@dataclass
class Registry:
    oracles: dict = field(default_factory=dict)  # by operator: its function and its tolerance
    entries: list = field(default_factory=list)
    refusals: list = field(default_factory=list)


REGISTRY = Registry()


def oracle(*names, tolerance=EXACT):
    """Registers `function(f)`, which gives the operators' results and shares no code with them.

    `f.name` is the operator, and `f.InputTensor`, `f.Axis` and so on are the case's fields. Inputs
    are plain arrays, and `f.dtypes` has their types by name. A field that the case leaves out, or
    that this version of the operator lacks, is None.

    It returns the one output, or a dict by field, with a list for an array of tensors. Each is an
    array, best in float64, or a Near. The masked elements of a np.ma array are not compared.
    """

    def register(function):
        for name in names:
            assert name not in REGISTRY.oracles, f"{name} has two oracles"
            REGISTRY.oracles[name] = function, tolerance
        return function

    return register


def cases(*names, quick=2, full=24):
    """Registers `function(draw)`, which gives a random Case: so many for each operator."""

    def register(function):
        REGISTRY.entries += [
            Entry(name, function.__name__, function, number, number < quick, random=True)
            for name in names
            for number in range(max(quick, full))
        ]
        return function

    return register


def fixed(name, key, case, *, quick=True):
    """Registers one Case, or a `function(draw)` that makes it when its turn comes."""
    make = case if callable(case) else lambda _: case
    REGISTRY.entries.append(Entry(name, key, make, quick=quick))


def example(name, expected, *, key="example", quick=True, **fields):
    """Registers an example from Microsoft's page, which checks the oracle too."""
    fixed(name, key, Case(expected=expected, **fields), quick=quick)


def refusal(name, message, **fields):
    """Registers a desc that is refused with this text. Its tensors are ml.Tensor.

    Required outputs that it leaves out are inferred.
    """
    REGISTRY.refusals.append((name, message, fields))
