"""Enlarging and shrinking images."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn import functional
from work import Case, Work, close, random, shrink

# PyTorch's mode, the input's sizes, the scale, and whether channels come last.
SCALINGS = [
    ("nearest", (32, 128, 128, 128), 2.0, False),
    ("bilinear", (32, 128, 128, 128), 2.0, False),
    ("bilinear", (32, 128, 128, 128), 2.0, True),
    ("bilinear", (16, 16, 1024, 1024), 0.5, False),
]


def resample(
    mode: str, shape: tuple[int, ...], scale: float, last: bool, dtype: torch.dtype
) -> Work:
    layout = torch.channels_last if last else torch.contiguous_format
    x = random(shrink(shape), dtype).contiguous(memory_format=layout)
    peer = partial(functional.interpolate, x, scale_factor=scale, mode=mode)
    return Work(
        "RESAMPLE",
        {
            "InputTensor": x,
            "OutputTensor": peer(),
            "InterpolationMode": "linear" if mode == "bilinear" else "nearest_neighbor",
            "Scales": (1, 1, scale, scale),
        },
        "interpolate",
        peer,
        lambda found: close(found, peer(), 0 if mode == "nearest" else 4 * torch.finfo(dtype).eps),
    )


def cases() -> Iterator[Case]:
    for name, dtype in (("float32", torch.float32), ("float16", torch.float16)):
        for mode, shape, scale, last in SCALINGS:
            yield (
                f"resample {mode} x{scale:g} {'NHWC' if last else 'NCHW'} {name}",
                partial(resample, mode, shape, scale, last, dtype),
            )
