"""Textures and samplers."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from ._array import Shape, as_shape, bytes_of
from ._commands import current_values, issue, prepare_transfer
from ._device import Device, default_device
from ._errors import DTypeError, InvalidArgumentError
from ._formats import find_format, format_for, natural_scalar, texel_of
from ._host import UNTYPED, HostArray, as_numpy, convert, packed
from ._native import check, create, desc, enum_value, lib, result, string, text

Dimension = Literal["1d", "2d", "3d", "cube"]
_RANKS = {"1d": 1, "2d": 2, "3d": 3, "cube": 2}


def channels_of(host: HostArray, dimension: str, layered: bool) -> int:
    rank = _RANKS[dimension] + (layered or dimension == "cube")
    if host.ndim not in (rank, rank + 1):
        raise InvalidArgumentError(
            f"a {dimension} texture{' array' * layered} needs {rank} axes, or one more for the "
            f"channels, and the array has shape {host.shape}"
        )
    return host.shape[-1] if host.ndim > rank else 1


def texture_format(name: str, host: HostArray, channels: int, scalar: str) -> str:
    """Devices have no textures of three channels, so RGB is held as RGBA."""
    value = format_for(name, host.dtype, channels + (channels == 3), scalar)
    return text(lib.drx_format_name(value))


class Texture:
    """A texture on a device, from an array or of zeros.

    An array's axes are ([slice,] [z,] [y,] x [, channel]), and `size` is (width, height, depth).
    `format` is DXGI's name; by default, integers of 8 and 16 bits are normalised. `mips` may be
    "all", and all mips but the first start as zeros.
    """

    def __init__(
        self,
        data: Any = None,
        *,
        size: Shape | None = None,
        format: str | None = None,
        dimension: Dimension | None = None,
        slices: int | None = None,
        mips: int | Literal["all"] = 1,
        typeless: bool = False,
        device: Device | None = None,
    ) -> None:
        sizes = () if size is None else as_shape(size)
        dimension = dimension or ("3d" if len(sizes) == 3 else "2d")
        kind = enum_value("drx_dimension", dimension)
        self.dimension = dimension.lower()
        self._layered = slices is not None or self.dimension == "cube"
        host = None if data is None else current_values(data)
        if host is not None and not (sizes and format):
            channels = channels_of(host, self.dimension, self._layered)
            sizes = sizes or host.shape[self._layered :][: _RANKS[self.dimension]][::-1]
            format = format or texture_format("texture", host, channels, natural_scalar(host.dtype))
        if not 0 < len(sizes) <= 3 or not all(0 < extent < 1 << 32 for extent in sizes):
            raise InvalidArgumentError(f"a texture needs data or 1 to 3 sizes above 0, not {sizes}")
        self.device = device or default_device()
        self.device._await_queue()
        wanted = desc("drx_texture_desc", dimension=kind, size=sizes)
        wanted.format = find_format(format or "R32G32B32A32_FLOAT")
        wanted.mips = lib.DRX_ALL_MIPS if mips == "all" else mips
        wanted.slices = slices or (6 if self.dimension == "cube" else 1)
        wanted.flags = lib.DRX_TEXTURE_TYPELESS * typeless
        self._handle = create("drx_texture", lib.drx_texture_create, self.device._handle, wanted)

        info = lib.drx_texture_get_info(self._handle)
        self.format = text(lib.drx_format_name(info.format))
        self.size: tuple[int, ...] = tuple(info.size)[: _RANKS[self.dimension]]
        self.mips: int = info.mips
        self.slices: int = info.slices
        self.dtype, self._channels = texel_of(info.format)
        self._block: int = lib.drx_format_get_info(info.format).block
        if host is not None:
            self._write(host, 0)

    def _shape(self, mip: int) -> tuple[int, ...]:
        if not 0 <= mip < self.mips:
            raise InvalidArgumentError(f"there is no mip {mip}; the texture has {self.mips}")
        blocks = (self._block, self._block, 1)
        sizes = [-(-max(size >> mip, 1) // blocks[axis]) for axis, size in enumerate(self.size)]
        channels = [self._channels] * (self._channels > 1)
        return (*[self.slices] * self._layered, *reversed(sizes), *channels)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of numpy()."""
        return self._shape(0)

    def numpy(self, mip: int = 0) -> HostArray:
        """Waits for the device, and returns a copy of one mip of every slice."""
        out = np.empty(self._shape(mip), self.dtype)
        prepare_transfer(self.device, wait=True)
        region = desc("drx_region_desc", mip=mip)
        check(lib.drx_texture_read_region(self._handle, region, bytes_of(out), out.nbytes))
        return out

    def write(self, data: Any, mip: int = 0) -> None:
        """Replaces one mip of every slice. RGB gets an alpha of 1."""
        prepare_transfer(self.device, wait=False)
        self._write(as_numpy(data), mip)

    def _write(self, host: HostArray, mip: int) -> None:
        shape, host = self._shape(mip), packed(host)
        if host.dtype != UNTYPED:
            if host.dtype != self.dtype:
                raise DTypeError(f"{self.format} holds {self.dtype}, not {host.dtype}")
            if self._channels == 4 and host.shape == (*shape[:-1], 3):
                one = np.iinfo(self.dtype).max if "NORM" in self.format else 1
                host = np.concatenate([host, np.full((*shape[:-1], 1), one, self.dtype)], -1)
            if host.shape not in (shape, (*shape, 1)):
                raise InvalidArgumentError(f"mip {mip} has shape {shape}, not {host.shape}")
        self.device._await_upload(host.nbytes)
        region = desc("drx_region_desc", mip=mip)
        check(lib.drx_texture_write_region(self._handle, region, bytes_of(host), host.nbytes))

    def clear(self, color: float | Sequence[float] = 0) -> None:
        """Sets every texel of every mip to one value, or to red, green, blue and alpha."""
        wanted = desc("drx_clear_desc")
        if self.format.endswith("INT") and not self.format.startswith("D"):
            whole = convert(color, np.dtype(np.int32 if "SINT" in self.format else np.uint32))
            wanted.integers = np.broadcast_to(whole.view(np.uint32), 4).tolist()
        else:
            wanted.floats = np.broadcast_to(convert(color, np.dtype(np.float32)), 4).tolist()
        issue(self.device, lib.drx_list_clear_texture, self._handle, wanted, ())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            raise InvalidArgumentError("a texture reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<directrix.Texture {self.size} {self.format} on {self.device.info.name!r}>"


class Sampler:
    """How a shader filters and addresses a texture. Names are D3D12's, in any letter case.

    `filter` may also be "point" or "linear". `address` is one mode, or one for each axis.
    """

    def __init__(
        self,
        filter: str = "point",
        address: str | Sequence[str] = "clamp",
        *,
        comparison: str | None = None,
        max_anisotropy: int = 0,
        mip_lod_bias: float = 0,
        min_lod: float = 0,
        max_lod: float | None = None,
        border_color: Sequence[float] = (0, 0, 0, 0),
        device: Device | None = None,
    ) -> None:
        if filter.lower() in ("point", "linear"):
            filter = "comparison_" * bool(comparison) + f"min_mag_mip_{filter}"
        modes = [address] if isinstance(address, str) else address
        wanted = desc(
            "drx_sampler_desc",
            flags=lib.DRX_SAMPLER_MAX_LOD * (max_lod is not None),
            filter=result("drx_filter", lib.drx_filter_find, string(filter)),
            address=[result("drx_address", lib.drx_address_find, string(mode)) for mode in modes],
            max_anisotropy=max_anisotropy,
            mip_lod_bias=mip_lod_bias,
            min_lod=min_lod,
            max_lod=max_lod or 0,
            border_color=list(border_color),
        )
        if comparison:
            wanted.comparison = result(
                "drx_comparison", lib.drx_comparison_find, string(comparison)
            )
        self.device = device or default_device()
        self._handle = create("drx_sampler", lib.drx_sampler_create, self.device._handle, wanted)
