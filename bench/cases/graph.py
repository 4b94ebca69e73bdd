"""A graph of five element-wise operators, beside one such operator on the same tensors."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from directrix import ml
from work import Case, Work, close, random, shrink, type_name

SHAPE = (2**28,)


def one(graph: ml.Graph, a: ml.Value, b: ml.Value) -> Any:
    return graph.element_wise_add(a, b)


def five(graph: ml.Graph, a: ml.Value, b: ml.Value) -> Any:
    return graph.element_wise_max(graph.activation_relu((a + b) * a) - b, a)


def their_five(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return torch.maximum(torch.relu((a + b) * a) - b, a)


def chain(build: Callable[..., Any], theirs: Callable[..., Any], dtype: torch.dtype) -> Work:
    """The peer of both is one addition, so their speeds compare directly."""
    a, b = random(shrink(SHAPE), dtype), random(shrink(SHAPE), dtype)
    results = torch.empty_like(a)

    def compile_graph() -> ml.Function:
        graph, kind = ml.Graph(), type_name(dtype)
        inputs = [graph.input(name, kind, a.shape) for name in "ab"]
        return graph.compile(build(graph, *inputs)).function

    return Work(
        "graph",
        {"a": a, "b": b, "out[0]": results},
        "one torch.add",
        partial(torch.add, a, b, out=results),
        lambda found: close(found, theirs(a, b), 1e-3 if dtype == torch.float16 else 1e-6),
        in_mean=build is five,
        compile=compile_graph,
        outputs=("out",),
    )


def cases() -> Iterator[Case]:
    for dtype in (torch.float32, torch.float16):
        kind = type_name(dtype)
        yield f"one operator 2^28 {kind}", partial(chain, one, torch.add, dtype)
        yield f"chain of five 2^28 {kind}", partial(chain, five, their_five, dtype)
