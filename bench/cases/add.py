"""Additions with each kind of broadcast."""

from collections.abc import Iterator
from functools import partial

import torch
from work import Case, Work, random, show, shrink

ADDS = [
    ((2**28,), (2**28,)),
    ((16384, 16384), (1, 16384)),
    ((16384, 16384), (16384, 1)),
    ((16384, 16384), (1, 1)),
    ((16383, 16385), (1, 16385)),
    ((16383, 16385), (16383, 1)),
]


def add(shape: tuple[int, ...], other: tuple[int, ...], dtype: torch.dtype) -> Work:
    a, b = random(shrink(shape), dtype), random(shrink(other), dtype)
    sums = torch.empty_like(a)
    return Work(
        "ELEMENT_WISE_ADD",
        {"ATensor": a, "BTensor": b.expand(a.shape), "OutputTensor": sums},
        "torch.add",
        partial(torch.add, a, b, out=sums),
        lambda found: bool(torch.equal(found, a + b)),
    )


def cases() -> Iterator[Case]:
    flat = (2**28,)
    for shape, other in ADDS:
        yield f"add {show(shape)} + {show(other)}", partial(add, shape, other, torch.float32)
    yield "add 2^28 float16", partial(add, flat, flat, torch.float16)
