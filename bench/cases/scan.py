"""Cumulative sums beside CUB and PyTorch."""

from collections.abc import Iterator
from functools import partial

import peers
import torch
from work import Case, Work, random, show, shrink

SCANS = [
    ((16384, 16384), 1),
    ((16384, 16384), 0),
    ((16, 2**24), 1),
    ((2**24, 16), 1),
    ((2**24, 16), 0),
    ((2**18, 1024), 0),
    ((64, 4096, 1024), 1),
    ((16383, 16385), 1),
    ((16383, 16385), 0),
    ((17, 2**24 - 1), 1),
    ((2**24 - 1, 17), 1),
    ((2**24 - 1, 17), 0),
    ((2**24 + 1, 15), 0),
    ((2**18 + 1, 1023), 0),
    ((63, 4097, 1025), 1),
    ((2**24 + 1, 3), 0),
]


def sums_agree(values: torch.Tensor, axis: int, reverse: bool, found: torch.Tensor) -> bool:
    if reverse:
        values, found = values.flip(axis), found.flip(axis)
    if values.shape[axis] > 2**16:  # PyTorch takes seconds over a long axis that is not the last
        values, found, axis = values.movedim(axis, -1).contiguous(), found.movedim(axis, -1), -1
    if not values.is_floating_point():
        return bool(torch.equal(values.cumsum(axis).to(values.dtype), found))
    # Leaving one element out of 2^28 would move the sums by about 5e-5 of the largest.
    tolerance = 1e-3 if values.dtype == torch.float16 else 2e-5
    exact = values.cumsum(axis, dtype=torch.float64)
    return bool((found - exact).abs().max() <= tolerance * exact.abs().max())


def scan(
    shape: tuple[int, ...],
    axis: int,
    dtype: torch.dtype,
    reverse: bool = False,
    same_bits: bool = False,
) -> Work:
    values = random(shrink(shape), dtype)
    sums = torch.empty_like(values)
    # PyTorch has no reversed scan, so its forward one is the peer of both.
    by_cub = len(shape) == 1 and dtype.itemsize == 4 and values.is_cuda
    direction = "decreasing" if reverse else "increasing"
    return Work(
        "CUMULATIVE_SUMMATION",
        {"InputTensor": values, "OutputTensor": sums, "Axis": axis, "AxisDirection": direction},
        "CUB" if by_cub else "torch.cumsum",
        peers.cub_scan(values, sums)
        if by_cub
        else partial(torch.cumsum, values, axis, dtype=dtype, out=sums),
        partial(sums_agree, values, axis, reverse),
        deterministic=same_bits,
    )


def cases() -> Iterator[Case]:
    flat = (2**28,)
    yield "scan 2^28 int32", partial(scan, flat, 0, torch.int32)
    yield "scan 2^28 float32", partial(scan, flat, 0, torch.float32)
    yield "scan 2^28 float32, same bits", partial(scan, flat, 0, torch.float32, same_bits=True)
    yield "scan 2^28 float16", partial(scan, flat, 0, torch.float16)
    yield "scan 2^27 int64", partial(scan, (2**27,), 0, torch.int64)
    for shape, axis in SCANS:
        for reverse in (False, True):
            name = f"scan {show(shape)} axis {axis}" + (", reversed" if reverse else "")
            yield name, partial(scan, shape, axis, torch.float32, reverse)
