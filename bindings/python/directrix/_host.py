"""Python's arrays and values as NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import DTypeError, InvalidArgumentError

HostArray = NDArray[Any]
DType = np.dtype[Any]

# The dtype of bytes and bytearray, which have none of their own and so match any.
UNTYPED: DType = np.dtype("V1")
# Values that take the type of whatever they are given to.
LITERALS = (bool, int, float, list, tuple, range, dict)


def as_numpy(value: Any) -> HostArray:
    """A view of anything with the buffer protocol or CPU DLPack; a copy of anything else."""
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, UNTYPED)
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
        return np.from_dlpack(value)
    return np.asarray(value)


def storable(dtype: DType) -> DType:
    """The dtype as a device holds it."""
    if dtype.hasobject or dtype.kind in "SU" or not dtype.itemsize:
        raise DTypeError(f"a device cannot hold values of dtype {dtype}")
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def packed(host: HostArray) -> HostArray:
    return np.asarray(host, storable(host.dtype), order="C")


def _convert_record(value: Any, out: HostArray) -> None:
    names = out.dtype.names or ()
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        value = {name: value[name] for name in value.dtype.names}
    elif isinstance(value, list | tuple) and out.ndim and len(value) == len(out):
        for index, item in enumerate(value):
            _convert_record(item, out[index, ...])
        return
    elif isinstance(value, tuple) and len(value) == len(names):
        value = dict(zip(names, value, strict=True))
    if not isinstance(value, dict) or set(value) != set(names):
        raise DTypeError(f"{value!r} does not give exactly the fields {', '.join(names)}")
    for name in names:
        out[name] = convert(value[name], out.dtype[name].base, out[name].shape)


def convert(value: Any, dtype: DType, shape: tuple[int, ...] | None = None) -> HostArray:
    """The same numbers in `dtype`. Floats may round; a fraction or a value out of range fails."""
    if dtype.names:
        out = np.zeros((len(value),) if shape is None else shape, dtype)
        _convert_record(value, out)
        return out
    given = as_numpy(value)
    if given.dtype.kind == "f" and dtype == np.uint64 and isinstance(value, LITERALS):
        # NumPy makes floats of a list with integers on both sides of 2**63.
        exact = np.array(value, object)
        if all(isinstance(item, int) and item >= 0 for item in exact.flat):
            given = exact.astype(dtype)
    if given.size and given.dtype.kind not in ("biuf" if dtype.kind == "f" else "biu"):
        raise DTypeError(f"{value!r} is no value of type {dtype}")
    if shape is not None and given.shape != shape:
        raise InvalidArgumentError(f"the value has shape {given.shape}, and {shape} is needed")
    if given.size and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if int(given.min()) < limits.min or int(given.max()) > limits.max:
            raise InvalidArgumentError(f"{value!r} is outside the range of {dtype}")
    return np.asarray(given, dtype, order="C")
