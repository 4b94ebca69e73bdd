"""A DML_GRAPH_DESC, from nodes that point to what they read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .._native import CData, Keeper, create, ffi, lib
from ._desc import Desc
from ._tensor import Tensor


@dataclass(eq=False)
class Node:
    """An operator, a constant's bytes, or one of the graph's inputs."""

    name: str
    content: Desc | bytes | Tensor
    reads: Mapping[str, Source] = field(default_factory=dict)  # by the operator's input


@dataclass(frozen=True)
class Source:
    """One output of a node."""

    node: Node
    index: int = 0


class GraphDesc:
    """`pointer` is the DML_GRAPH_DESC. `inputs` and `outputs` are as for a Desc."""

    def __init__(self, nodes: Sequence[Node], outputs: Mapping[str, Source]) -> None:
        self._keeper = Keeper()
        self._lists: dict[str, list[dict[str, CData]]] = {
            name: [] for name in ("Node", "InputEdge", "IntermediateEdge", "OutputEdge")
        }
        self.inputs: dict[str, Tensor | None] = {}
        self.outputs: dict[str, Tensor | None] = {}
        self.ports: list[str] = []  # what binds each input; one with no edge has only its number
        self._numbers: dict[Node, int] = {}  # among the inputs, or among the other nodes
        for node in nodes:
            self._add_node(node)
        for name, source in outputs.items():
            ends = self._numbers[source.node], source.index, len(self.outputs)
            self._add("OutputEdge", "EDGE", "OUTPUT", *ends, name=name)
            assert isinstance(source.node.content, Desc)
            self.outputs[name] = list(source.node.content.outputs.values())[source.index]
        self.pointer = ffi.new("DML_GRAPH_DESC *", [len(self.inputs), len(self.outputs)])
        for name, entries in self._lists.items():
            kind = "DML_GRAPH_NODE_DESC[]" if name == "Node" else "DML_GRAPH_EDGE_DESC[]"
            setattr(self.pointer, f"{name}s", self._keeper.new(kind, entries))
            setattr(self.pointer, f"{name}Count", len(entries))

    def _add(self, array: str, part: str, kind: str, *fields: CData, name: str) -> None:
        struct = f"DML_{kind.replace('CONSTANT', 'CONSTANT_DATA')}_GRAPH_{part}_DESC *"
        body = self._keeper.new(struct, [*fields, self._keeper.string(name)])
        type_ = getattr(lib, f"DML_GRAPH_{part}_TYPE_{kind}")
        self._lists[array].append({"Type": type_, "Desc": body})

    def _add_node(self, node: Node) -> None:
        content = node.content
        if isinstance(content, Tensor):
            self._numbers[node] = len(self.inputs)
            self.ports.append(f"Inputs[{len(self.inputs)}]")
            self.inputs[node.name] = content
            return
        number = self._numbers[node] = len(self._lists["Node"])
        if isinstance(content, bytes):
            data = self._keeper.keep(ffi.from_buffer(content))
            self._add("Node", "NODE", "CONSTANT", data, len(content), name=node.name)
            return
        handle = self._keeper.keep(create("drx_operator", lib.drx_operator_create, content.pointer))
        self._add("Node", "NODE", "OPERATOR", lib.drx_operator_as_dml(handle), name=node.name)
        for index, port in enumerate(content.inputs):
            if port not in node.reads:
                continue
            source = node.reads[port]
            start, name = self._numbers[source.node], source.node.name
            if isinstance(source.node.content, Tensor):
                self.ports[start] = name
                self._add("InputEdge", "EDGE", "INPUT", start, number, index, name=name)
            else:
                ends = start, source.index, number, index
                self._add("IntermediateEdge", "EDGE", "INTERMEDIATE", *ends, name=name)
