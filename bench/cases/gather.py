"""Gathering rows, columns and single elements, by random indices."""

from collections.abc import Iterator
from functools import partial

import torch
from work import Case, Work, place, random, show, shrink

# The input's sizes, the axis, and how many slices are taken.
SLICES = [((2**18, 1024), 0, 2**18), ((2**22, 32), 0, 2**22), ((16384, 8192), 1, 8192)]
ELEMENTS = (32768, 4096)


def slices(shape: tuple[int, ...], axis: int, count: int, dtype: torch.dtype) -> Work:
    x = random(shrink(shape), dtype)
    indices = torch.randint(x.shape[axis], shrink((1, count)), device=place())
    taken = x.index_select(axis, indices[0])
    return Work(
        "GATHER",
        {
            "InputTensor": x,
            "IndicesTensor": indices,
            "OutputTensor": taken,
            "Axis": axis,
            "IndexDimensions": 1,
        },
        "torch.index_select",
        partial(torch.index_select, x, axis, indices[0], out=taken),
        lambda found: bool(torch.equal(found, x.index_select(axis, indices[0]))),
    )


def elements(dtype: torch.dtype) -> Work:
    x = random(shrink(ELEMENTS), dtype)
    indices = torch.randint(x.shape[1], x.shape, device=place())
    taken = torch.empty_like(x)
    return Work(
        "GATHER_ELEMENTS",
        {"InputTensor": x, "IndicesTensor": indices, "OutputTensor": taken, "Axis": 1},
        "torch.gather",
        partial(torch.gather, x, 1, indices, out=taken),
        lambda found: bool(torch.equal(found, x.gather(1, indices))),
    )


def cases() -> Iterator[Case]:
    for name, dtype in (("float32", torch.float32), ("float16", torch.float16)):
        for shape, axis, count in SLICES:
            yield (
                f"gather {show(shape)} axis {axis} {name}",
                partial(slices, shape, axis, count, dtype),
            )
        yield f"gather elements {show(ELEMENTS)} {name}", partial(elements, dtype)
