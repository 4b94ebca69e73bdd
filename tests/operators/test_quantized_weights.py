"""A GEMM in a graph dequantises its weights itself."""

import numpy as np
import pytest
from directrix import ml
from harness import WIDENED, Near, Tolerance, limits
from matrix_support import tier
from running import compare


class Weights:
    """A random quantised matrix, and its values in float64."""

    def __init__(self, dtype, shape, blocks, scale_type, *, zero_points=True):
        rng = np.random.default_rng([*shape, *blocks])
        few = [size // block for size, block in zip(shape, blocks, strict=True)]
        self.dtype = dtype
        self.levels = rng.integers(*limits(dtype), shape, endpoint=True)
        self.zeros = rng.integers(*limits(dtype), few, endpoint=True) if zero_points else None
        self.scales = rng.uniform(-0.1, 0.1, few).astype(scale_type)
        ones = np.ones(blocks)
        zeros = np.kron(self.zeros, ones) if zero_points else 0
        self.values = (self.levels - zeros) * np.kron(self.scales, ones)

    def stored(self, levels):
        return ml.pack(levels, self.dtype) if self.dtype in WIDENED else levels.astype(self.dtype)

    def node(self, graph):
        zeros = [] if self.zeros is None else [self.stored(self.zeros)]
        kind = "scale_zero_point" if zeros else "scale"
        parts = [self.scales, *zeros]
        return graph.dequantize(
            self.stored(self.levels), quantization_type=kind, quantizations=parts
        )


def normal(dtype, *shape):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def check(found, x, weights, addend=0, *, rounds):
    """Where the kernel `rounds` each weight to the type of `x`, the oracle does."""
    weights = weights.astype(x.dtype) if rounds else weights
    x, weights = x.astype(np.float64), weights.astype(np.float64)
    near = Near(x @ weights + addend, abs(x) @ abs(weights) + abs(addend))
    compare("the product", found.numpy(), near, Tolerance(relative=2e-6))


@pytest.mark.parametrize(
    ("kernel", "rows", "k", "block", "dtype", "real", "zero_points", "transposed"),
    [
        ("vector", 1, 2080, 32, "uint4", "float16", True, True),
        ("vector", 3, 144, 16, "int4", "float32", False, True),
        ("vector", 2, 96, 96, "int8", "float16", True, True),
        ("vector", 1, 96, 32, "int4", "float16", True, False),
        ("vector", 1, 35, 7, "uint4", "float16", False, True),
        ("tiles", 37, 96, 32, "int4", "float16", True, True),
        ("tiles", 20, 36, 6, "uint8", "float32", True, False),
        ("waves", 37, 96, 32, "int4", "float16", True, True),
        ("waves", 20, 35, 7, "uint8", "float16", True, False),
        ("thin", 2, 12, 4, "uint4", "float16", True, True),
    ],
)
def test_blocks(monkeypatch, kernel, rows, k, block, dtype, real, zero_points, transposed):
    monkeypatch.setenv("DRX_TUNE", tier(1 if kernel == "waves" else 0))
    order = slice(None, None, -1 if transposed else 1)
    weights = Weights(dtype, (k, 40)[order], (block, 1)[order], real, zero_points=zero_points)
    x, graph = normal(real, rows, k), ml.Graph()
    trans_b = "transpose" if transposed else "none"
    function = graph.compile(
        graph.gemm(graph.input("x", real, x.shape), weights.node(graph), trans_b=trans_b)
    )
    assert "dequantised by" in function.plan
    assert f"product_{kernel}" in function.plan
    assert "elementwise" not in function.plan
    values = weights.values.T if transposed else weights.values
    check(function(x), x, values, rounds=kernel != "vector")


def test_reshaped_broadcast_and_followed():
    """A row for each block, a batch that shares the weights, a bias and an epilogue."""
    weights = Weights("uint4", (24 * 3, 32), (1, 32), "float32")
    x, bias, graph = normal("f", 2, 2, 1, 96), normal("f", 1, 1, 1, 24), ml.Graph()
    shared = weights.node(graph).view((2, 2, 24, 96), (0, 0, 96, 1))
    addend = graph.constant(bias).view((2, 2, 1, 24), (0, 0, 0, 1))
    product = graph.gemm(graph.input("x", "f", x.shape), shared, addend, trans_b="transpose")
    function = graph.compile(product + bias)
    assert "dequantised by" in function.plan
    assert "elementwise" not in function.plan
    check(function(x), x, weights.values.reshape(24, 96).T, 2 * bias.astype("d"), rounds=False)


def test_a_scale_for_each_channel():
    weights = Weights("int8", (48, 20), (48, 1), "float32")
    x, graph = normal("f", 1, 48), ml.Graph()
    parts = weights.stored(weights.levels), weights.scales, weights.stored(weights.zeros)
    dequantized = graph.element_wise_dequantize_linear(*parts)
    function = graph.compile(graph.gemm(graph.input("x", "f", x.shape), dequantized))
    assert "dequantised by" in function.plan
    check(function(x), x, weights.values, rounds=False)


def test_blocks_across_columns_stay_apart():
    weights = Weights("int4", (32, 32), (8, 8), "float32")
    x, graph = normal("f", 1, 32), ml.Graph()
    function = graph.compile(graph.gemm(graph.input("x", "f", x.shape), weights.node(graph)))
    assert "dequantised by" not in function.plan
    check(function(x), x, weights.values, rounds=True)


def test_another_reader_still_gets_the_weights():
    weights = Weights("int4", (32, 32), (8, 1), "float32")
    x, graph = normal("f", 1, 32), ml.Graph()
    dequantized = weights.node(graph)
    function = graph.compile(graph.gemm(graph.input("x", "f", x.shape), dequantized), dequantized)
    product, values = function(x)
    check(product, x, weights.values, rounds=False)
    np.testing.assert_array_equal(values.numpy(), weights.values.astype("f"))
