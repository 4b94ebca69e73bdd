"""The compiler. Nothing here needs a device."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._errors import CompileError, InvalidArgumentError, MissingFileError
from ._host import DType
from ._names import Names
from ._native import (
    CData,
    FilePath,
    Keeper,
    check,
    desc,
    enum_value,
    error,
    ffi,
    items,
    lib,
    read_info,
    result,
    string,
    text,
)
from ._reflection import Constant, Diagnostic, read_entry, read_member, read_resource

if TYPE_CHECKING:
    from typing_extensions import Unpack

Source = str | bytes
Include = Callable[[str], Source | None]


class CompileOptions(TypedDict, total=False):
    """drx_shader_desc's fields and flags."""

    entry: str
    profile: str
    defines: Mapping[str, object] | Iterable[str]
    include_dirs: Iterable[FilePath]
    include: Include  # stands in for the file system; None means "not found"
    arguments: Iterable[str]
    dxc_path: FilePath
    language: Literal["hlsl", "glsl", "spirv", "unity"]
    language_version: int
    target: Literal["spirv", "dxil"]
    stage: str
    optimization: Literal[0, 1, 2, 3]
    packing: Literal["d3d", "gl", "scalar"]
    time_limit: float  # seconds
    debug: bool
    enable_16bit_types: bool
    preprocess: bool
    disassemble: bool
    isolate: bool
    no_cache: bool


def _bytes(source: Source) -> bytes:
    return source.encode() if isinstance(source, str) else bytes(source)


def _define(name: str, value: object) -> str:
    if value is None:
        return name
    return f"{name}={int(value) if isinstance(value, bool) else value}"


class Request:
    """A drx_shader_desc, with all that it points to."""

    def __init__(
        self, path: FilePath | None, source: Source | None, options: CompileOptions
    ) -> None:
        self._keeper = Keeper()
        self._file = path if source is None else None
        self._raised: list[BaseException] = []
        self.desc = desc("drx_shader_desc", path=self._keeper.string(path))
        if source is not None:
            code = _bytes(source)
            self.desc.source, self.desc.source_size = self._keeper.new("char[]", code), len(code)
        for name, value in options.items():
            if name not in CompileOptions.__annotations__:
                raise TypeError(f"unexpected keyword argument {name!r}")
            if value is not None:
                self._set(name, value)

    def _set(self, name: str, value: Any) -> None:
        if name in ("entry", "profile", "dxc_path"):
            setattr(self.desc, name, self._keeper.string(value))
        elif name in ("defines", "include_dirs", "arguments"):
            if isinstance(value, Mapping):
                value = [_define(*item) for item in value.items()]
            setattr(self.desc, name, self._keeper.strings(value))
        elif name in ("language", "target", "stage", "packing", "optimization"):
            setattr(self.desc, name, enum_value(f"drx_{name}", str(value or "none")))
        elif name == "language_version":
            self.desc.language_version = value
        elif name == "time_limit":
            self.desc.time_limit_ms = max(round(value * 1000), 1)
        elif name == "include":
            self.desc.include = self._keeper.keep(_include_callback(value, self._raised))
        elif value:
            self.desc.flags |= getattr(lib, f"DRX_SHADER_{name.removeprefix('enable_').upper()}")

    def compile(self, kind: str) -> tuple[CData, Exception | None]:
        """The handle, which may be NULL, and the error."""
        out = ffi.new(f"{kind} **")
        status = getattr(lib, f"{kind}_compile")(self.desc, out)
        failure = error(status) if status else None
        if status == lib.DRX_NOT_FOUND and self._file and not os.path.exists(self._file):
            failure = MissingFileError(str(failure))
        handle = ffi.gc(out[0], getattr(lib, f"{kind}_release"))
        if self._raised:
            raise self._raised[0]
        return handle, failure


def _include_callback(include: Include, raised: list[BaseException]) -> CData:
    latest = [b""]

    def answer(_user: CData, path: CData, data: CData, size: CData) -> Any:
        found = include(text(path))
        if found is None:
            return lib.DRX_NOT_FOUND
        latest[0] = _bytes(found)
        data[0], size[0] = ffi.from_buffer(latest[0]), len(latest[0])
        return lib.DRX_OK

    return ffi.callback(
        "drx_include_fn *", answer, lib.DRX_IO_ERROR, lambda _, problem, __: raised.append(problem)
    )


class Shader:
    """A compiled shader and what it declares. Give a path, or `source` as text or bytes."""

    def __init__(
        self,
        path: FilePath | None = None,
        *,
        source: Source | None = None,
        **options: Unpack[CompileOptions],
    ) -> None:
        request = Request(path, source, options)
        request.desc.flags |= lib.DRX_SHADER_KEEP_FAILED
        handle, failure = request.compile("drx_shader")
        listed = items(lib.drx_shader_diagnostic, handle)
        self.diagnostics = tuple(read_info(Diagnostic, item) for item in listed)
        if isinstance(failure, CompileError):
            failure.diagnostics = self.diagnostics
        if failure:
            raise failure
        self._handle = handle
        self.includes = tuple(map(text, items(lib.drx_shader_include, handle)))
        self._read_output(lib.drx_shader_get_compile_info(handle))
        self._read_reflection(lib.drx_shader_get_info(handle))

    def _read_output(self, info: CData) -> None:
        self.cached: bool = info.cached
        self.is_signed: bool = info.is_signed
        self.messages = text(info.messages)
        self.hash = text(info.hash)
        self.disassembly = text(info.disassembly)
        self.debug_name = text(info.debug_name)
        self.debug_data = bytes(ffi.buffer(info.debug_data, info.debug_size))

    def _read_reflection(self, info: CData) -> None:
        handle = self._handle
        self.name = text(info.name)
        self.group_size: tuple[int, ...] = tuple(info.group_size)
        self.entries = tuple(map(read_entry, items(lib.drx_shader_entry, handle)))
        self.constants = tuple(
            read_info(Constant, item) for item in items(lib.drx_shader_constant, handle)
        )
        self.push_constants = read_member(info.push_constants) if info.push_constants else None
        resources = list(map(read_resource, items(lib.drx_shader_resource, handle)))
        self.resources = {resource.name: resource for resource in resources}
        self._names = Names(resources, self.push_constants)

    @functools.cached_property
    def code(self) -> bytes:
        """The SPIR-V, the DXIL container or the preprocessed text."""
        size = ffi.new("uint64_t *")
        return bytes(ffi.buffer(lib.drx_shader_code(self._handle, size), size[0]))

    def reflection(self) -> dict[str, Any]:
        """All that it declares, as `drx compile --reflect` prints it."""
        return dict(
            json.loads(text(result("char *", lib.drx_shader_reflection_json, self._handle)))
        )

    def dtype(self, name: str, length: int = 0) -> DType:
        """The dtype of a buffer's element or of a constant.

        For a GLSL block that has members before its unsized array, `length` is that array's.
        """
        return self._names.dtype(name, length)

    def __repr__(self) -> str:
        return f"<directrix.Shader {self.name!r}>"


def configure_cache(
    directory: FilePath | None = None, *, max_bytes: int = 0, enabled: bool = True
) -> None:
    """Sets where compiled shaders are kept. With no arguments, it restores the defaults."""
    if max_bytes < 0:
        raise InvalidArgumentError(f"max_bytes is {max_bytes}; it cannot be negative")
    path, flags = string(directory), lib.DRX_CACHE_DISABLE * (not enabled)
    wanted = desc("drx_cache_desc", directory=path, max_bytes=max_bytes, flags=flags)
    check(lib.drx_cache_configure(wanted))


def clear_cache() -> None:
    """Deletes the disk cache's entries."""
    check(lib.drx_cache_clear())
