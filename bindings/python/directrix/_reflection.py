"""What a shader declares. Fields are as in reflection.h; enumerators are lower-case names."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from ._dtypes import stored_dtype
from ._host import DType
from ._native import CData, items, lib, read_info


@dataclass(frozen=True)
class Member:
    """A value in a buffer. See drx_member_info."""

    name: str
    type_name: str
    offset: int
    size: int
    shape: str
    scalar: str
    scalar_bytes: int
    rows: int
    columns: int
    row_major: bool
    matrix_stride: int
    array_stride: int
    array_sizes: tuple[int, ...]
    members: tuple[Member, ...]

    @functools.cached_property
    def dtype(self) -> DType:
        """The dtype with its layout in the buffer."""
        return stored_dtype(self)


@dataclass(frozen=True)
class Resource:
    """See drx_resource_info. `reads` and `writes` say what the code does with it."""

    name: str
    kind: str
    writable: bool
    register_class: str
    register_index: int
    register_space: int
    set: int
    binding: int
    array_size: int
    reads: bool
    writes: bool
    size: int
    stride: int
    scalar: str
    components: int
    dimension: str
    layered: bool
    multisampled: bool
    has_sampler: bool
    has_counter: bool
    layout: Member | None


@dataclass(frozen=True)
class Constant:
    """A specialisation constant."""

    name: str
    id: int
    scalar: str
    scalar_bytes: int


@dataclass(frozen=True)
class Parameter:
    """A stage's input or output. See drx_parameter_info."""

    name: str
    semantic: str
    semantic_index: int
    location: int | None
    scalar: str
    scalar_bytes: int
    components: int
    stream: int
    system_value: bool
    per_primitive: bool


@dataclass(frozen=True)
class Entry:
    """An entry point. See drx_entry_info."""

    name: str
    stage: str
    group_size: tuple[int, int, int]
    groupshared_bytes: int
    wave_size_min: int
    wave_size_max: int
    wave_size_preferred: int
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]


@dataclass(frozen=True)
class Diagnostic:
    """One message of the compiler. `severity` is "error", "warning" or "note"."""

    file: str
    line: int
    column: int
    severity: str
    message: str


def read_member(info: CData) -> Member:
    sizes = tuple(info.array_sizes[axis] for axis in range(info.array_rank))
    members = tuple(map(read_member, items(lib.drx_member_child, info)))
    return read_info(Member, info, array_sizes=sizes, members=members)


def read_resource(info: CData) -> Resource:
    return read_info(
        Resource,
        info,
        register_class=info.register_class.strip(b"\0").decode(),
        reads=bool(info.access & lib.DRX_ACCESS_READ),
        writes=bool(info.access & lib.DRX_ACCESS_WRITE),
        layout=read_member(info.layout) if info.layout else None,
    )


def _read_parameter(info: CData) -> Parameter:
    location = None if info.location == lib.DRX_NO_LOCATION else info.location
    return read_info(Parameter, info, location=location)


def read_entry(info: CData) -> Entry:
    inputs = tuple(map(_read_parameter, items(lib.drx_entry_input, info)))
    outputs = tuple(map(_read_parameter, items(lib.drx_entry_output, info)))
    return read_info(Entry, info, inputs=inputs, outputs=outputs)
