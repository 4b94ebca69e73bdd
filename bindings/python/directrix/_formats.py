"""DXGI's formats, and the arrays that hold their texels."""

import numpy as np

from ._errors import DTypeError, InvalidArgumentError
from ._host import DType
from ._native import lib, string

_KINDS = {
    lib.DRX_ENCODING_FLOAT: "f",
    lib.DRX_ENCODING_SINT: "i",
    lib.DRX_ENCODING_SNORM: "i",
}
# By what the shader reads and the dtype's kind.
_ENCODINGS = {
    ("float", "f"): "FLOAT",
    ("float", "u"): "UNORM",
    ("float", "i"): "SNORM",
    ("uint", "u"): "UINT",
    ("int", "i"): "SINT",
}


def find_format(name: str) -> int:
    value: int = lib.drx_format_find(string(name))
    if not value:
        raise InvalidArgumentError(f"{name!r} is no format; give one such as 'R8G8B8A8_UNORM'")
    return value


def texel_of(format: int) -> tuple[DType, int]:
    """A channel's dtype, and their number. A packed texel is one integer; a BC block is bytes."""
    info = lib.drx_format_get_info(format)
    if info.block > 1:
        return np.dtype(np.uint8), info.size
    bits = max(info.bits)
    if set(info.bits) - {0, bits} or bits not in (8, 16, 32):
        return np.dtype(f"u{info.size}"), 1
    return np.dtype(f"{_KINDS.get(info.encoding, 'u')}{bits // 8}"), info.size * 8 // bits


def natural_scalar(dtype: DType) -> str:
    """Integers of up to 16 bits are taken for an image's colours."""
    if dtype.kind == "f" or dtype.itemsize <= 2:
        return "float"
    return "int" if dtype.kind == "i" else "uint"


def format_for(name: str, dtype: DType, channels: int, scalar: str) -> int:
    """The format through which a shader that reads `scalar` sees such elements."""
    layout = "".join(f"{letter}{dtype.itemsize * 8}" for letter in "RGBA"[:channels])
    value: int = lib.drx_format_find(f"{layout}_{_ENCODINGS.get((scalar, dtype.kind))}".encode())
    if not value or channels > 4:
        raise DTypeError(f"{name}: no format gives {scalar} from {channels} channels of {dtype}")
    return value
