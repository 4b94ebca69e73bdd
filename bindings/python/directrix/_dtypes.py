"""NumPy dtypes from reflection, and whether an array matches one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import DTypeError
from ._host import LITERALS, UNTYPED, DType, HostArray, as_numpy, convert, packed

if TYPE_CHECKING:
    from ._reflection import Member, Resource

_KINDS = {"float": "f", "int": "i", "uint": "u", "bool": "u"}


def scalar_dtype(scalar: str, size: int) -> DType:
    return np.dtype(f"{_KINDS[scalar]}{size}")


def _array_of(element: DType, shape: tuple[int, ...]) -> DType:
    return np.dtype((element.base, shape + element.shape))


def _structure(fields: list[tuple[str, DType, int]], size: int) -> DType:
    return np.dtype(
        {
            "names": [name for name, _, _ in fields],
            "formats": [dtype for _, dtype, _ in fields],
            "offsets": [offset for _, _, offset in fields],
            "itemsize": max([size, *(offset + dtype.itemsize for _, dtype, offset in fields)]),
        }
    )


def padded(dtype: DType, stride: int) -> DType:
    """Only a structure can end in padding, so any other value becomes the field "value" of one."""
    if dtype.itemsize >= stride:
        return dtype
    if dtype.fields is None:
        return _structure([("value", dtype, 0)], stride)
    return _structure([(name, field[0], field[1]) for name, field in dtype.fields.items()], stride)


def _element(member: Member, length: int) -> DType:
    if member.shape == "struct":
        return _structure([(m.name, stored_dtype(m, length), m.offset) for m in member.members], 0)
    scalar = scalar_dtype(member.scalar, member.scalar_bytes)
    if member.shape != "matrix":
        return _array_of(scalar, (member.columns,) * (member.shape == "vector"))
    lines, across = (member.rows, member.columns)[:: 1 if member.row_major else -1]
    return _array_of(padded(_array_of(scalar, (across,)), member.matrix_stride), (lines,))


def stored_dtype(member: Member, length: int = 0) -> DType:
    """The layout in a buffer, with `length` elements in an unsized array."""
    if not member.array_sizes:
        return _element(member, length)
    sizes = tuple(size or length for size in member.array_sizes)
    return _array_of(padded(_element(member, length), member.array_stride), sizes)


def constant_dtype(member: Member, indexed: int) -> DType:
    """A constant as the library takes it: packed as in C, and a matrix row by row."""
    if member.shape == "struct":
        element = np.dtype([(m.name, constant_dtype(m, 0)) for m in member.members], align=True)
    else:
        shape = {"vector": (member.columns,), "matrix": (member.rows, member.columns)}
        element = _array_of(
            scalar_dtype(member.scalar, member.scalar_bytes), shape.get(member.shape, ())
        )
    return _array_of(element, member.array_sizes[indexed:])


def _unsized(layout: Member) -> Member | None:
    """The array that ends a GLSL block."""
    last = layout.members[-1] if layout.members else None
    return last if last and 0 in last.array_sizes else None


def element_dtype(resource: Resource, length: int = 0) -> DType | None:
    """What an array for the buffer holds; None where any will do."""
    if resource.kind == "typed_buffer":
        shape = (resource.components,) * (resource.components > 1)
        return _array_of(scalar_dtype(resource.scalar, 4), shape)
    layout = resource.layout
    if resource.kind not in ("structured_buffer", "constant_buffer") or layout is None:
        return None
    tail = _unsized(layout)
    if tail and len(layout.members) == 1 and not tail.offset:
        whole = stored_dtype(tail, 1)
        return _array_of(whole.base, whole.shape[1:])
    dtype = stored_dtype(layout, length)
    return dtype if tail else padded(dtype, resource.stride)


def dtype_for(resource: Resource, size: int) -> DType | None:
    """The same for `size` bytes, which decide how long a block's last array is."""
    length = max(size - resource.size, 0) // resource.stride if resource.stride else 0
    return element_dtype(resource, length)


def _same_fields(given: DType, wanted: DType) -> bool:
    if wanted.base.names is None or given.shape != wanted.shape:
        return given.newbyteorder("=") == wanted
    return given.base.names == wanted.base.names and all(
        _same_fields(given.base[name], wanted.base[name]) for name in wanted.base.names
    )


def _fits(dtype: DType, shape: tuple[int, ...], wanted: DType) -> bool:
    if dtype == wanted.base:
        whole = len(shape) == 1 and shape[0] * dtype.itemsize % wanted.itemsize == 0
        return whole or shape[len(shape) - len(wanted.shape) :] == wanted.shape
    # A structure of one member is that member.
    names = wanted.base.names or ()
    inner = wanted.base[0] if len(names) == 1 else None
    if inner is None or inner.itemsize != wanted.base.itemsize:
        return False
    return _fits(dtype, shape, _array_of(inner, wanted.shape))


def check_elements(name: str, dtype: DType, shape: tuple[int, ...], wanted: DType | None) -> None:
    if wanted is not None and dtype != UNTYPED and not _fits(dtype, shape, wanted):
        tail = f" in groups of {wanted.shape}" if wanted.shape else ""
        raise DTypeError(
            f"{name} holds {wanted.base}{tail}, but the array has dtype {dtype} and shape {shape}"
        )


def host_elements(name: str, value: Any, wanted: DType | None) -> HostArray:
    """A packed array that matches. Fields may be moved to their offsets, but keep their types."""
    if isinstance(value, LITERALS) and not isinstance(value, np.generic):
        if wanted is None:
            raise DTypeError(f"{name} has no element type, so give an array and not {type(value)}")
        listed = isinstance(value, list | range) or not wanted.names
        if wanted.names and len(wanted.names) == 1 and np.asarray(value).dtype != object:
            host = convert(value, wanted[0].base)
        else:
            host = convert(value, wanted.base, None if listed else ())
    else:
        host = as_numpy(value)
        if wanted is not None and wanted.base.names and _same_fields(host.dtype, wanted.base):
            host = host.astype(wanted.base, copy=False)
    host = packed(host)
    check_elements(name, host.dtype, host.shape, wanted)
    return host
