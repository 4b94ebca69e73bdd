"""An operator's Python signature and docstring, from its row."""

import inspect
import textwrap
from typing import Any

from ._table import DATA_TYPES, Field, Operator

_ANNOTATIONS = {
    "input": "TensorLike",
    "activation": "Desc | str",
    "scale_bias": "tuple[float, float]",
    "size_2d": "tuple[int, int]",
    "scalar": "float",
    "uint": "int",
}
_Parameter = inspect.Parameter


class _Source(str):
    """An annotation that prints without quotes."""

    __repr__ = str.__str__


def _annotation(field: Field) -> str:
    one = _ANNOTATIONS.get(field.kind, field.kind)
    if field.kind == "enum":
        names = ", ".join(map(repr, field.enumeration))
        one = "DTypeLike" if field.enumeration == DATA_TYPES else f"Literal[{names}]"
    if not field.count_field:
        return one
    return f"Sequence[{one}]" if field.kind == "input" else f"{one} | Sequence[{one}]"


def _default(field: Field) -> Any:
    if field.default is None:
        if field.kind == "bool":
            return False
        return None if field.optional else _Parameter.empty
    if field.kind == "enum":
        return next(name for name, value in field.enumeration.items() if value == field.default)
    return {"bool": bool, "uint": int, "int": int}.get(field.kind, float)(field.default)


def _parameter(name: str, annotation: str, default: Any, positional: bool = False) -> _Parameter:
    kind = _Parameter.POSITIONAL_OR_KEYWORD if positional else _Parameter.KEYWORD_ONLY
    annotation += " | None" * (default is None)
    return _Parameter(name, kind, default=default, annotation=_Source(annotation))


def default_outputs(op: Operator) -> list[Field]:
    return [field for field in op.outputs if not field.optional] or list(op.outputs)


def _options(op: Operator) -> list[_Parameter]:
    several = len(op.outputs) > 1 or any(field.count_field for field in op.outputs)
    options = []
    if any(field.chosen_sizes for field in op.outputs):
        options.append(_parameter("shape", "Shape" + " | Sequence[Shape]" * several, None))
    if any(field.chosen_type for field in op.outputs):
        options.append(_parameter("dtype", "DTypeLike", None))
    if any(field.optional for field in op.outputs):
        names = ", ".join(repr(field.parameter) for field in op.outputs)
        options.append(_parameter("outputs", f"Sequence[Literal[{names}]]", None))
    return [
        *options,
        _parameter("out", "Sequence[TensorLike]" if several else "TensorLike", None),
        _parameter("deterministic", "bool", False),
        _parameter("device", "Device", None),
    ]


def _returns(op: Operator) -> str:
    if any(field.optional or "int4" in field.data_types for field in op.outputs):
        return "Any"
    if any(field.count_field for field in op.outputs):
        return "tuple[Array, ...]"
    return "Array" if len(op.outputs) == 1 else f"tuple[{', '.join(['Array'] * len(op.outputs))}]"


def signature(op: Operator) -> inspect.Signature:
    """Inputs are positional, the required ones first. All else is given by keyword."""
    inputs = sorted(op.inputs, key=lambda field: field.optional)
    others = [f for f in op.fields if f.kind not in ("input", "output") and not f.derived]
    parameters = [
        _parameter(field.parameter, _annotation(field), _default(field), field.kind == "input")
        for field in inputs + others
    ]
    return inspect.Signature(parameters + _options(op), return_annotation=_Source(_returns(op)))


def _describe(field: Field) -> str:
    facts = [field.name + ", optional" * field.optional]
    if field.data_types:
        facts += [", ".join(field.data_types), f"rank {field.min_rank} to {field.max_rank}"]
    if field.kind == "enum":
        facts.append(", ".join(field.enumeration))
    if field.kind == "size_2d":
        facts.append("width, then height")
    facts += ["`shape` gives its sizes"] * field.chosen_sizes
    facts += ["`dtype` gives its type"] * field.chosen_type
    line = f"{field.parameter}: {'; '.join(facts)}"
    return textwrap.fill(line, 92, initial_indent=" " * 4, subsequent_indent=" " * 8)


def docstring(op: Operator) -> str:
    arguments = [f for f in op.fields if f.kind != "output" and not f.derived]
    parts = [
        textwrap.fill(f"DML_OPERATOR_{op.name}: {op.summary}", 92),
        textwrap.fill(op.notes, 92),
        "\n".join(["Args:", *map(_describe, arguments)]) if arguments else "",
        "\n".join(["Returns:", *map(_describe, op.outputs)]),
    ]
    return "\n\n".join(filter(None, parts))
