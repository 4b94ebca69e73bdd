"""Element-wise functions, casts and transposes."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from work import Case, Work, close, random, show, shrink

FLAT = (2**28,)
TYPES = {"float32": torch.float32, "float16": torch.float16}
TOLERANCES = {torch.float32: 1e-6, torch.float16: 1e-3}
# Each writes to `out`.
FUNCTIONS: dict[str, tuple[str, Callable[..., torch.Tensor]]] = {
    "relu": ("ACTIVATION_RELU", partial(torch.clamp_min, min=0)),
    "gelu": ("ACTIVATION_GELU", torch.ops.aten.gelu.out),
    "sigmoid": ("ACTIVATION_SIGMOID", torch.sigmoid),
    "exp": ("ELEMENT_WISE_EXP", torch.exp),
}
TRANSPOSES = [
    ((16384, 16384), (1, 0)),
    ((16383, 16385), (1, 0)),
    ((256, 256, 64, 64), (0, 2, 3, 1)),
    ((64, 2048, 16, 128), (0, 2, 1, 3)),
]


def function(name: str, dtype: torch.dtype) -> Work:
    operator, peer = FUNCTIONS[name]
    x = random(shrink(FLAT), dtype)
    y = torch.empty_like(x)
    return Work(
        operator,
        {"InputTensor": x, "OutputTensor": y},
        f"torch {name}",
        partial(peer, x, out=y),
        lambda found: close(found, peer(x, out=torch.empty_like(x)), TOLERANCES[dtype]),
    )


def copy(operator: str, x: torch.Tensor, dtype: torch.dtype) -> Work:
    y = torch.empty(x.shape, dtype=dtype, device=x.device)
    return Work(
        operator,
        {"InputTensor": x, "OutputTensor": y},
        "torch copy_",
        partial(y.copy_, x),
        lambda found: bool(torch.equal(found, x.to(dtype))),
    )


def cast(source: torch.dtype, target: torch.dtype) -> Work:
    return copy("CAST", random(shrink(FLAT), source), target)


def transpose(shape: tuple[int, ...], order: tuple[int, ...], dtype: torch.dtype) -> Work:
    return copy("ELEMENT_WISE_IDENTITY", random(shrink(shape), dtype).permute(order), dtype)


def cases() -> Iterator[Case]:
    for type_name, dtype in TYPES.items():
        for name in FUNCTIONS:
            yield f"{name} 2^28 {type_name}", partial(function, name, dtype)
        for shape, order in TRANSPOSES:
            name = f"transpose {show(shape)} by {show(order)} {type_name}"
            yield name, partial(transpose, shape, order, dtype)
    yield "cast 2^28 float32 to float16", partial(cast, torch.float32, torch.float16)
    yield "cast 2^28 float16 to float32", partial(cast, torch.float16, torch.float32)
