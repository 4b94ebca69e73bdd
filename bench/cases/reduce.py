"""Reductions, softmax, layer normalisation and top-k beside PyTorch."""

from collections.abc import Iterator
from functools import partial

import torch
from work import Case, Work, close, random, show, shrink

Shape = tuple[int, ...]


def tolerance(dtype: torch.dtype) -> float:
    return 1e-3 if dtype == torch.float16 else 2e-5


def total(shape: Shape, axes: Shape, dtype: torch.dtype) -> Work:
    x = random(shrink(shape), dtype)
    peer = partial(torch.sum, x, axes, keepdim=True)
    sums = peer()
    return Work(
        "REDUCE",
        {"Function": "sum", "InputTensor": x, "OutputTensor": sums, "Axes": axes},
        "torch.sum",
        partial(peer, out=sums),
        lambda found: close(found, peer(dtype=torch.float64), tolerance(dtype)),
    )


def argmax(shape: Shape, axis: int, dtype: torch.dtype) -> Work:
    x = random(shrink(shape), dtype)
    peer = partial(torch.argmax, x, axis, keepdim=True)
    return Work(
        "ARGMAX",
        {"InputTensor": x, "OutputTensor": peer(), "Axes": [axis]},
        "torch.argmax",
        peer,
        lambda found: torch.equal(found, peer()),
    )


def softmax(shape: Shape, axis: int, dtype: torch.dtype) -> Work:
    x = random(shrink(shape), dtype)
    return Work(
        "ACTIVATION_SOFTMAX1",
        {"InputTensor": x, "OutputTensor": torch.empty_like(x), "Axes": [axis]},
        "torch.softmax",
        partial(torch.softmax, x, axis),
        lambda found: close(found, torch.softmax(x.float(), axis), tolerance(dtype)),
    )


def layer_norm(shape: Shape, dtype: torch.dtype) -> Work:
    x = random(shrink(shape), dtype)
    scale, bias = (random((1, x.shape[1]), dtype) for _ in range(2))
    normalize = partial(torch.nn.functional.layer_norm, normalized_shape=x.shape[1:])
    fields = {"InputTensor": x, "ScaleTensor": scale, "BiasTensor": bias}
    return Work(
        "MEAN_VARIANCE_NORMALIZATION2",
        {**fields, "OutputTensor": torch.empty_like(x), "Axes": [1]},
        "layer_norm",
        partial(normalize, x, weight=scale[0], bias=bias[0]),
        lambda found: close(
            found,
            normalize(x.float(), weight=scale[0].float(), bias=bias[0].float()),
            tolerance(dtype),
        ),
    )


def top_k(shape: Shape, k: int, dtype: torch.dtype) -> Work:
    x = random(shrink(shape), dtype)
    k = min(k, x.shape[1])
    values, indices = torch.topk(x, k)
    # PyTorch breaks ties as it likes, so our indices need only lead to its values.
    outputs = {"OutputValueTensor": values, "OutputIndexTensor": indices.to(torch.uint32)}
    return Work(
        "TOP_K",
        {"InputTensor": x, **outputs, "Axis": 1, "K": k},
        "torch.topk",
        partial(torch.topk, x, k),
        lambda found, places: (
            torch.equal(found, values) and torch.equal(x.gather(1, places.long()), values)
        ),
    )


def cases() -> Iterator[Case]:
    square, odd = (16384, 16384), (16383, 16385)
    for dtype in (torch.float32, torch.float16):
        name = str(dtype).removeprefix("torch.")
        for shape, axes in ((square, (1,)), (square, (0,)), (square, (0, 1)), (odd, (1,))):
            yield f"sum {show(shape)} axes {show(axes)} {name}", partial(total, shape, axes, dtype)
        for axis in (1, 0):
            yield f"argmax {show(square)} axis {axis} {name}", partial(argmax, square, axis, dtype)
        for shape in ((65536, 4096), (2**20, 128), (4096, 50257)):
            yield f"softmax {show(shape)} {name}", partial(softmax, shape, 1, dtype)
        for shape in ((65536, 4096), (262144, 768)):
            yield f"layer norm {show(shape)} {name}", partial(layer_norm, shape, dtype)
        for shape, k in (((4096, 50257), 50), ((262144, 1000), 5)):
            yield f"top {k} of {show(shape)} {name}", partial(top_k, shape, k, dtype)
