"""Turns the arguments of an operator's first call with some shapes into a compiled function."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._array import Array, as_shape
from .._device import Device
from .._errors import InvalidArgumentError
from .._host import DType
from .._native import CData, lib
from .._native import desc as c_desc
from ._desc import Desc
from ._function import Function, Ports, check_array
from ._signature import default_outputs
from ._table import Field, Operator
from ._tensor import WIDENED, Strided, Tensor

# The family, and the other operators, whose inputs are broadcast against each other as in NumPy.
_BROADCASTING = ("element-wise", "ELEMENT_WISE_QUANTIZE_LINEAR", "ELEMENT_WISE_DEQUANTIZE_LINEAR")


@dataclass(frozen=True)
class Result:
    """An output to allocate."""

    shape: tuple[int, ...]
    dtype: DType
    size: int
    buffer: CData  # its drx_buffer_desc
    packed: Tensor | None  # for a 4-bit type, which no Array can describe


@dataclass(frozen=True)
class Call:
    desc: Desc
    outputs: list[str]  # those that are wanted, in order
    single: bool  # one value is returned, not a tuple
    scalar: bool  # they are 0-D


@dataclass(frozen=True)
class Prepared:
    ports: Ports  # the given tensors in the order of the arguments, then `results`
    results: list[Result]
    single: bool  # one value is returned, not a tuple


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def tensor_of(value: Array | Strided | Tensor) -> Tensor:
    if isinstance(value, Tensor):
        return value
    if isinstance(value, Array):
        return Tensor(value.dtype, value.shape)
    check_array("a Strided", value.array, value.tensor)
    return value.tensor


def _broadcast(tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    if tensor.shape == shape:
        return tensor
    steps = [step * (size != 1) for step, size in zip(tensor.steps, tensor.shape, strict=True)]
    steps = [0] * (len(shape) - len(steps)) + steps
    total = tensor.total_bytes or None
    return Tensor(tensor.dtype, shape, steps, owned=tensor.owned, total_bytes=total)


def _inputs(op: Operator, values: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """The input fields, and whether all are 0-D, which DirectML's tensors cannot be."""
    given = {
        field.name: [tensor_of(value) for value in listed(values[field.parameter])]
        for field in op.inputs
        if field.parameter in values
    }
    shapes = [tensor.shape for tensors in given.values() for tensor in tensors]
    rank = max(map(len, shapes), default=0)
    common = None
    if op.family in _BROADCASTING or op.name in _BROADCASTING:
        try:
            common = np.broadcast_shapes(*shapes, (1,))
        except ValueError:
            raise InvalidArgumentError(f"{op.name}: shapes {shapes} do not broadcast") from None
    fields = {}
    for field in (field for field in op.inputs if field.name in given):
        ones = (1,) * min(max(rank, field.min_rank), field.max_rank)
        tensors = [_broadcast(t, common or t.shape or ones) for t in given[field.name]]
        fields[field.name] = tensors if field.count_field else tensors[0]
    return fields, bool(common) and rank == 0


def _wanted(op: Operator, values: dict[str, Any]) -> list[Field]:
    if "outputs" not in values:
        return default_outputs(op)
    known = {field.parameter: field for field in op.outputs}
    names = listed(values["outputs"])
    required = {name for name, field in known.items() if not field.optional}
    if not required <= set(names) <= set(known) or len(set(names)) != len(names):
        raise InvalidArgumentError(
            f"{op.name}: outputs={names} must name some of {list(known)} once each, "
            f"and all of {sorted(required)}"
        )
    return [known[name] for name in names]


def _choices(op: Operator, wanted: list[Field], values: dict[str, Any]) -> Iterator[list[Tensor]]:
    """For each wanted field, its tensors as far as the caller has given them."""
    if "out" in values:
        given = [tensor_of(value) for value in listed(values["out"])]
        if any(field.count_field for field in wanted):
            yield given
        elif len(given) != len(wanted):
            raise InvalidArgumentError(f"{op.name}: `out` needs {len(wanted)} arrays")
        else:
            yield from ([tensor if tensor.shape else Tensor(tensor.dtype, 1)] for tensor in given)
        return
    shape = values.get("shape", ())
    each = isinstance(shape, list | tuple) and any(map(np.iterable, shape))
    if each and not wanted[0].count_field and len(shape) != len(wanted):
        raise InvalidArgumentError(f"{op.name}: give one shape, or {len(wanted)}")
    for index, field in enumerate(wanted):
        dtype = values.get("dtype") if field.chosen_type else None
        shapes = [shape] if not each else shape if field.count_field else [shape[index]]
        yield [Tensor(dtype, as_shape(one) if field.chosen_sizes else ()) for one in shapes]


def port_names(field: Field, count: int) -> list[str]:
    return [f"{field.name}[{i}]" for i in range(count)] if field.count_field else [field.name]


def result_for(tensor: Tensor, scalar: bool) -> Result:
    size = tensor.total_bytes
    buffer = c_desc("drx_buffer_desc", size=size, flags=lib.DRX_BUFFER_UNINITIALIZED)
    if tensor.dtype in WIDENED:
        return Result((size,), np.dtype(np.uint8), size, buffer, tensor)
    return Result(() if scalar else tensor.shape, np.dtype(tensor.dtype), size, buffer, None)


def describe(op: Operator, values: dict[str, Any]) -> Call:
    """`values` has the arguments that are not None."""
    if "out" in values and values.keys() & {"shape", "dtype"}:
        raise InvalidArgumentError(f"{op.name}: give `out`, or `shape` and `dtype`, not both")
    fields, scalar = _inputs(op, values)
    for field in op.fields:
        if field.kind not in ("input", "output") and field.parameter in values:
            fields[field.name] = values[field.parameter]
    wanted, outputs = _wanted(op, values), []
    for field, tensors in zip(wanted, _choices(op, wanted, values), strict=True):
        fields[field.name] = tensors if field.count_field else tensors[0]
        outputs += port_names(field, len(tensors))
    single = len(wanted) == 1 and not wanted[0].count_field and "outputs" not in values
    return Call(Desc(op.name, **fields).with_outputs(), outputs, single, scalar)


def prepare(op: Operator, values: dict[str, Any], device: Device) -> Prepared:
    """`values` are as for describe(), with every tensor on the device."""
    call = describe(op, values)
    desc, outputs = call.desc, call.outputs
    function = Function(desc, device=device, deterministic=values.get("deterministic", False))

    inputs = {field.parameter: field for field in op.inputs}
    names = []
    for key, value in values.items():
        if key in inputs:
            names += port_names(inputs[key], len(listed(value)))
        elif key == "out":
            names += outputs
    fresh = [] if "out" in values else outputs
    results = [result_for(tensor, call.scalar) for name in fresh if (tensor := desc.outputs[name])]
    return Prepared(Ports(function, names + fresh), results, call.single)
