"""Graphs whose matrix work runs on tensor cores, against NumPy in float64."""

import numpy as np
import pytest
from directrix import ml
from matrix_support import tier

FLAG = "allow_half_precision_computation"


@pytest.mark.parametrize("flags", [[], [FLAG]], ids=["exact", "narrowed"])
def test_float32_is_narrowed_only_with_the_flag(monkeypatch, flags):
    monkeypatch.setenv("DRX_TUNE", tier(1))
    a, w = np.random.default_rng(0).uniform(-1, 1, (2, 40, 40)).astype(np.float32)
    graph = ml.Graph()
    y = graph.gemm(graph.input("a", a.dtype, a.shape), w)
    compiled = graph.compile(y, execution_flags=flags)
    assert ("product_waves" in compiled.plan) == bool(flags)
    # Each narrowed operand is rounded to 11 bits.
    slack = (2**-10 * bool(flags) + 2e-6) * (np.abs(a) @ np.abs(w))
    assert (np.abs(compiled(a).numpy() - a.astype(np.float64) @ w) <= slack).all()


@pytest.mark.parametrize("copy", [0, 1])
def test_a_residual_block_between_views(monkeypatch, copy):
    """Channels last, padding, repacking and an epilogue meet. Small integers keep all exact."""
    monkeypatch.setenv("DRX_TUNE", f"{tier(1)},matrix.copy={copy}")
    random = np.random.default_rng(copy)
    images, stem, square, dense = (
        random.integers(-1, 2, shape).astype(np.float16)
        for shape in [(2, 3, 5, 7), (24, 3, 3, 3), (24, 24, 1, 1), (1, 1, 16, 20)]
    )
    graph = ml.Graph()
    x = graph.input("x", images.dtype, images.shape)
    x = graph.convolution(x, stem, start_padding=1, end_padding=1)
    x = graph.activation_relu(graph.convolution(x, square) + x)
    x = graph.slice(x, offsets=[0, 8, 0, 0], sizes=[2, 16, 5, 7], strides=1)
    weights = graph.constant(dense).view((2, 5, 16, 20), (0, 0, 20, 1))
    compiled = graph.compile(graph.gemm(x.transpose(0, 2, 3, 1), weights))
    assert "_tiles" not in compiled.plan
    assert ("matrix_pad" in compiled.plan) == bool(copy)

    padded = np.pad(images.astype(np.float64), [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
    first = np.einsum("nchwij,fcij->nhwf", windows, stem)
    wanted = np.maximum(first @ square[:, :, 0, 0].T + first, 0)[..., 8:] @ dense[0, 0]
    np.testing.assert_array_equal(compiled(images).numpy(), wanted)
