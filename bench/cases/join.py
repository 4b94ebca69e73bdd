"""Joining along outer and inner axes, with rows that are and are not whole vectors."""

from collections.abc import Iterator
from functools import partial

import torch
from work import Case, Work, random, show, shrink

# How many inputs, their sizes, and the axis.
JOINS = [(4, (64, 256, 56, 56), 1), (2, (16384, 8192), 1), (3, (16384, 4095), 1)]


def join(count: int, shape: tuple[int, ...], axis: int, dtype: torch.dtype) -> Work:
    parts = [random(shrink(shape), dtype) for _ in range(count)]
    joined = torch.cat(parts, axis)
    return Work(
        "JOIN",
        {"InputTensors": parts, "OutputTensor": joined, "Axis": axis},
        "torch.cat",
        partial(torch.cat, parts, axis, out=joined),
        lambda found: bool(torch.equal(found, torch.cat(parts, axis))),
    )


def cases() -> Iterator[Case]:
    for name, dtype in (("float32", torch.float32), ("float16", torch.float16)):
        for count, shape, axis in JOINS:
            yield (
                f"join {count} x {show(shape)} axis {axis} {name}",
                partial(join, count, shape, axis, dtype),
            )
