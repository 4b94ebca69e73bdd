"""Compute shaders that are called like functions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._array import Array, Shape, as_shape
from ._binder import Binder, Call, merge
from ._commands import Staging, issue
from ._device import Device, default_device
from ._dtypes import scalar_dtype
from ._errors import DTypeError, InvalidArgumentError
from ._host import DType
from ._native import NULL, FilePath, Keeper, create, desc, ffi, lib
from ._shader import CompileOptions, Shader, Source
from ._slots import constant_bytes

if TYPE_CHECKING:
    from typing_extensions import Unpack

_dispatch = lib.drx_list_dispatch
_UNCHANGING = frozenset([int, tuple, type(None)])


def _counts(name: str, value: Shape | None) -> tuple[int, ...]:
    if value is None:
        return 0, 0, 0
    counts = as_shape(value)
    if not 1 <= len(counts) <= 3 or any(count >> 32 for count in counts):
        raise InvalidArgumentError(f"{name} is {value}; give 1 to 3 counts from 0 to 2**32 - 1")
    # The library would take a 0 in Y or Z for 1, but an empty array has no elements to run on.
    return (*counts, 1, 1)[:3] if all(counts) else (0, 0, 0)


def _settled(counts: Shape | None) -> object:
    """An equal value that cannot change, as NumPy's arrays in a tuple could."""
    return as_shape(counts) if isinstance(counts, tuple) else counts


class Kernel:
    """A compute shader on a device, from a path, `source` or a Shader.

    `constants` has specialisation constants, by name or id. Other options are the compiler's.
    """

    def __init__(
        self,
        shader: FilePath | Shader | None = None,
        *,
        source: Source | None = None,
        constants: Mapping[Any, float] | None = None,
        zero_groupshared: bool = False,
        device: Device | None = None,
        **options: Unpack[CompileOptions],
    ) -> None:
        if not isinstance(shader, Shader):
            shader = Shader(shader, source=source, **options)
        elif options or source is not None:
            raise InvalidArgumentError("a Shader is compiled already, so it takes no such options")
        self.shader = shader
        self.device = device or default_device()
        keeper = Keeper()
        values = [self._constant(keeper, *item) for item in (constants or {}).items()]
        wanted = desc(
            "drx_kernel_desc",
            shader=shader._handle,
            flags=lib.DRX_KERNEL_ZERO_GROUPSHARED * zero_groupshared,
            constants=keeper.new("drx_constant[]", values),
            constant_count=len(values),
            constant_stride=ffi.sizeof("drx_constant"),
        )
        self._handle = create("drx_kernel", lib.drx_kernel_create, self.device._handle, wanted)
        self._binder = Binder("drx_dispatch_desc", shader._names, self.device)

    def _constant(self, keeper: Keeper, key: object, value: float) -> dict[str, object]:
        name, data = str(key), bytes(4)  # the library explains a name that is unknown
        for constant in self.shader.constants:
            if name in (constant.name, str(constant.id)):
                dtype = scalar_dtype(constant.scalar, constant.scalar_bytes)
                data = constant_bytes(name, value, dtype)
        return {"name": keeper.string(name), "data": keeper.new("char[]", data), "size": len(data)}

    def dtype(self, name: str, length: int = 0) -> DType:
        """See Shader.dtype()."""
        return self.shader.dtype(name, length)

    def __call__(
        self,
        bindings: Mapping[str, Any] | None = None,
        /,
        *,
        threads: Shape | None = None,
        groups: Shape | None = None,
        indirect: Array | None = None,
        **named: Any,
    ) -> None:
        """Dispatches `threads`, `groups`, or the three uint32 group counts in `indirect`.

        Resources and constants are given by name; `bindings` is for names such as "Maps[3]". The
        call waits only if the shader writes a host array.
        """
        staging = Staging()
        call = self._binder.bind(named if bindings is None else merge(bindings, named), staging)
        plain = type(threads) in _UNCHANGING and type(groups) in _UNCHANGING and indirect is None
        if not plain or call.grid != (threads, groups):
            self._set_grid(call, threads, groups, indirect)
            call.grid = (_settled(threads), _settled(groups)) if plain else None
        issue(self.device, _dispatch, self._handle, call.desc, staging.write_backs)
        self._binder.spare[call.names] = call

    @staticmethod
    def _set_grid(call: Call, threads: Any, groups: Any, indirect: Array | None) -> None:
        if (threads is None) + (groups is None) + (indirect is None) != 2:
            raise InvalidArgumentError("give one of threads, groups and indirect")
        wanted = call.desc
        wanted.threads, wanted.groups = _counts("threads", threads), _counts("groups", groups)
        wanted.indirect, wanted.indirect_offset = NULL, 0
        if indirect is not None:
            if not isinstance(indirect, Array) or indirect.dtype != np.uint32 or indirect.size < 3:
                raise DTypeError("indirect takes a device array of three uint32")
            wanted.indirect, wanted.indirect_offset = indirect._handle, indirect._offset

    def __repr__(self) -> str:
        return f"<directrix.Kernel {self.shader.name!r} on {self.device.info.name!r}>"
