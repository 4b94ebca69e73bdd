"""The library's operator table."""

import functools
import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass

from .._errors import NotFoundError
from .._native import CData, items, lib, read_info, string, text


@dataclass(frozen=True)
class Field:
    """See drx_field_info. Enumerators and data types are lower-case names with no prefix."""

    name: str
    parameter: str  # its name in Python
    kind: str  # such as "input", "output", "uint" or "enum"
    offset: int
    optional: bool
    enumeration: Mapping[str, int]
    data_types: tuple[str, ...]
    min_rank: int
    max_rank: int
    chosen_type: bool
    chosen_sizes: bool
    count_field: str
    type_field: str
    derived: bool
    default: float | None


@dataclass(frozen=True, eq=False)
class Operator:
    """See drx_operator_info."""

    name: str
    family: str
    summary: str
    notes: str
    type: int
    desc_size: int
    in_place: bool
    fusable: bool
    fields: tuple[Field, ...]

    @functools.cached_property
    def inputs(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.kind == "input")

    @functools.cached_property
    def outputs(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.kind == "output")


def _enumeration(info: CData) -> dict[str, int]:
    listed = items(lib.drx_enum_at, info) if info else ()
    return {text(item.name).lower(): item.value for item in listed}


DATA_TYPES = _enumeration(lib.drx_enum_find(b"DML_TENSOR_DATA_TYPE"))
DATA_TYPE_NAMES = {value: name for name, value in DATA_TYPES.items()}
EXECUTION_FLAGS = _enumeration(lib.drx_enum_find(b"DML_EXECUTION_FLAGS"))


def _parameter(name: str, others: list[str]) -> str:
    """InputTensor is `input`, unless another field is called Input."""
    short = re.sub(r"Tensor(?=s?$)|^Has(?=Exclusive)|(?<=Exclusive)\w+", "", name)
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", short)
    if short != name and short in others:
        words += "_tensor"
    return words.lower() + "_" * keyword.iskeyword(words.lower())


def _read_field(info: CData, names: list[str]) -> Field:
    return read_info(
        Field,
        info,
        parameter=_parameter(text(info.name), names),
        enumeration=_enumeration(info.enumeration),
        data_types=tuple(name for name, bit in DATA_TYPES.items() if info.data_types >> bit & 1),
        chosen_type=bool(info.chosen & lib.DRX_CHOSEN_TYPE),
        chosen_sizes=bool(info.chosen & lib.DRX_CHOSEN_SIZES),
        default=info.default_value if info.has_default else None,
    )


@functools.cache
def operator(name: str) -> Operator:
    """The row of an operator, by its name in any case, with or without "DML_OPERATOR_"."""
    info = lib.drx_operator_info_find(string(name))
    if not info:
        raise NotFoundError(f"there is no operator {name!r}; ml.operators() lists them")
    fields = list(items(lib.drx_operator_info_field, info))
    names = [text(field.name) for field in fields]
    return read_info(Operator, info, fields=tuple(_read_field(field, names) for field in fields))


def names() -> list[str]:
    count = lib.drx_operator_info_count()
    return [text(lib.drx_operator_info_at(index).name) for index in range(count)]


def operators() -> list[Operator]:
    """Every operator that this release runs."""
    return [operator(name) for name in names()]
