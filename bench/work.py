"""What a case of the operators' benchmark gives, and its data. cases/scan.py is an example."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from directrix import ml

# With --check, the cases run small, with PyTorch on the CPU, and nothing is timed.
checking = False

# For float16 products: both sides add in float32, and round the result to float16.
HALF_TOLERANCE = 2e-3


@dataclass(frozen=True)
class Target:
    """A row of the targets' table, with the geometric mean of the cases that name it."""

    name: str
    speed: float | None = None  # the least mean that we aim for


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
    execution_flags: tuple[str, ...] = ()
    moved: int | None = None  # bytes read and written; default: each tensor's storage once
    flops: int = 0  # if not 0, the rate shown is of these
    in_mean: bool = True  # it counts towards its family's geometric mean, unless it has a target
    # For what is no single operator: makes the function that takes the arrays by `fields`' names,
    # of which those in `outputs` are written.
    compile: Callable[[], ml.Function] | None = None
    outputs: tuple[str, ...] = ()
    owned: tuple[str, ...] = ()  # the fields that are OWNED_BY_DML
    # Work with a target may take microseconds, so both sides record many runs and replay them.
    target: Target | None = None
    copies: int = 1  # runs take turns through this many copies of the weights, on both sides
    # A whole model is replayed run by run. It is also compared with the peer's plain calls, under
    # this target, and with their memory.
    eager_target: Target | None = None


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


def type_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def without_cudnn() -> Any:
    """A context for expected results: cuDNN would use TF32, and search for its fastest kernels."""
    return torch.backends.cudnn.flags(enabled=False)


def show(shape: tuple[int, ...]) -> str:
    return "(" + ",".join(map(str, shape)) + ")"
