"""A residual that a graph fuses into the matrix kernels meets the right output element."""

import numpy as np
import pytest
from directrix import ml
from matrix_support import tier


@pytest.fixture(params=[(0, "float32", 1), (1, "float16", 1), (1, "float16", 2)], ids=str)
def whole(request, monkeypatch):
    """Makes small whole numbers, whose sums are exact, for a tier and a split."""
    number, dtype, split = request.param
    monkeypatch.setenv("DRX_TUNE", f"{tier(number)},matrix.split={split},waves.chunks=4")
    return lambda *shape: np.random.default_rng(shape).integers(-3, 4, shape).astype(dtype)


def check_residual(whole, operate, x, product):
    residual = whole(*product.shape)
    graph = ml.Graph()
    result = operate(graph, graph.input("x", x.dtype, x.shape))
    function = graph.compile(result + graph.input("residual", x.dtype, residual.shape))
    assert "elementwise" not in function.plan.partition("in each run:")[2]
    np.testing.assert_array_equal(function(x, residual).numpy(), product + residual)


@pytest.mark.parametrize("rows", [2, 9])
def test_gemm(whole, rows):
    a, b = whole(2, 3, rows, 37), whole(2, 3, 37, 12)
    check_residual(whole, lambda graph, x: graph.gemm(x, b), a, a @ b)


def test_grouped_convolution(whole):
    images, weights = whole(2, 6, 3, 4), whole(10, 3, 1, 1)
    product = np.einsum("ngcp,gmc->ngmp", images.reshape(2, 2, 3, 12), weights.reshape(2, 5, 3))
    check_residual(
        whole,
        lambda graph, x: graph.convolution(x, weights, group_count=2),
        images,
        product.reshape(2, 10, 3, 4),
    )


def test_the_passes_of_a_backward_convolution(whole):
    images, weights = whole(1, 16, 3, 4), whole(16, 8, 2, 1)
    product = np.einsum("nchw,cmt->nmhtw", images, weights[..., 0])
    check_residual(
        whole,
        lambda graph, x: graph.convolution(x, weights, direction="backward", strides=[2, 1]),
        images,
        product.reshape(1, 8, 6, 4),
    )
