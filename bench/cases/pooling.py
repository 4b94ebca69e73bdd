"""Maximum and average pooling, in both layouts, and over whole images."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn import functional
from work import Case, Work, close, random, show, shrink

# The kind; the window's size, stride and padding; and whether channels come last.
WINDOWS = [
    ("max", 3, 2, 1, False),
    ("max", 3, 2, 1, True),
    ("average", 2, 2, 0, False),
    ("average", 3, 1, 1, False),
]
IMAGES = (256, 64, 112, 112)
WHOLE = [(1024, 2048, 7, 7), (256, 256, 56, 56)]


def pool(kind: str, size: int, stride: int, padding: int, last: bool, dtype: torch.dtype) -> Work:
    layout = torch.channels_last if last else torch.contiguous_format
    x = random(shrink(IMAGES), dtype).contiguous(memory_format=layout)
    function = functional.max_pool2d if kind == "max" else functional.avg_pool2d
    peer = partial(function, x, size, stride, padding)
    fields = {
        "InputTensor": x,
        "OutputTensor": peer(),
        "WindowSize": (size, size),
        "Strides": (stride, stride),
        "StartPadding": (padding, padding),
        "EndPadding": (padding, padding),
    }
    return Work(
        f"{kind.upper()}_POOLING",
        fields if kind == "max" else fields | {"IncludePadding": True},
        function.__name__,
        peer,
        lambda found: close(found, peer(), 0 if kind == "max" else 4 * torch.finfo(dtype).eps),
    )


def whole(shape: tuple[int, ...], dtype: torch.dtype) -> Work:
    x = random(shrink(shape), dtype)
    peer = partial(functional.adaptive_avg_pool2d, x, 1)
    return Work(
        "AVERAGE_POOLING",
        {"InputTensor": x, "OutputTensor": peer(), "WindowSize": tuple(x.shape[2:])},
        "adaptive_avg_pool2d",
        peer,
        lambda found: close(found, peer(), max(1e-5, 2 * torch.finfo(dtype).eps)),
    )


def cases() -> Iterator[Case]:
    for name, dtype in (("float32", torch.float32), ("float16", torch.float16)):
        for kind, size, stride, padding, last in WINDOWS:
            yield (
                f"{kind} pool {size}x{size}/{stride} {'NHWC' if last else 'NCHW'} {name}",
                partial(pool, kind, size, stride, padding, last, dtype),
            )
        for shape in WHOLE:
            yield f"global pool {show(shape)} {name}", partial(whole, shape, dtype)
