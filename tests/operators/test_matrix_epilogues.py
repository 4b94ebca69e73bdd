"""A residual that a graph fuses into the matrix kernels meets the right output element."""

import numpy as np
import pytest
from directrix import ml


def whole(*shape):
    """Small whole numbers, whose sums are exact."""
    return np.random.default_rng(shape).integers(-4, 5, shape).astype("f")


def check_residual(operate, x, product):
    residual = whole(*product.shape)
    graph = ml.Graph()
    result = operate(graph, graph.input("x", np.float32, x.shape))
    function = graph.compile(result + graph.input("residual", np.float32, residual.shape))
    assert "elementwise" not in function.plan
    np.testing.assert_array_equal(function(x, residual).numpy(), product + residual)


@pytest.mark.parametrize("rows", [2, 9])
def test_gemm(rows):
    a, b = whole(2, 3, rows, 5), whole(2, 3, 5, 12)
    check_residual(lambda graph, x: graph.gemm(x, b), a, a @ b)


def test_grouped_convolution():
    images, weights = whole(2, 6, 3, 4), whole(10, 3, 1, 1)
    product = np.einsum("ngcp,gmc->ngmp", images.reshape(2, 2, 3, 12), weights.reshape(2, 5, 3))
    check_residual(
        lambda graph, x: graph.convolution(x, weights, group_count=2),
        images,
        product.reshape(2, 10, 3, 4),
    )
