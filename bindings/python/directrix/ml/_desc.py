"""Builds any operator's DML_OPERATOR_DESC from the operator table."""

from __future__ import annotations

import operator as builtin
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._errors import DTypeError, Error, InvalidArgumentError
from .._host import convert
from .._native import NULL, CData, Keeper, check, create, desc, ffi, lib
from ._table import DATA_TYPE_NAMES, DATA_TYPES, Field, operator
from ._tensor import WIDENED, Tensor, type_name

# The C type of a field, or of an array's element.
_C_TYPES = {
    "input": "DML_TENSOR_DESC",
    "output": "DML_TENSOR_DESC",
    "activation": "DML_OPERATOR_DESC",
    "scale_bias": "DML_SCALE_BIAS",
    "uint": "uint32_t",
    "int": "int32_t",
    "float": "float",
    "bool": "int32_t",
    "enum": "uint32_t",
    "size_2d": "DML_SIZE_2D",
    "scalar": "uint64_t",
}
_BY_POINTER = ("input", "output", "activation", "scale_bias")
_AXES = ("Axis", "Axes")


def _is_list(value: object) -> bool:
    return np.iterable(value) and not isinstance(value, str)


def _enumerator(field: Field, value: Any) -> int:
    if isinstance(value, int):
        return value
    name = type_name(value) if field.enumeration == DATA_TYPES else str(value).lower()
    if name not in field.enumeration:
        raise InvalidArgumentError(f"{value!r} is none of {', '.join(field.enumeration)}")
    return field.enumeration[name]


class Desc:
    """An operator and its fields, named as in DirectML ("InputTensor") or Python ("input").

    Tensors are Tensor, activations are Desc or a name, enums are names or numbers, and arrays are
    sequences. Counts, a scalar's type and fields with a natural value may be left out. `pointer`
    is the DML_OPERATOR_DESC, for calls through `directrix.lib`.
    """

    def __init__(self, name: str, /, **fields: Any) -> None:
        self.operator = operator(name)
        self._by_name = {field.name: field for field in self.operator.fields}
        known = {field.parameter: field for field in self.operator.fields} | self._by_name
        self.fields: dict[str, Any] = {}
        for key, value in fields.items():
            if key not in known or known[key].name in self.fields:
                raise InvalidArgumentError(
                    f"{self.operator.name}: {key!r} is unknown or given twice; the fields are "
                    + ", ".join(self._by_name)
                )
            if value is not None:
                self.fields[known[key].name] = value
        self._keeper = Keeper()
        self._values = dict(self.fields)
        self._complete()
        body = self._keeper.new("char[]", self.operator.desc_size)
        for field in self.operator.fields:
            try:
                self._store(field, body + field.offset)
            except (Error, TypeError, ValueError, OverflowError) as error:
                kind = DTypeError if isinstance(error, TypeError) else InvalidArgumentError
                raise kind(f"{self.operator.name}: {field.name}: {error}") from None
        self.pointer = ffi.new("DML_OPERATOR_DESC *", {"Type": self.operator.type, "Desc": body})

    def replace(self, **fields: Any) -> Desc:
        """A copy with other values for some fields, by DirectML's names."""
        return Desc(self.operator.name, **(self.fields | fields))

    def check(self) -> None:
        """Raises the first of DirectML's rules that the desc breaks. It needs no device."""
        create("drx_operator", lib.drx_operator_create, self.pointer)

    @property
    def inputs(self) -> dict[str, Tensor | None]:
        """Each input by the name that binds it, such as "InputTensors[1]"; None if absent."""
        return dict(self._ports(self.operator.inputs))

    @property
    def outputs(self) -> dict[str, Tensor | None]:
        """Likewise."""
        return dict(self._ports(self.operator.outputs))

    def infer(self, output: str | int = 0) -> Tensor:
        """The packed tensor that an output must be, by its name or number."""
        if isinstance(output, str):
            if output not in self.outputs:
                raise InvalidArgumentError(f"{output!r} is none of {', '.join(self.outputs)}")
            output = list(self.outputs).index(output)
        shape = desc("drx_tensor_shape")
        check(lib.drx_operator_infer_output(self.pointer, output, shape))
        return Tensor(DATA_TYPE_NAMES[shape.data_type], list(shape.sizes)[: shape.rank])

    def with_outputs(self) -> Desc:
        """A copy whose required outputs, and those given only in part, are inferred."""

        def whole(name: str, given: Tensor | None) -> Tensor:
            complete = given and given.shape and given.dtype != "unknown"
            return given if given and complete else self.infer(name)

        inferred: dict[str, Any] = {}
        for field in self.operator.outputs:
            if field.name in self.fields or not field.optional:
                tensors = [whole(*port) for port in self._ports([field])]
                inferred[field.name] = tensors if field.count_field else tensors[0]
        return self.replace(**inferred)

    def __repr__(self) -> str:
        fields = "".join(f", {name}={value!r}" for name, value in self.fields.items())
        return f"Desc({self.operator.name!r}{fields})"

    def _ports(self, fields: Any) -> Iterator[tuple[str, Tensor | None]]:
        for field in fields:
            value = self._values.get(field.name)
            if not field.count_field:
                yield field.name, value
                continue
            for index, tensor in enumerate(value or [None] * self._values[field.count_field]):
                yield f"{field.name}[{index}]", tensor

    def _first(self, fields: tuple[Field, ...]) -> Tensor | None:
        for field in fields:
            value = self._values.get(field.name)
            value = next(iter(value), None) if _is_list(value) else value  # type: ignore[arg-type]
            if isinstance(value, Tensor) and value.dtype != "unknown":
                return value
        return None

    def _complete(self) -> None:
        """Fills in the counts, the scalars' types and the natural values."""
        values = self._values
        first = self._first(self.operator.inputs)
        self._rank = len(first.shape) if first else 0
        arrays = [field for field in self.operator.fields if field.count_field]
        for field in arrays:
            if _is_list(values.get(field.name)):
                values[field.name] = list(values[field.name])
                values.setdefault(field.count_field, len(values[field.name]))
        for field in arrays:
            natural = self._by_name[field.count_field].default
            given = any(f.name in values for f in arrays if f.count_field == field.count_field)
            count = int(given)
            if natural is not None and not (given and field.name in _AXES):
                count = max(self._rank + int(natural), 0)
            count = values.setdefault(field.count_field, count)
            value = values.get(field.name, field.default)
            if value is not None and not _is_list(value):
                whole = field.name not in values and field.kind != "float"
                values[field.name] = [int(value) if whole else value] * count
        for field in self.operator.fields:
            if field.type_field:
                like = self._first(self.operator.outputs) or first
                values.setdefault(field.type_field, like.dtype if like else "float32")
            if field.default is not None and not field.count_field:
                whole = field.kind not in ("float", "scalar")
                values.setdefault(field.name, int(field.default) if whole else field.default)

    def _store(self, field: Field, place: CData) -> None:
        kind, value = _C_TYPES[field.kind], self._values.get(field.name)
        if value is None:
            if field.kind not in (*_BY_POINTER, "bool") and not field.count_field:
                raise InvalidArgumentError("it has no natural value, so give one")
        elif field.count_field:
            count = self._values[field.count_field]
            if len(value) != count:
                raise InvalidArgumentError(
                    f"it has {len(value)} elements, and {field.count_field} is {count}"
                )
            elements = self._keeper.new(f"{kind}[]", [self._element(field, v) for v in value])
            ffi.cast("void **", place)[0] = elements if count else NULL
        elif field.kind in _BY_POINTER:
            target = self._keeper.new(f"{kind} *", self._element(field, value))
            ffi.cast("void **", place)[0] = target
        else:
            ffi.cast(f"{kind} *", place)[0] = self._element(field, value)

    def _element(self, field: Field, value: Any) -> Any:
        """What initialises the C type of the field's kind."""
        match field.kind:
            case "input" | "output":
                if not isinstance(value, Tensor):
                    raise DTypeError(f"{value!r} is no ml.Tensor")
                return value._as_c(self._keeper)
            case "activation":
                return self._keeper.keep(activation(value)).pointer[0]
            case "scale_bias" | "size_2d":
                first, second = value
                return first, second
            case "enum":
                return _enumerator(field, value)
            case "float":
                return value
            case "scalar":
                return self._scalar_bits(field, value)
        number = builtin.index(bool(value) if isinstance(value, np.bool_) else value)
        return number + self._rank if field.name in _AXES and -self._rank <= number < 0 else number

    def _scalar_bits(self, field: Field, value: Any) -> int:
        if isinstance(value, bytes):
            return int.from_bytes(value, "little")
        number = _enumerator(self._by_name[field.type_field], self._values[field.type_field])
        # The library refuses a type that is unknown, by name.
        name = DATA_TYPE_NAMES.get(number, "unknown").replace("unknown", "float32")
        dtype = np.dtype(WIDENED.get(name, name))
        if dtype.kind != "f" and isinstance(value, float):
            if np.isinf(value):
                value = np.iinfo(dtype).max if value > 0 else np.iinfo(dtype).min
            elif value.is_integer():
                value = int(value)
        return int.from_bytes(convert(value, dtype, ()).tobytes(), "little")


def activation(name: str | Desc, /, **fields: Any) -> Desc:
    """The desc of a fused activation: activation("leaky_relu", alpha=0.1)."""
    if isinstance(name, Desc):
        return name
    if not isinstance(name, str):
        raise DTypeError(f"{name!r} is no ml.Desc or activation's name")
    return Desc(name if "activation_" in name.lower() else f"activation_{name}", **fields)
