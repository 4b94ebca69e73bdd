"""Writes the type stub of directrix.ml, with a function for each row of the operator table."""

import argparse
import inspect
import textwrap
from pathlib import Path

from directrix import ml

HEAD = '''\
"""{doc}"""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias

from numpy.typing import ArrayLike, DTypeLike

from .._array import Array, Shape
from .._device import Device
from ._desc import Desc, activation
from ._function import Function
from ._graph import CompiledGraph, Graph, Value
from ._table import Field, Operator, operator, operators
from ._tensor import Strided, Tensor, pack

__all__ = [
{names}]

class _DLPack(Protocol):
    def __dlpack__(self) -> Any: ...

TensorLike: TypeAlias = Array | Strided | ArrayLike | _DLPack
'''


def stub(name: str) -> str:
    function = getattr(ml, name)
    signature = inspect.signature(function)
    parameters = [
        str(p.replace(default=...) if isinstance(p.default, float) and p.default % 1 != 0 else p)
        for p in signature.parameters.values()
    ]
    parameters.insert(len(ml.operator(name).inputs), "*")
    listed = "".join(f"    {line.replace('Ellipsis', '...')},\n" for line in parameters)
    doc = textwrap.indent(function.__doc__.replace("\\", "\\\\").replace('"""', "'''"), " " * 4)
    return f'def {name}(\n{listed}) -> {signature.return_annotation}:\n    """{doc[4:]}\n    """\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    names = "".join(f'    "{name}",\n' for name in sorted(ml.__all__))
    parts = [HEAD.format(doc=ml.__doc__, names=names)]
    parts += [stub(op.name.lower()) for op in ml.operators()]
    parser.parse_args().output.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
