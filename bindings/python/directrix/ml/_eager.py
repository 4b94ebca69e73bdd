"""The function that runs an operator on arrays. A call with shapes seen before compiles nothing."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from .._array import Array, allocate, array, empty
from .._commands import Staging, WriteBack, open_list, recording
from .._device import Device, default_device
from .._errors import DTypeError, InvalidArgumentError
from .._host import LITERALS, DType, as_numpy, convert
from .._native import lib
from ._desc import Desc
from ._prepare import Prepared, listed, prepare
from ._signature import docstring, signature
from ._table import Field, Operator
from ._tensor import Strided

# Compiled functions that a device keeps; the oldest goes first.
_CACHE_ENTRIES = 256
_ALIGNMENT = lib.DML_MINIMUM_BUFFER_TENSOR_ALIGNMENT
_AS_THEY_ARE = frozenset([int, bool, str])


def _freeze(value: Any) -> Hashable:
    """A key that tells apart all values that could give different results, such as 0.0 and -0.0."""
    if isinstance(value, float):
        return value.hex()
    if isinstance(value, list | tuple | range):
        return tuple(map(_freeze, value))
    if isinstance(value, np.ndarray | np.generic):
        return _freeze(value.tolist())
    if isinstance(value, Desc):
        return value.operator.name, _freeze(list(value.fields.items()))
    return value  # type: ignore[no-any-return]


def storage(value: Any) -> Any:
    return value.array if isinstance(value, Strided) else value


def _layout(value: Array | Strided) -> Hashable:
    if isinstance(value, Strided):
        return value.tensor, value.array.dtype
    return value.shape, value.dtype


def run(
    prepared: Prepared,
    given: dict[str, Any],
    device: Device,
    arrays: list[Array],
    write_backs: tuple[WriteBack, ...],
) -> Any:
    results: list[Array | Strided] = []
    for result in prepared.results:
        handle = allocate(device, result.buffer)
        made = Array(device, handle, result.shape, result.dtype, 0, result.size)
        arrays.append(made)
        results.append(Strided(made, result.packed) if result.packed else made)
    prepared.ports.run(arrays, write_backs)
    if not results:
        return given["out"]
    return results[0] if prepared.single else tuple(results)


class Caller:
    """Runs one operator."""

    def __init__(self, op: Operator) -> None:
        self.op = op
        self.signature = signature(op)
        parameters = self.signature.parameters.values()
        self._positional = [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD]
        self._inputs = {field.parameter: field for field in op.inputs}
        self._tensors = frozenset([*self._inputs, "out"])

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The quick way, for device arrays. It names the arguments only the first time."""
        key: list[Hashable] = [self, len(args), *kwargs]
        arrays = list(args)
        for name in kwargs:
            value = kwargs[name]
            if name in self._tensors:
                arrays.append(value)
            else:
                key.append(value if type(value) in _AS_THEY_ARE else _freeze(value))
        for value in arrays:
            if type(value) is not Array or value._offset % _ALIGNMENT:
                return self._call_staged(self._named(args, kwargs))
            key += value.shape, value.dtype
        device = kwargs.get("device") or (arrays[0].device if arrays else self._device_for({}))
        frozen = tuple(key)
        prepared = device._operators.get(frozen)
        if prepared is None:
            prepared = self._prepare(frozen, self._named(args, kwargs), device)
        return run(prepared, kwargs, device, arrays, ())

    def _named(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """The arguments that are not None, in the order of the call."""
        values = dict(zip(self._positional, args, strict=False)) | kwargs
        if len(values) != len(args) + len(kwargs):
            self.signature.bind(*args, **kwargs)
        return {name: value for name, value in values.items() if value is not None}

    def _prepare(self, key: Hashable, values: dict[str, Any], device: Device) -> Prepared:
        self.signature.bind_partial(**values)  # names a misspelt keyword, not the one it lacks
        self.signature.bind(**values)
        prepared = device._operators[key] = prepare(self.op, values, device)
        for oldest in list(device._operators)[:-_CACHE_ENTRIES]:
            device._operators.pop(oldest, None)
        return prepared

    def _device_for(self, values: dict[str, Any]) -> Device:
        for name in (name for name in values if name in self._tensors):
            for value in map(storage, listed(values[name])):
                if isinstance(value, Array):
                    return value.device
        commands = open_list.get()
        return commands.device if commands else default_device()

    def _call_staged(self, given: dict[str, Any]) -> Any:
        """The general way, for tensors that are on the host, in lists, strided or unaligned."""
        values = dict(given)
        device = values.pop("device", None) or self._device_for(values)
        key: list[Hashable] = [self, "staged", *values]
        arrays: list[Array] = []
        staging = Staging()
        for name, value in values.items():
            if name not in self._tensors:
                key.append(_freeze(value))
                continue
            if name == "out":
                tensors = [output(item, device, staging) for item in listed(value)]
            else:
                field = self._inputs[name]
                items = listed(value) if field.count_field else [value]
                tensors = [self._input(field, item, given, device) for item in items]
            values[name] = tensors
            arrays += map(storage, tensors)
            key.append(tuple(map(_layout, tensors)))
        frozen = tuple(key)
        prepared = device._operators.get(frozen) or self._prepare(frozen, values, device)
        return run(prepared, given, device, arrays, staging.write_backs)

    def _input(self, field: Field, value: Any, given: dict[str, Any], device: Device) -> Any:
        if isinstance(value, Array) and value._offset % _ALIGNMENT:
            aligned = empty(value.shape, value.dtype, device=device)
            with recording(device) as commands:
                commands.copy(aligned, value)
            return aligned
        if isinstance(value, Array | Strided):
            return value
        literal = isinstance(value, LITERALS) and not isinstance(value, np.generic)
        if literal and (dtype := self._dtype_beside(field, given)):
            value = convert(value, dtype)
        return array(value, device=device) if literal else staged(field.name, value, device)

    def _dtype_beside(self, field: Field, given: dict[str, Any]) -> DType | None:
        """Python's numbers take the dtype of an array whose field allows the same types."""
        for other in self.op.inputs:
            value = given.get(other.parameter)
            if other.data_types != field.data_types or isinstance(value, (*LITERALS, Strided)):
                continue
            if value is not None:
                return value.dtype if isinstance(value, Array) else as_numpy(value).dtype
        return None


def staged(name: str, value: Any, device: Device) -> Array:
    host = as_numpy(value)
    newer = Staging().stand_in(name, host)
    if newer is not None and not isinstance(newer, Array):
        raise InvalidArgumentError(f"{name} is yet to be written as a texture")
    return array(host, device=device) if newer is None else newer


def output(value: Any, device: Device, staging: Staging) -> Array | Strided:
    if isinstance(value, Array | Strided):
        return value
    if isinstance(value, LITERALS):
        raise DTypeError(f"out takes an array, not {type(value).__name__}")
    made = staged("out", value, device)
    staging.write_back("out", value, made)
    return made


def function_for(op: Operator, name: str) -> Callable[..., Any]:
    caller = Caller(op)
    call = caller.call

    def function(*args: Any, **kwargs: Any) -> Any:
        return call(args, kwargs)

    function.__name__ = function.__qualname__ = name
    function.__module__ = __package__
    function.__doc__ = docstring(op)
    vars(function)["__signature__"] = caller.signature
    return function
