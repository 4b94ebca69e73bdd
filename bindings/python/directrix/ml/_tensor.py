"""Tensor descs, and device memory seen through one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._array import Array, Shape, array, as_shape
from .._device import Device
from .._errors import DTypeError, InvalidArgumentError
from .._host import HostArray, convert
from .._native import NULL, CData, Keeper, lib
from ._table import DATA_TYPES

# NumPy has no 4-bit types, so their values travel in these.
WIDENED = {"int4": "int8", "uint4": "uint8"}


def type_name(dtype: DTypeLike) -> str:
    """DirectML's name for a dtype, in lower case. It holds booleans as uint8."""
    if isinstance(dtype, str) and dtype.lower() in DATA_TYPES:
        return dtype.lower()
    name = np.dtype(dtype).name
    if name != "bool" and name not in DATA_TYPES:
        raise DTypeError(f"DirectML has no data type {np.dtype(dtype)}")
    return "uint8" if name == "bool" else name


def _sizes(what: str, values: Shape) -> tuple[int, ...]:
    numbers = as_shape(values)
    if any(number >> 32 for number in numbers):
        raise InvalidArgumentError(f"the {what} {numbers} must each be from 0 to 2**32 - 1")
    return numbers


@dataclass(frozen=True, init=False)
class Tensor:
    """A DML_BUFFER_TENSOR_DESC. Strides are in elements, and `dtype` may be "int4" or "uint4".

    `total_bytes` defaults to the least that DirectML allows. To leave an output's type or sizes to
    Desc.infer(), give None or ().
    """

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    owned: bool
    total_bytes: int
    alignment: int

    def __init__(
        self,
        dtype: DTypeLike | None,
        shape: Shape = (),
        strides: Sequence[int] | None = None,
        *,
        owned: bool = False,
        total_bytes: int | None = None,
        alignment: int = 0,
    ) -> None:
        name = "unknown" if dtype is None else type_name(dtype)
        shape = _sizes("sizes", shape)
        steps = None if strides is None else _sizes("strides", strides)
        if steps is not None and len(steps) != len(shape):
            raise InvalidArgumentError(f"the strides {steps} do not match the sizes {shape}")
        if total_bytes is None:
            total_bytes = lib.drx_tensor_bytes(DATA_TYPES[name], len(shape), shape, steps or NULL)
        vars(self).update(dtype=name, shape=shape, strides=steps, owned=owned)
        vars(self).update(total_bytes=total_bytes, alignment=alignment)

    @property
    def steps(self) -> tuple[int, ...]:
        """The strides, also of a packed tensor."""
        return self.strides or tuple(
            int(np.prod(self.shape[axis + 1 :])) for axis in range(len(self.shape))
        )

    def _as_c(self, keeper: Keeper) -> dict[str, CData]:
        """The fields of a DML_TENSOR_DESC."""
        fields = {
            "DataType": DATA_TYPES[self.dtype],
            "Flags": lib.DML_TENSOR_FLAG_OWNED_BY_DML * self.owned,
            "DimensionCount": len(self.shape),
            "Sizes": keeper.new("uint32_t[]", self.shape),
            "Strides": keeper.new("uint32_t[]", self.strides) if self.strides else NULL,
            "TotalTensorSizeInBytes": self.total_bytes,
            "GuaranteedBaseOffsetAlignment": self.alignment,
        }
        buffer = keeper.new("DML_BUFFER_TENSOR_DESC *", fields)
        return {"Type": lib.DML_TENSOR_TYPE_BUFFER, "Desc": buffer}


@dataclass(frozen=True)
class Strided:
    """The bytes of `array`, read as `tensor`: for any strides, and for the 4-bit types."""

    array: Array
    tensor: Tensor

    def numpy(self) -> HostArray:
        """Waits, and returns the elements. 4-bit ones come as int8 or uint8."""
        tensor = self.tensor
        stored: HostArray = self.array.numpy().reshape(-1).view(np.uint8)
        dtype = np.dtype(WIDENED.get(tensor.dtype, tensor.dtype))
        if tensor.dtype in WIDENED:
            # The first of a byte's two is in its low bits. The shift right extends the sign.
            stored = np.stack([stored << 4, stored], axis=1).view(dtype) >> 4
        strides = [step * dtype.itemsize for step in tensor.steps]
        return np.ndarray(tensor.shape, dtype, stored, 0, strides).copy()


def pack(values: Any, dtype: str, *, device: Device | None = None) -> Strided:
    """Copies integers to the device as "int4" or "uint4", two to a byte."""
    if dtype not in WIDENED:
        raise DTypeError(f"pack() makes 'int4' or 'uint4', not {dtype!r}")
    wide = convert(values, np.dtype(WIDENED[dtype]))
    if np.any((wide << 4) >> 4 != wide):
        raise InvalidArgumentError(f"a value is outside the range of {dtype}")
    nibbles = np.pad(wide.reshape(-1).view(np.uint8) & 15, (0, wide.size % 2))
    stored = array(nibbles[::2] | nibbles[1::2] << 4, device=device)
    return Strided(stored, Tensor(dtype, wide.shape or (1,)))
