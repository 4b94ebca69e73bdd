"""Graphs of operators, built by the same calls that run them one by one."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._array import Array, Shape, as_shape
from .._commands import Staging
from .._device import Device
from .._errors import DTypeError, InvalidArgumentError
from .._host import LITERALS, as_numpy, convert, packed
from . import _eager, _prepare, _table
from ._desc import Desc
from ._function import Function, Ports, check_array
from ._graph_desc import GraphDesc, Node, Source
from ._signature import signature
from ._tensor import WIDENED, Strided, Tensor

_signature = functools.cache(signature)


def _arithmetic(name: str, swapped: bool = False) -> Callable[[Value, Any], Value]:
    def apply(self: Value, other: Any) -> Value:
        operands = (other, self) if swapped else (self, other)
        result: Value = getattr(self.graph, f"element_wise_{name}")(*operands)
        return result

    return apply


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    """A tensor that a graph takes or will compute."""

    graph: Graph
    _source: Source
    tensor: Tensor

    __array_ufunc__ = None  # so that `array * value` comes here
    __add__, __radd__ = _arithmetic("add"), _arithmetic("add", True)
    __sub__, __rsub__ = _arithmetic("subtract"), _arithmetic("subtract", True)
    __mul__, __rmul__ = _arithmetic("multiply"), _arithmetic("multiply", True)
    __truediv__, __rtruediv__ = _arithmetic("divide"), _arithmetic("divide", True)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tensor.shape

    @property
    def dtype(self) -> str:
        return self.tensor.dtype

    def view(
        self, shape: Shape, strides: Shape | None = None, dtype: DTypeLike | None = None
    ) -> Value:
        """The same bytes as another tensor. Strides are in elements."""
        old = self.tensor
        steps = None if strides is None else as_shape(strides)
        kind = dtype or old.dtype
        new = Tensor(kind, shape, steps, owned=old.owned, total_bytes=old.total_bytes)
        return Value(self.graph, self._source, new)

    def transpose(self, *axes: int) -> Value:
        """As NumPy's."""
        rank = len(self.shape)
        order = [axis + rank * (axis < 0) for axis in axes or reversed(range(rank))]
        if sorted(order) != list(range(rank)):
            raise InvalidArgumentError(f"{axes} is no order of the axes of {self.shape}")
        return self.view([self.shape[a] for a in order], [self.tensor.steps[a] for a in order])

    def reshape(self, *shape: int) -> Value:
        """As NumPy's."""
        try:
            sizes = np.broadcast_to(False, self.shape).reshape(*shape).shape
        except ValueError as error:
            raise InvalidArgumentError(str(error)) from None
        whole: Value = self.graph.element_wise_identity(self) if self.tensor.strides else self
        return whole.view(sizes or 1)

    def __repr__(self) -> str:
        return f"Value({self._source.node.name!r}, {self.dtype}, {self.shape})"


class Graph:
    """Has a method for each operator, which takes the arguments of ml's function and gives Values.

    Host arrays and numbers become constants. Device arrays are copied when the graph is compiled.
    A call may also have a `name`, for the plan and for errors.
    """

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._inputs: dict[str, Node] = {}
        self._owned: dict[Node, Array] = {}

    def input(self, name: str, dtype: DTypeLike, shape: Shape) -> Value:
        """An argument of the compiled graph. They come in the order of these calls."""
        if not name.isidentifier() or name == "out" or name in self._inputs:
            raise InvalidArgumentError(f"an input needs an identifier of its own; {name!r} is none")
        tensor = Tensor(dtype, as_shape(shape) or 1)
        self._inputs[name] = Node(name, tensor)
        return self._leaf(self._inputs[name], tensor)

    def constant(self, values: Any, dtype: DTypeLike | None = None) -> Value:
        """A value that never changes. Use one for an array that several calls take."""
        name = f"constant#{len(self._nodes)}"
        if not isinstance(values, Array | Strided):
            host = as_numpy(values) if dtype is None else convert(values, np.dtype(dtype))
            if dtype is None and _is_literal(values) and host.dtype.kind in "if":
                host = convert(host, np.dtype(f"{host.dtype.kind}4"))
            host = packed(host)
            return self._leaf(Node(name, host.tobytes()), Tensor(host.dtype, host.shape or 1))
        if dtype is not None:
            raise DTypeError("a device array keeps its dtype; use cast()")
        given = _prepare.tensor_of(values)
        tensor = Tensor(given.dtype, given.shape or 1, given.strides, owned=True)
        node = Node(name, tensor)
        self._owned[node] = _eager.storage(values)
        return self._leaf(node, tensor)

    def add(self, desc: Desc, inputs: Mapping[str, Value], name: str = "") -> dict[str, Value]:
        """Adds any desc, with a value for each input by DirectML's name. Gives the outputs so."""
        present = [port for port, tensor in desc.inputs.items() if tensor]
        if set(present) != set(inputs):
            raise InvalidArgumentError(f"{desc.operator.name} reads {present}, not {list(inputs)}")
        desc.check()
        reads = {port: self._own(value)._source for port, value in inputs.items()}
        node = Node(name or f"{desc.operator.name.lower()}#{len(self._nodes)}", desc, reads)
        self._nodes.append(node)
        return {
            port: Value(self, Source(node, index), tensor)
            for index, (port, tensor) in enumerate(desc.outputs.items())
            if tensor
        }

    def compile(
        self,
        *outputs: Value,
        fuse: bool = True,
        deterministic: bool = False,
        execution_flags: Iterable[str] = (),
        device: Device | None = None,
    ) -> CompiledGraph:
        """Compiles all that the outputs depend on. Without `fuse`, each node runs as written."""
        results = {f"out[{i}]": self._result(value) for i, value in enumerate(outputs)}
        needed = {value._source.node for value in results.values()} | {*self._inputs.values()}
        for node in reversed(self._nodes):
            if node in needed:
                needed.update(source.node for source in node.reads.values())
        desc = GraphDesc(
            [node for node in self._nodes if node in needed],
            {name: value._source for name, value in results.items()},
        )
        owned = {node.name: array for node, array in self._owned.items() if node in needed}
        device = device or next((array.device for array in owned.values()), None)
        function = Function(
            desc,
            owned,
            device=device,
            deterministic=deterministic,
            fuse=fuse,
            execution_flags=execution_flags,
        )
        tensors = {name: value.tensor for name, value in results.items()}
        inputs = {name: tensor for name in self._inputs if (tensor := desc.inputs[name])}
        ports = [port for name, port in zip(desc.inputs, desc.ports, strict=True) if name in inputs]
        return CompiledGraph(function, Ports(function, [*ports, *tensors]), inputs, tensors)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _operator_names():
            raise AttributeError(f"a Graph has no operator {name!r}")
        return functools.partial(self._call, _table.operator(name))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_operator_names()]

    def _leaf(self, node: Node, tensor: Tensor) -> Value:
        self._nodes.append(node)
        return Value(self, Source(node), tensor)

    def _own(self, value: Value) -> Value:
        if not isinstance(value, Value) or value.graph is not self:
            raise InvalidArgumentError(f"{value!r} is no value of this graph")
        return value

    def _result(self, value: Value) -> Value:
        """An output is packed, and fills what an operator writes."""
        computed = isinstance(self._own(value)._source.node.content, Desc)
        if computed and value.tensor == Tensor(value.dtype, value.shape):
            return value
        copy: Value = self.element_wise_identity(value)
        return copy

    def _operand(self, op: _table.Operator, field: _table.Field, value: Any, given: Any) -> Value:
        """Python's numbers take the dtype of a value whose field allows the same types."""
        if isinstance(value, Value):
            return value
        beside = [given.get(f.parameter) for f in op.inputs if f.data_types == field.data_types]
        dtype = next((other.dtype for other in beside if isinstance(other, Value)), None)
        return self.constant(value, dtype if _is_literal(value) else None)

    def _call(self, op: _table.Operator, /, *args: Any, name: str = "", **kwargs: Any) -> Any:
        bound = _signature(op).bind(*args, **kwargs).arguments
        given = {key: value for key, value in bound.items() if value is not None}
        for key in given.keys() & {"out", "device", "deterministic"}:
            raise InvalidArgumentError(f"{op.name}: a graph's node takes no `{key}`")
        arguments = dict(given)
        reads: dict[str, Value] = {}
        for field in (field for field in op.inputs if field.parameter in given):
            value = given[field.parameter]
            items = _prepare.listed(value) if field.count_field else [value]
            values = [self._operand(op, field, item, given) for item in items]
            reads.update(zip(_prepare.port_names(field, len(values)), values, strict=True))
            arguments[field.parameter] = [value.tensor for value in values]
        call = _prepare.describe(op, arguments)
        made = self.add(call.desc, reads, name)
        results = tuple(made[port] for port in call.outputs)
        return results[0] if call.single else results


def _is_literal(value: Any) -> bool:
    return isinstance(value, LITERALS) and not isinstance(value, np.generic)


@functools.cache
def _operator_names() -> frozenset[str]:
    return frozenset(map(str.lower, _table.names()))


class CompiledGraph:
    """Takes an array for each input, by position or name, and gives the output, or a tuple."""

    def __init__(
        self,
        function: Function,
        ports: Ports,
        inputs: dict[str, Tensor],
        outputs: dict[str, Tensor],
    ) -> None:
        self.function = function
        self._inputs, self._outputs = inputs, outputs
        results = [_prepare.result_for(tensor, False) for tensor in outputs.values()]
        self._allocating = _prepare.Prepared(ports, results, len(results) == 1)
        self._filling = _prepare.Prepared(ports, [], False)

    @property
    def plan(self) -> str:
        """What was fused and folded, and the kernels, as text for people."""
        return self.function.plan

    def __call__(self, /, *args: Any, out: Any = None, **named: Any) -> Any:
        given = dict(zip(self._inputs, args, strict=False)) | named
        if len(given) != len(args) + len(named) or given.keys() != self._inputs.keys():
            raise InvalidArgumentError(f"the graph takes {list(self._inputs)}, once each")
        device, staging = self.function.device, Staging()
        arrays = []
        for name, tensor in self._inputs.items():
            value = given[name]
            if _is_literal(value):
                value = convert(value, np.dtype(WIDENED.get(tensor.dtype, tensor.dtype)))
            if not isinstance(value, Array | Strided):
                value = _eager.staged(name, value, device)
            arrays.append(_checked(name, value, tensor))
        if out is None:
            return _eager.run(self._allocating, {}, device, arrays, ())
        if len(_prepare.listed(out)) != len(self._outputs):
            raise InvalidArgumentError(f"`out` needs {len(self._outputs)} arrays")
        for (name, tensor), value in zip(self._outputs.items(), _prepare.listed(out), strict=True):
            arrays.append(_checked(name, _eager.output(value, device, staging), tensor))
        return _eager.run(self._filling, {"out": out}, device, arrays, staging.write_backs)


def _checked(name: str, value: Array | Strided, tensor: Tensor) -> Array:
    if isinstance(value, Strided):
        if value.tensor != tensor:
            raise InvalidArgumentError(f"{name} is {tensor}, and the array is {value.tensor}")
        value = value.array
    elif (value.shape or (1,)) != tensor.shape:
        raise InvalidArgumentError(f"{name} has shape {tensor.shape}, and the array {value.shape}")
    check_array(name, value, tensor)
    return value
