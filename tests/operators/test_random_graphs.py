"""Seeded random graphs give NumPy's results, fused and unfused.

Integer graphs must match exactly. Float graphs are evaluated in float64, and may miss by 1e-4 of
an output's largest magnitude.
"""

from dataclasses import dataclass

import directrix
import numpy as np
import pytest
from directrix import ml

QUICK, FULL = 3, 100
TOLERANCE = 1e-4


@dataclass
class Pair:
    """One tensor in the graph and in NumPy."""

    value: ml.Value
    wanted: np.ndarray

    @property
    def shape(self):
        return self.wanted.shape


class Builder:
    def __init__(self, random, dtype):
        self.random, self.dtype = random, np.dtype(dtype)
        self.graph, self.arguments, self.filters = ml.Graph(), [], []
        self.pool = [self.leaf(self.pick([(2, 4, 4, 8), (1, 3, 5, 4), (2, 8, 1, 6)]), "input")]

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def leaf(self, shape, kind=None, low=-1):
        if self.dtype.kind == "f":
            values = self.random.uniform(low, 1, shape).astype(self.dtype)
        else:
            values = self.random.integers(-9, 10, shape, self.dtype)
        kind = kind or self.pick(["input", "constant", "constant", "owned"])
        if kind == "input":
            self.arguments.append(values)
            value = self.graph.input(f"x{len(self.arguments)}", self.dtype, shape)
        else:
            value = self.graph.constant(directrix.array(values) if kind == "owned" else values)
        return Pair(value, values.astype(np.float64) if self.dtype.kind == "f" else values)

    def weights(self, shape, low=-1):
        return self.leaf(shape, self.pick(["constant"] * 5 + ["owned"] * 5 + ["input"]), low)

    def partner(self, x):
        """An earlier tensor that broadcasts to x, or a new one."""
        fitting = [
            p for p in self.pool if all(a in (1, b) for a, b in zip(p.shape, x.shape, strict=True))
        ]
        if self.random.random() < 0.6:
            return self.pick(fitting)
        return self.leaf(tuple(self.pick([1, size]) for size in x.shape))

    def grow(self, step):
        x = self.pool[-1] if self.random.random() < 0.75 else self.pick(self.pool)
        self.pool += step(self, self.graph, x)


def unary(b, g, x):
    options = [(g.element_wise_abs, np.abs), (g.element_wise_negate, np.negative)]
    if b.dtype.kind == "f":
        options += [(g.activation_tanh, np.tanh), (g.activation_relu, lambda a: np.maximum(a, 0))]
    ours, theirs = b.pick(options)
    return [Pair(ours(x.value), theirs(x.wanted))]


def binary(b, g, x):
    name, theirs = b.pick(
        [("add", np.add), ("subtract", np.subtract), ("multiply", np.multiply), ("max", np.maximum)]
    )
    first, second = b.pick([(x, b.partner(x))] * 2 + [(b.partner(x), x)])
    ours = getattr(g, f"element_wise_{name}")
    return [Pair(ours(first.value, second.value), theirs(first.wanted, second.wanted))]


def select(b, g, x):
    y, z = b.partner(x), b.partner(x)
    greater = g.element_wise_logical_greater_than(x.value, y.value)
    chosen = g.element_wise_if(greater, x.value, z.value)
    return [Pair(chosen, np.where(x.wanted > y.wanted, x.wanted, z.wanted))]


def narrow(b, g, x):
    small = g.cast(x.value, dtype=np.int8)
    return [Pair(g.cast(small, dtype=b.dtype), x.wanted.astype(np.int8).astype(b.dtype))]


def constant_work(b, g, x):
    y, z = b.weights(x.shape), b.weights(x.shape)
    return [
        Pair(x.value + (y.value * z.value - y.value), x.wanted + y.wanted * z.wanted - y.wanted)
    ]


def transpose(b, g, x):
    order = b.random.permutation(4).tolist()
    view = x.value.transpose(*order)
    return [Pair(b.pick([g.element_wise_identity, lambda v: v])(view), x.wanted.transpose(order))]


def reshape(b, g, x):
    shape, axis = list(x.shape), b.random.integers(3)
    count = shape[axis] * shape[axis + 1]
    shape[axis] = b.pick([size for size in range(1, count + 1) if count % size == 0])
    shape[axis + 1] = count // shape[axis]
    return [Pair(x.value.reshape(*shape), x.wanted.reshape(shape))]


def window(b, g, x):
    starts = [b.pick([0, 0, size // 2]) for size in x.shape]
    steps = [b.pick([1, 1, 1, 1, 2, -1]) for _ in x.shape]
    sizes = [size - start for size, start in zip(x.shape, starts, strict=True)]
    wanted = x.wanted[tuple(slice(start, None) for start in starts)]
    wanted = wanted[tuple(slice(None, None, step) for step in steps)]
    value = g.slice1(
        x.value,
        input_window_offsets=starts,
        input_window_sizes=sizes,
        input_window_strides=steps,
        shape=wanted.shape,
    )
    return [Pair(value, wanted)]


def split(b, g, x):
    axis = int(np.argmax(x.shape))
    parts = np.array_split(x.wanted, min(x.shape[axis], b.pick([2, 3])), axis)
    values = g.split(x.value, axis=axis, shape=[part.shape for part in parts])
    return [Pair(*both) for both in zip(values, parts, strict=True)]


def join(b, g, x):
    axis = int(np.argmin(x.shape))
    y = b.pick([p for p in b.pool if p.shape == x.shape])
    return [Pair(g.join([x.value, y.value], axis=axis), np.concatenate([x.wanted, y.wanted], axis))]


def total(b, g, x):
    axis = int(b.random.integers(4))
    sums = x.wanted.sum(axis, x.wanted.dtype, keepdims=True)
    return [Pair(g.reduce(x.value, function="sum", axes=[axis]), sums)]


def scan(b, g, x):
    axis = int(b.random.integers(4))
    return [Pair(g.cumulative_summation(x.value, axis=axis), x.wanted.cumsum(axis, x.wanted.dtype))]


def softmax(b, g, x):
    powers = np.exp(x.wanted - x.wanted.max(3, keepdims=True))
    return [Pair(g.activation_softmax1(x.value, axes=[3]), powers / powers.sum(3, keepdims=True))]


def maybe_normalized(b, g, x, axis):
    if b.random.random() < 0.3:
        return [x]
    axis = b.pick([axis] * 5 + [2])
    shape = tuple(size if d == axis else 1 for d, size in enumerate(x.shape))
    parts = mean, variance, scale, bias = [b.weights(shape, low) for low in (-1, 0.5, -1, -1)]
    wanted = scale.wanted * (x.wanted - mean.wanted) / np.sqrt(variance.wanted + 0.01) + bias.wanted
    activation = b.pick([None, "relu"])
    values = [part.value for part in parts]
    value = g.batch_normalization(x.value, *values, epsilon=0.01, fused_activation=activation)
    return [x, Pair(value, np.maximum(wanted, 0) if activation else wanted)]


def product(b, g, x):
    columns, flipped = b.pick([3, 8, 17]), b.pick([False, True])
    w = b.weights((1, 1, columns, x.shape[3]) if flipped else (1, 1, x.shape[3], columns))
    wanted = 0.5 * x.wanted @ (w.wanted.swapaxes(2, 3) if flipped else w.wanted)
    c, beta = b.pick([None, b.weights((1, 1, 1, columns))]), b.pick([1, 1, 2])
    value = g.gemm(
        x.value,
        w.value.view(x.shape[:2] + w.shape[2:], (0, 0, w.shape[3], 1)),
        c and c.value.view(wanted.shape, (0, 0, 0, 1)),
        trans_b="transpose" if flipped else "none",
        alpha=0.5,
        beta=beta,
    )
    return maybe_normalized(b, g, Pair(value, wanted + beta * c.wanted if c else wanted), 3)


def windows_of(images, size, fill=0):
    margin = [(0, 0)] * 2 + [(size // 2, size // 2)] * 2
    padded = np.pad(images, margin, constant_values=fill)
    return np.lib.stride_tricks.sliding_window_view(padded, (size, size), (2, 3))


def convolution(b, g, x):
    """A backward one with a stride of 1 is a forward one with its filter turned round."""
    batch, channels, height, width = x.shape
    groups = b.pick([1, 1, 1, channels, 2 - channels % 2])
    each, size = b.pick([3, 4] if groups < 3 else [1, 1, 2]), b.pick([1, 3, 3])
    direction = b.pick(["forward"] * 3 + ["backward"])
    sides = (groups * each, channels // groups) if direction == "forward" else (channels, each)
    known = [w for w in b.filters if w.shape == (*sides, size, size)]
    w = b.pick(known) if known else b.weights((*sides, size, size))
    b.filters.append(w)
    filters = w.wanted.reshape(groups, -1, *w.shape[1:])
    if direction == "backward":
        filters = filters.swapaxes(1, 2)[..., ::-1, ::-1]
    windows = windows_of(x.wanted, size).reshape(batch, groups, -1, height, width, size, size)
    wanted = np.einsum("ngchwij,gfcij->ngfhw", windows, filters).reshape(batch, -1, height, width)
    bias = b.pick([None, b.weights((1, groups * each, 1, 1))])
    value = g.convolution(
        x.value,
        w.value,
        bias and bias.value,
        direction=direction,
        start_padding=size // 2,
        end_padding=size // 2,
        group_count=groups,
    )
    return maybe_normalized(b, g, Pair(value, wanted + (bias.wanted if bias else 0)), 1)


def pooling(b, g, x):
    window = {"window_size": 3, "start_padding": 1, "end_padding": 1}
    if b.random.random() < 0.5:
        value = g.max_pooling(x.value, strides=2, **window)
        return [Pair(value, windows_of(x.wanted, 3, -np.inf).max((4, 5))[:, :, ::2, ::2])]
    value = g.average_pooling(x.value, include_padding=True, **window)
    return [Pair(value, windows_of(x.wanted, 3).mean((4, 5)))]


def centring(b, g, x):
    axes = b.pick([(1,), (2, 3)])
    value = g.mean_variance_normalization1(x.value, axes=axes, normalize_variance=False)
    return [Pair(value, x.wanted - x.wanted.mean(axes, keepdims=True))]


def branches(b, g, x):
    sides = [convolution(b, g, x)[-1], b.pick([unary, convolution])(b, g, x)[-1]]
    value = g.join([side.value for side in sides], axis=1)
    return [Pair(value, np.concatenate([side.wanted for side in sides], 1))]


def as_bits(b, g, x):
    """Through the same memory as halves of words, whose order must then stay as it is."""
    packed = x.value.reshape(*x.shape)
    halves = packed.view(2 * x.wanted.size, dtype=np.uint16)
    back = g.element_wise_bit_not(g.element_wise_bit_not(halves)).view(x.shape, dtype=b.dtype)
    return [Pair(back, x.wanted)]


COMMON = [unary] * 3 + [binary] * 6 + [transpose] * 3 + [reshape] * 2
COMMON += [constant_work, window, window, split, join, total, scan]
IMAGES = [convolution] * 6 + [binary] * 3 + [pooling, branches] * 2
IMAGES += [unary, centring, transpose, reshape, window, split, total, as_bits]
KINDS = {
    "integers": ("int32", [*COMMON, select, narrow]),
    "floats": ("float32", [*COMMON, softmax] + [product, convolution] * 2),
    "images": ("float32", IMAGES),
}


def pytest_generate_tests(metafunc):
    metafunc.parametrize("number", range(FULL if metafunc.config.option.full else QUICK))


@pytest.mark.parametrize("kind", KINDS)
def test_a_random_graph(pytestconfig, kind, number):
    dtype, steps = KINDS[kind]
    builder = Builder(np.random.default_rng([pytestconfig.option.seed, number]), dtype)
    for _ in range(12):
        builder.grow(builder.pick(steps))
    outputs = [builder.pool[-1], builder.pick(builder.pool), builder.pick(builder.pool[-5:])]
    for fuse in (False, True):
        compiled = builder.graph.compile(*(pair.value for pair in outputs), fuse=fuse)
        compiled(*map(np.ones_like, builder.arguments))
        for found, pair in zip(compiled(*builder.arguments), outputs, strict=True):
            slack = TOLERANCE * max(np.abs(pair.wanted).max(), 1) if dtype == "float32" else 0
            assert found.shape == pair.shape
            np.testing.assert_allclose(found.numpy(), pair.wanted, 0, slack, err_msg=compiled.plan)
