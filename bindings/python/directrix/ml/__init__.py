"""DirectML's operators, each under its name in lower case: ml.activation_relu(x).

They come from the library's operator table. Beneath them, Desc and Function take any desc that
DirectML does.
"""

from collections.abc import Callable
from typing import Any

from . import _eager, _table
from ._desc import Desc, activation
from ._function import Function
from ._graph import CompiledGraph, Graph, Value
from ._table import Field, Operator, operator, operators
from ._tensor import Strided, Tensor, pack

__all__ = [
    "CompiledGraph",
    "Desc",
    "Field",
    "Function",
    "Graph",
    "Operator",
    "Strided",
    "Tensor",
    "Value",
    "activation",
    "operator",
    "operators",
    "pack",
]
__all__ += [name.lower() for name in _table.names()]


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no operator {name!r}")
    function = globals()[name] = _eager.function_for(operator(name), name)
    return function


def __dir__() -> list[str]:
    return __all__
