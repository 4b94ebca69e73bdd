"""Arrays in device memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from ._commands import current_values, prepare_transfer, recording
from ._device import Device, default_device
from ._errors import DTypeError, InvalidArgumentError
from ._host import LITERALS, UNTYPED, DType, HostArray, as_numpy, convert, packed, storable
from ._native import CData, check, desc, fail, ffi, lib

Shape = SupportsIndex | Sequence[SupportsIndex]
Index = SupportsIndex | slice | EllipsisType

_DLPACK_CPU = (1, 0)
_BUFFER_OUT = ffi.typeof("drx_buffer **")
_create_buffer, _release_buffer = lib.drx_buffer_create, lib.drx_buffer_release


def as_shape(shape: Shape) -> tuple[int, ...]:
    sizes: Any = shape
    return tuple(map(operator.index, sizes if np.iterable(sizes) else [sizes]))


class Array:
    """A C-contiguous array on a device. Make one with array(), zeros() or empty()."""

    __slots__ = ("__weakref__", "_bound", "_handle", "_offset", "device", "dtype", "shape")

    def __init__(
        self,
        device: Device,
        handle: CData,
        shape: tuple[int, ...],
        dtype: DType,
        offset: int,
        bound: int,
    ) -> None:
        self.device = device
        self.shape = shape
        self.dtype = dtype
        self._handle = handle
        self._offset = offset
        self._bound = bound  # its bytes, with the buffer's padding to 4 if it reaches the end

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def address(self) -> int:
        """The GPU address of the first element. See CommandList.use()."""
        return int(lib.drx_buffer_address(self._handle)) + self._offset

    def numpy(self) -> HostArray:
        """Waits for the device, and returns a copy."""
        prepare_transfer(self.device, wait=True)
        out = np.empty(self.shape, self.dtype)
        check(lib.drx_buffer_read(self._handle, self._offset, bytes_of(out), out.nbytes))
        return out

    def write(self, values: Any) -> None:
        """Replaces the elements, after the work submitted so far. Values are broadcast."""
        if isinstance(values, LITERALS):
            record = self.dtype.names and not isinstance(values, list)
            host = convert(values, self.dtype, () if record else None)
        else:
            host = as_numpy(values)
        if host.dtype == UNTYPED and host.nbytes == self.nbytes:
            host = host.view(self.dtype).reshape(self.shape)
        if storable(host.dtype) != self.dtype:
            raise DTypeError(f"the array has dtype {self.dtype}, and the values have {host.dtype}")
        host = packed(np.broadcast_to(host, self.shape))
        prepare_transfer(self.device, wait=False)
        self.device._await_upload(host.nbytes)
        check(lib.drx_buffer_write(self._handle, self._offset, bytes_of(host), host.nbytes))

    def reshape(self, shape: Shape, *more: int) -> Array:
        """A view of the same elements. One size may be -1."""
        sizes = self._outline().reshape(as_shape(shape) + more).shape
        return Array(self.device, self._handle, sizes, self.dtype, self._offset, self._bound)

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another dtype. As in NumPy, the last axis changes its size to fit."""
        shape, element = _split(self.shape, dtype)
        whole = np.dtype(dtype).itemsize
        if whole != self.dtype.itemsize:
            row = math.prod(self.shape[-1:]) * self.dtype.itemsize
            if row % whole:
                raise InvalidArgumentError(f"a row of {row} bytes holds no whole number of {dtype}")
            shape = (*self.shape[:-1], row // whole, *shape[self.ndim :])
        return Array(self.device, self._handle, shape, element, self._offset, self._bound)

    def copy(self) -> Array:
        """A copy on the same device."""
        made = zeros(self.shape, self.dtype, device=self.device)
        if self.nbytes:
            with recording(self.device) as commands:
                commands.copy(made, self)
        return made

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the values, which come back on the default device."""
        return array, (self.numpy(),)

    def __getitem__(self, index: Index | tuple[Index, ...]) -> Array:
        """A view of contiguous elements: integers for the first axes, then at most one slice."""
        parts = index if isinstance(index, tuple) else (index,)
        view = self
        for place, part in enumerate(parts, 1):
            is_last = place == len(parts)
            if part is Ellipsis and is_last:
                break
            if not isinstance(part, int | np.integer) and not (is_last and isinstance(part, slice)):
                raise InvalidArgumentError(
                    "a device array's index is integers, then at most one slice; "
                    f"for {index!r}, use numpy() or an operator"
                )
            self._outline()[parts[:place]]  # raises NumPy's IndexError
            view = view._along_first_axis(part)
        return view

    def _along_first_axis(self, index: SupportsIndex | slice) -> Array:
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            first, shape = chosen, self.shape[1:]
        elif chosen.step == 1:
            first, shape = chosen.start, (len(chosen), *self.shape[1:])
        else:
            raise InvalidArgumentError(f"the step is {chosen.step}; a device array's must be 1")
        skipped = first * math.prod(self.shape[1:]) * self.dtype.itemsize
        size = math.prod(shape) * self.dtype.itemsize
        if size and skipped + size == self.nbytes:
            size = self._bound - skipped
        return Array(self.device, self._handle, shape, self.dtype, self._offset + skipped, size)

    def __setitem__(self, index: Index | tuple[Index, ...], values: Any) -> None:
        self[index].write(values)

    def __len__(self) -> int:
        return len(self._outline())

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.numpy())

    def __float__(self) -> float:
        return float(self.numpy())

    def __eq__(self, other: object) -> Any:
        """Compares the elements on the host, as it does where the other is NumPy's array."""
        return self.numpy() == other if isinstance(other, (Array, *LITERALS)) else NotImplemented

    def __ne__(self, other: object) -> Any:
        return self.numpy() != other if isinstance(other, (Array, *LITERALS)) else NotImplemented

    __hash__ = object.__hash__

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise InvalidArgumentError("a device array reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        """Exports a copy in host memory."""
        if copy is False:
            raise BufferError("a device array reaches the host only as a copy")
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU

    def __repr__(self) -> str:
        return f"<directrix.Array {self.shape} {self.dtype} on {self.device.info.name!r}>"

    def _outline(self) -> HostArray:
        """An array of this shape that takes no memory, to get NumPy's rules for shapes."""
        return np.empty(self.shape, np.dtype([]))


def bytes_of(host: HostArray) -> CData:
    """The memory of a contiguous array. The buffer protocol refuses some dtypes, but no bytes."""
    return ffi.from_buffer(host.reshape(-1).view(np.uint8))


def _split(shape: tuple[int, ...], dtype: DTypeLike) -> tuple[tuple[int, ...], DType]:
    """Moves the shape of a dtype such as (float32, 4) to the array, as NumPy does."""
    whole = np.dtype(dtype)
    return shape + whole.shape, storable(whole.base)


def allocate(device: Device, wanted: CData) -> CData:
    """A buffer. Each operator's call makes one, so this is create() with its look-ups done."""
    if device._abandoned:
        device._await_queue()
    out = ffi.new(_BUFFER_OUT)
    if status := _create_buffer(device._handle, wanted, out):
        fail(status)
    return ffi.gc(out[0], _release_buffer)


def _new(shape: Shape, dtype: DTypeLike, device: Device | None, flags: int) -> Array:
    sizes, element = _split(as_shape(shape), dtype)
    size = (math.prod(sizes) * element.itemsize + 3) & ~3
    if min(sizes, default=0) < 0 or size >> 64:
        raise InvalidArgumentError(f"the shape {sizes} is negative or too large")
    device = device or default_device()
    wanted = desc("drx_buffer_desc", size=size or 4, flags=flags)
    return Array(device, allocate(device, wanted), sizes, element, 0, size)


def zeros(shape: Shape, dtype: DTypeLike = np.float32, *, device: Device | None = None) -> Array:
    """A device array of zeros."""
    return _new(shape, dtype, device, 0)


def empty(shape: Shape, dtype: DTypeLike = np.float32, *, device: Device | None = None) -> Array:
    """A device array with undefined contents."""
    return _new(shape, dtype, device, lib.DRX_BUFFER_UNINITIALIZED)


def array(values: Any, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """Copies to the device a list, or anything with the buffer protocol or CPU DLPack.

    `dtype` converts the values, as in NumPy; bytes are read as that dtype. Without it an array
    keeps its own, and Python's numbers become float32 or int32.
    """
    if isinstance(values, Array):
        device, values = device or values.device, values.numpy()
    wanted = None if dtype is None else np.dtype(dtype).base
    if not isinstance(values, LITERALS):
        host = current_values(values)
        if dtype is not None and host.dtype == UNTYPED:
            host = np.frombuffer(packed(host), dtype)
        elif wanted is not None:
            host = host.astype(wanted, copy=False)
    elif wanted is not None and wanted.names:
        host = convert(values, wanted, None if isinstance(values, list) else ())
    elif wanted is not None:
        host = np.array(values, wanted)
    else:
        host = np.array(values)
        if host.dtype.kind in "if":
            host = convert(host, np.dtype(f"{host.dtype.kind}4"))
    return upload(packed(host), device or default_device())


def upload(host: HostArray, device: Device) -> Array:
    """`host` is packed. The new buffer is in no list, so this may be done while recording."""
    device._await_upload(host.nbytes)
    made = (zeros if host.nbytes % 4 else empty)(host.shape, host.dtype, device=device)
    check(lib.drx_buffer_write(made._handle, 0, bytes_of(host), host.nbytes))
    return made
