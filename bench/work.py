"""What a case of the operators' benchmark gives, and its data. cases/scan.py is an example."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

# With --check, the cases run small, with PyTorch on the CPU, and nothing is timed.
checking = False


@dataclass
class Work:
    """An operator, its peer, and a check of its result."""

    operator: str
    # As for ml.Desc, with a PyTorch tensor, or a list of them, for each tensor field. A view gives
    # its strides, and must start at its storage's start. Outputs give only their layout.
    fields: dict[str, Any]
    peer_name: str
    peer: Callable[[], object] | None
    is_right: Callable[..., bool]  # takes our outputs, in the order of `fields`
    deterministic: bool = False
    moved: int | None = None  # bytes read and written; default: each tensor's storage once
    flops: int = 0  # if not 0, the rate shown is of these
    in_mean: bool = True  # it counts towards the geometric means
    # For what is no single operator: makes the function that takes the arrays by `fields`' names,
    # of which those in `outputs` are written.
    compile: Callable[[], Callable[[dict[str, Any]], object]] | None = None
    outputs: tuple[str, ...] = ()


# A row's name, and a function that makes its data when its turn comes.
Case = tuple[str, Callable[[], Work]]


def place() -> str:
    """The PyTorch device of the cases' tensors."""
    return "cpu" if checking else "cuda"


def shrink(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The shape itself, or when checking one whose large sizes are small. Odd ones stay odd."""
    return tuple(32 + size % 2 if checking and size > 33 else size for size in shape)


def random(shape: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    if dtype.is_floating_point:
        return torch.randn(shape, dtype=dtype, device=place())
    limits = torch.iinfo(dtype)
    return torch.randint(limits.min, limits.max, shape, dtype=dtype, device=place())


def close(found: torch.Tensor, wanted: torch.Tensor, tolerance: float) -> bool:
    """Whether no element misses by more than `tolerance` times the largest."""
    error = (found.float() - wanted.float()).abs().max()
    return found.shape == wanted.shape and bool(error <= tolerance * wanted.float().abs().max())


def show(shape: tuple[int, ...]) -> str:
    return "(" + ",".join(map(str, shape)) + ")"
