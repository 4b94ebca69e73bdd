"""The C library, and the few conversions that every call needs.

`ffi` and `lib` hold the whole public API. cffi releases the GIL around each call.
"""

import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from . import _errors
from ._ffi import ffi as _ffi

CData = Any
Info = TypeVar("Info")
FilePath = str | os.PathLike[str]

ffi: Any = _ffi
lib: Any = ffi.dlopen(str(Path(__file__).with_name("lib") / "libdirectrix.so.0"))
NULL: CData = ffi.NULL

_EXCEPTIONS: dict[int, type[_errors.Error]] = {
    lib.DRX_INVALID_ARGUMENT: _errors.InvalidArgumentError,
    lib.DRX_UNSUPPORTED: _errors.UnsupportedError,
    lib.DRX_NOT_FOUND: _errors.NotFoundError,
    lib.DRX_OUT_OF_MEMORY: _errors.OutOfMemoryError,
    lib.DRX_IO_ERROR: _errors.FileError,
    lib.DRX_COMPILE_ERROR: _errors.CompileError,
    lib.DRX_TIMEOUT: _errors.WaitTimeoutError,
    lib.DRX_DEVICE_LOST: _errors.DeviceLostError,
}


def text(pointer: CData) -> str:
    return str(ffi.string(pointer), "utf-8", "replace") if pointer else ""


def error(status: int) -> _errors.Error:
    """The exception for the call that has just failed on this thread."""
    return _EXCEPTIONS.get(status, _errors.InternalError)(text(lib.drx_last_error()))


def fail(status: int) -> NoReturn:
    raise error(status)


def check(status: int) -> None:
    if status:
        fail(status)


def result(kind: str, function: Callable[..., int], *arguments: object) -> Any:
    """Calls a function whose last parameter receives a value of the C type `kind`."""
    out = ffi.new(f"{kind} *")
    check(function(*arguments, out))
    return out[0]


def create(kind: str, function: Callable[..., int], *arguments: object) -> CData:
    """The same for a handle, which is released when it is collected."""
    return ffi.gc(result(f"{kind} *", function, *arguments), getattr(lib, f"{kind}_release"))


def desc(kind: str, /, **fields: object) -> CData:
    """C's DRX_DESC. The caller keeps alive what the fields point to."""
    return ffi.new(f"{kind} *", {"struct_size": ffi.sizeof(kind), **fields})


def string(value: FilePath | None) -> CData:
    if value is None:
        return NULL
    encoded = os.fspath(value).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise _errors.InvalidArgumentError(f"{value!r} holds a NUL character")
    return ffi.new("char[]", encoded)


class Keeper(list[CData]):
    """Owns the memory that descs point to."""

    def keep(self, data: CData) -> CData:
        self.append(data)
        return data

    def new(self, kind: str, value: object = None) -> CData:
        return self.keep(ffi.new(kind, value))

    def string(self, value: FilePath | None) -> CData:
        return self.keep(string(value))

    def strings(self, values: Iterable[FilePath]) -> CData:
        """A NULL-terminated list. One string stands for itself, not for its letters."""
        listed = [values] if isinstance(values, str | os.PathLike) else values
        return self.new("char *[]", [*map(self.string, listed), NULL])


def items(function: Callable[..., CData], owner: CData) -> Iterator[CData]:
    """The results of a query that answers NULL past the end."""
    return itertools.takewhile(bool, (function(owner, i) for i in itertools.count()))


@functools.cache
def _enumerators(kind: CData) -> dict[str, int]:
    start = len(os.path.commonprefix(list(kind.relements)).rpartition("_")[0]) + 1
    return {name[start:].lower(): value for value, name in sorted(kind.elements.items())}


def enum_value(kind: str, name: str) -> int:
    """An enumerator by its name without the prefix, such as "dxil" of drx_target."""
    known = _enumerators(ffi.typeof(kind))
    if name.lower() not in known:
        noun = kind.removeprefix("drx_")
        raise _errors.InvalidArgumentError(f"{name!r} is no {noun}; give one of {', '.join(known)}")
    return known[name.lower()]


def _plain(kind: CData, value: Any) -> object:
    if kind.kind == "enum":
        return next(name for name, number in _enumerators(kind).items() if number == value)
    if kind.kind == "array":
        return tuple(value)
    return text(value) if kind.kind == "pointer" else value


def read_info(cls: type[Info], pointer: CData, /, **given: object) -> Info:
    """Copies a *_info struct into the dataclass whose fields have the same names."""
    kinds = {name: field.type for name, field in ffi.typeof(pointer).item.fields}
    for field in dataclasses.fields(cls):  # type: ignore[arg-type]
        if field.name not in given:
            given[field.name] = _plain(kinds[field.name], getattr(pointer, field.name))
    return cls(**given)


def bindings_desc(kind: str, names: Sequence[str]) -> tuple[CData, list[CData], Keeper]:
    """A desc with a drx_binding for each name, those bindings, and the owner of their memory."""
    keeper = Keeper()
    bindings = keeper.new("drx_binding[]", [{"name": keeper.string(name)} for name in names])
    stride = ffi.sizeof("drx_binding")
    made = desc(kind, bindings=bindings, binding_count=len(names), binding_stride=stride)
    return made, [bindings + index for index in range(len(names))], keeper
