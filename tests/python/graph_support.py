"""What the tests of operator graphs share."""

import re

import numpy as np
from directrix import ml


def random(*shape, dtype=np.float32, low=-1):
    return np.random.default_rng(shape).uniform(low, 1, shape).astype(dtype)


def steps(compiled):
    return compiled.plan.partition("in each run:\n")[2].splitlines()


def temporary_bytes(compiled):
    ends = re.findall(r"temporary\[\d+:(\d+)\]", "\n".join(steps(compiled)))
    return max(map(int, ends), default=0)


def check(found, wanted, tolerance=1e-5):
    np.testing.assert_allclose(found.numpy(), wanted, tolerance, tolerance, strict=False)
    assert found.shape == wanted.shape


def start(values):
    graph = ml.Graph()
    return graph, graph.input("x", values.dtype, values.shape)
