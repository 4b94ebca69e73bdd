"""Compiled operators."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .._array import Array, array
from .._commands import WriteBack, issue
from .._device import Device, default_device
from .._errors import DTypeError, InvalidArgumentError
from .._host import UNTYPED
from .._native import CData, Keeper, bindings_desc, create, lib, result, text
from ._desc import Desc
from ._graph_desc import GraphDesc
from ._table import EXECUTION_FLAGS
from ._tensor import WIDENED, Tensor, type_name


class Ports:
    """The tensors of a function in one order, ready to be given arrays."""

    def __init__(self, function: "Function", names: Sequence[str]) -> None:
        self._device, self._handle, self._names = function.device, function._handle, names
        self._tensors = [function._tensors.get(name) for name in names]
        self._spare: list[tuple[CData, list[CData], Keeper]] = []  # threads each take their own

    def run(self, arrays: Sequence[Array], write_backs: Sequence[WriteBack] = ()) -> None:
        try:
            call = self._spare.pop()
        except IndexError:
            call = bindings_desc("drx_call_desc", self._names)
        point(call[1], arrays, self._tensors)
        issue(self._device, lib.drx_list_call, self._handle, call[0], write_backs)
        self._spare.append(call)


def point(bindings: list[CData], arrays: Sequence[Array], tensors: Sequence[Tensor | None]) -> None:
    for index, value in enumerate(arrays):
        binding = bindings[index]
        binding.buffer = value._handle
        binding.offset = value._offset
        binding.size = _padded(value, tensors[index]) if value._bound & 3 else value._bound


def _padded(value: Array, tensor: Tensor | None) -> int:
    """DirectML binds whole words, so a slice that holds every element may borrow a word's end."""
    if not tensor:
        return value._bound
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.steps, strict=True))
    bits = 4 if tensor.dtype in WIDENED else 8 * np.dtype(tensor.dtype).itemsize
    return (value._bound + 3) & ~3 if (last + 1) * bits <= 8 * value._bound else value._bound


class Function:
    """An operator or graph compiled for a device. Call it with a device array for each tensor.

    `owned` has the values of the tensors that are `owned`. An array may be a slice, which gives an
    offset. Its shape does not matter, and its dtype is the tensor's, or uint8 for plain bytes.
    """

    def __init__(
        self,
        desc: Desc | GraphDesc,
        owned: Mapping[str, Any] | None = None,
        *,
        device: Device | None = None,
        deterministic: bool = False,
        fuse: bool = True,
        execution_flags: Iterable[str] = (),
    ) -> None:
        self.desc = desc
        self.device = device or default_device()
        self._tensors = desc.inputs | desc.outputs
        self._ports: dict[tuple[str, ...], Ports] = {}
        held = {
            name: value if isinstance(value, Array) else array(value, device=self.device)
            for name, value in (owned or {}).items()
        }
        self._check(held)
        wanted, bindings, _keeper = bindings_desc("drx_function_desc", list(held))
        point(bindings, list(held.values()), [self._tensors.get(name) for name in held])
        setattr(wanted, "op" if isinstance(desc, Desc) else "graph", desc.pointer)
        wanted.flags = lib.DRX_OPERATOR_DETERMINISTIC * deterministic
        wanted.flags |= lib.DRX_OPERATOR_UNFUSED * (not fuse)
        for flag in execution_flags:
            if flag.lower() not in EXECUTION_FLAGS:
                raise InvalidArgumentError(f"{flag!r} is none of {', '.join(EXECUTION_FLAGS)}")
            wanted.execution_flags |= EXECUTION_FLAGS[flag.lower()]
        self.device._await_queue()
        self._handle = create("drx_function", lib.drx_function_create, self.device._handle, wanted)

    @property
    def plan(self) -> str:
        """The kernels, grids and ranges, as text for people."""
        return text(lib.drx_dispatchable_plan(lib.drx_function_dispatchable(self._handle)))

    @property
    def temporary_bytes(self) -> int:
        """The size of the working memory that it holds for its runs."""
        dispatchable = lib.drx_function_dispatchable(self._handle)
        query = lib.drx_dispatchable_binding_properties
        return int(result("DML_BINDING_PROPERTIES", query, dispatchable).TemporaryResourceSize)

    def __call__(self, arrays: Mapping[str, Array] | None = None, /, **named: Array) -> None:
        named = {**(arrays or {}), **named}
        self._check(named)
        names = tuple(named)
        if names not in self._ports:
            self._ports[names] = Ports(self, names)
        self._ports[names].run(list(named.values()))

    def _check(self, arrays: Mapping[str, Array]) -> None:
        for name, value in arrays.items():
            if not isinstance(value, Array):
                raise DTypeError(f"{name}: a Function takes a device array, not {type(value)}")
            check_array(name, value, self._tensors.get(name))


def check_array(name: str, value: Array, tensor: Tensor | None) -> None:
    if not value._bound:
        raise InvalidArgumentError(f"{name}: the array is empty")
    if tensor and value.dtype != UNTYPED:
        given = type_name(value.dtype)
        if given not in (tensor.dtype, "uint8"):
            hint = "; see ml.pack()" if tensor.dtype in WIDENED else ""
            raise DTypeError(f"{name} holds {tensor.dtype}, and the array has {given}{hint}")
