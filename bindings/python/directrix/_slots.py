"""Slots: each checks the values given for one name, and fills that name's drx_binding.

A slot remembers what it last accepted, so a call like the one before costs only a few stores.
"""

import struct
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ._array import Array, bytes_of, upload
from ._commands import Staging, current_values
from ._device import Device
from ._dtypes import check_elements, constant_dtype, dtype_for, element_dtype, host_elements
from ._errors import DTypeError, InvalidArgumentError
from ._formats import find_format, format_for, texel_of
from ._host import LITERALS, UNTYPED, DType, HostArray, as_numpy, convert, packed
from ._names import Target
from ._native import CData, ffi, lib
from ._reflection import Resource
from ._texture import Sampler, Texture, channels_of, texture_format


@dataclass(frozen=True)
class View:
    """A resource with more said about how it is bound. See drx_binding."""

    resource: Any
    _: KW_ONLY
    format: str | None = None
    counter: Array | None = None
    sampler: Sampler | None = None
    mip: int = 0
    mip_count: int = 0
    slice: int = 0
    slice_count: int = 0


class Slot:
    """For any resource, and for a name that is unknown, which the library will explain."""

    def __init__(self, name: str, binding: CData, device: Device, resource: Resource | None):
        self.name, self.binding, self.device, self.resource = name, binding, device, resource
        self._blank = ffi.new("drx_binding *", {"name": binding.name})
        # Those of the array that was last bound with no View.
        self._dtype: DType | None = None
        self._shape: tuple[int, ...] = ()
        self._was_texture = False

    def set(self, value: Any, staging: Staging) -> None:
        kind = type(value)
        if kind is Array and value.dtype is self._dtype and value.shape == self._shape:
            binding = self.binding
            binding.buffer = value._handle
            binding.offset = value._offset
            binding.size = value._bound
        elif kind is Texture and self._was_texture:
            self.binding.texture = value._handle
        else:
            self._dtype, self._was_texture = None, False
            self.binding[0] = self._blank[0]
            self._set_any(self._set_view(value) if kind is View else value, staging)
            self._was_texture = kind is Texture
            if kind is Array and value._bound:
                self._dtype, self._shape = value.dtype, value.shape

    def _set_view(self, view: View) -> Any:
        binding = self.binding
        binding.mip, binding.mip_count = view.mip, view.mip_count
        binding.slice, binding.slice_count = view.slice, view.slice_count
        if view.format:
            binding.format = find_format(view.format)
        if view.sampler:
            binding.sampler = view.sampler._handle
        if (counter := view.counter) is not None:
            if not isinstance(counter, Array) or counter.dtype != np.uint32 or counter.size != 1:
                raise DTypeError(f"{self.name}: a counter is a device array of one uint32")
            binding.counter, binding.counter_offset = counter._handle, counter._offset
        return view.resource

    def _set_any(self, value: Any, staging: Staging) -> None:
        if value is not None and not isinstance(value, Array | Texture | Sampler):
            value = self._stage(value, staging)
        if isinstance(value, Texture):
            self.binding.texture = value._handle
        elif isinstance(value, Sampler):
            self.binding.sampler = value._handle
        elif isinstance(value, Array) and value._bound:
            self._check(value)
            self.binding.buffer = value._handle
            self.binding.offset, self.binding.size = value._offset, value._bound
        else:
            self.binding.flags = lib.DRX_BINDING_NULL

    def _check(self, value: Array) -> None:
        resource = self.resource
        if resource is None or value.dtype == UNTYPED:
            return
        if resource.kind == "texture":
            raise DTypeError(f"{self.name} takes a Texture or a host array, not a device array")
        if resource.kind != "typed_buffer":
            check_elements(self.name, value.dtype, value.shape, dtype_for(resource, value.nbytes))
            return
        if self.binding.format:
            dtype, channels = texel_of(self.binding.format)
        else:
            dtype, channels = value.dtype, resource.components
            channels = channels or (value.shape[-1] if value.ndim > 1 else 1)
            if resource.scalar == "float" and dtype.kind != "f":
                raise DTypeError(
                    f"{self.name} holds floats; for {dtype}, give a View with a format"
                )
            self.binding.format = format_for(self.name, dtype, channels, resource.scalar)
        wanted = np.dtype((dtype, (channels,) * (channels > 1)))
        check_elements(self.name, value.dtype, value.shape, wanted)

    def _stage(self, value: Any, staging: Staging) -> Array | Texture | None:
        """Copies a host value to the device, and back afterwards if the shader writes it."""
        resource = self.resource
        if resource is None:
            return None
        if resource.kind == "sampler":
            raise DTypeError(f"{self.name} takes a Sampler, not {type(value).__name__}")
        if isinstance(value, LITERALS):
            if resource.writes or resource.kind == "texture":
                raise DTypeError(f"{self.name} takes an array, not {type(value).__name__}")
            host = host_elements(self.name, value, element_dtype(resource))
            return staging.hold(upload(host, self.device))
        host = as_numpy(value)
        made: Array | Texture | None = staging.stand_in(self.name, host)
        if made is None:
            made = self._upload(resource, host)
        if resource.writes:
            staging.write_back(self.name, value, made)
        return staging.hold(made)

    def _upload(self, resource: Resource, host: HostArray) -> Array | Texture:
        if resource.kind != "texture":
            typed = resource.kind == "typed_buffer"
            wanted = None if typed else dtype_for(resource, host.nbytes)
            return upload(host_elements(self.name, host, wanted), self.device)
        try:
            channels = channels_of(host, resource.dimension, resource.layered)
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"{self.name}: {error}") from None
        if self.binding.format:
            format = ffi.string(lib.drx_format_name(self.binding.format)).decode()
        else:
            format = texture_format(self.name, host, channels, resource.scalar)
        dimension: Any = resource.dimension
        slices = len(host) if resource.layered else None
        return Texture(host, format=format, dimension=dimension, slices=slices, device=self.device)


class ConstantSlot:
    """For a member of a constant buffer or of the push constants."""

    def __init__(self, name: str, binding: CData, dtype: DType) -> None:
        self.name, self._dtype = name, dtype
        self._memory = ffi.new("char[]", dtype.itemsize)
        self._bytes = ffi.buffer(self._memory)
        binding.data, binding.size = self._memory, dtype.itemsize
        plain = not dtype.base.names and len(dtype.shape) <= 1
        layout = f"{dtype.itemsize // dtype.base.itemsize}{dtype.base.char}" if plain else ""
        self._pack = struct.Struct(layout).pack_into
        self._direct = ((tuple, list) if dtype.shape else (int, float, bool)) if plain else ()
        self._is_vector = bool(dtype.shape)

    def set(self, value: Any, _staging: Staging) -> None:
        if type(value) in self._direct:
            try:
                if self._is_vector:
                    return self._pack(self._bytes, 0, *value)
                return self._pack(self._bytes, 0, value)
            except (struct.error, OverflowError):
                pass  # the general way says what is wrong
        self._bytes[:] = constant_bytes(self.name, value, self._dtype)


def constant_bytes(name: str, value: Any, dtype: DType) -> bytes:
    if isinstance(value, bytes) and len(value) == dtype.itemsize:
        return value
    try:
        if isinstance(value, Array):
            raise DTypeError("a constant takes a value on the host, not a device array")
        if isinstance(value, np.ndarray):
            value = current_values(value)
        return convert(value, dtype.base, dtype.shape).tobytes()
    except InvalidArgumentError as error:
        raise type(error)(f"{name}: {error}") from None


class BlockSlot(Slot):
    """For a whole constant buffer, or the push constants, in the shader's layout."""

    def __init__(self, name: str, binding: CData, device: Device, target: Target) -> None:
        super().__init__(name, binding, device, target.resource)
        self._layout = target.block.dtype if target.block else None

    def _set_any(self, value: Any, staging: Staging) -> None:
        if value is None or isinstance(value, Array | Texture | Sampler):
            return super()._set_any(value, staging)
        value = value if isinstance(value, LITERALS) else current_values(value)
        host = packed(host_elements(self.name, value, self._layout))
        self.binding.data, self.binding.size = staging.hold(bytes_of(host)), host.nbytes


def slot_for(name: str, target: Target | None, binding: CData, device: Device) -> Any:
    if target and target.member:
        return ConstantSlot(name, binding, constant_dtype(target.member, target.indexed))
    if target and target.block and not (target.resource and target.resource.writes):
        return BlockSlot(name, binding, device, target)
    return Slot(name, binding, device, target.resource if target else None)
