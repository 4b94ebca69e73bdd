"""Work graphs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._array import Array, bytes_of
from ._binder import Binder, merge
from ._commands import CommandList, Staging, issue, recording
from ._device import Device, default_device
from ._dtypes import check_elements, host_elements, padded
from ._errors import DTypeError, InvalidArgumentError
from ._host import LITERALS, DType, as_numpy
from ._names import Names
from ._native import CData, FilePath, Keeper, check, create, desc, ffi, items, lib, read_info, text
from ._reflection import Member, read_member, read_resource
from ._shader import CompileOptions, Request, Source

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class NodeOutput:
    """See drx_node_output_info. `targets` has the indices of the nodes that it reaches."""

    name: str
    target_name: str
    target_index: int
    is_array: bool
    sparse: bool
    array_size: int
    max_records: int
    budget: int
    record_size: int
    targets: tuple[int, ...]


@dataclass(frozen=True)
class Node:
    """See drx_node_info. `launch` is "broadcasting", "coalescing" or "thread"."""

    name: str
    array_index: int
    index: int
    is_entry: bool
    launch: str
    shader: str
    file: str
    line: int
    group_size: tuple[int, int, int]
    grid: tuple[int, int, int]
    dynamic_grid: bool
    max_input_records: int
    max_recursion_depth: int
    record_size: int
    min_pool_bytes: int
    dtype: DType | None  # of its input record, unless that is empty
    record: Member | None
    outputs: tuple[NodeOutput, ...]


@dataclass(frozen=True)
class NodeStats:
    """See drx_node_stats_info. `seconds` is 0 unless the dispatch was timed."""

    records: int
    groups: int
    peak_records: int
    pool_records: int
    peak_bytes: int
    seconds: float


def _read_node(info: CData) -> Node:
    record = read_member(info.record) if info.record else None
    outputs = tuple(
        read_info(NodeOutput, out, targets=tuple(out.targets[i] for i in range(out.target_count)))
        for out in items(lib.drx_node_output, info)
    )
    return read_info(
        Node,
        info,
        is_entry=info.entry_index != lib.DRX_NO_INDEX,
        dtype=padded(record.dtype, info.record_size) if record and info.record_size else None,
        record=record,
        outputs=outputs,
    )


class NodeLibrary:
    """Compiled node shaders, for a graph that links several files. It needs no device."""

    def __init__(
        self,
        path: FilePath | None = None,
        *,
        source: Source | None = None,
        **options: Unpack[CompileOptions],
    ) -> None:
        self._handle, failure = Request(path, source, options).compile("drx_node_library")
        if failure:
            raise failure
        self.includes = tuple(map(text, items(lib.drx_node_library_include, self._handle)))


class WorkGraph:
    """The nodes of a file, of `source` or of some libraries, linked for a device.

    `nodes` has them by ID: "Name", or "Name[2]" for an array index other than 0.
    """

    def __init__(
        self,
        nodes: FilePath | NodeLibrary | Sequence[NodeLibrary] | None = None,
        *,
        source: Source | None = None,
        device: Device | None = None,
        **options: Unpack[CompileOptions],
    ) -> None:
        if isinstance(nodes, NodeLibrary) or (
            isinstance(nodes, Sequence) and not isinstance(nodes, str)
        ):
            if options or source is not None:
                raise InvalidArgumentError("libraries are compiled already, so give no options")
            libraries = [nodes] if isinstance(nodes, NodeLibrary) else list(nodes)
        else:
            libraries = [NodeLibrary(nodes, source=source, **options)]
        self.device = device or default_device()
        self.device._await_queue()
        handles = ffi.new("drx_node_library *[]", [library._handle for library in libraries])
        wanted = desc("drx_work_graph_desc", libraries=handles, library_count=len(handles))
        handle = create("drx_work_graph", lib.drx_work_graph_create, self.device._handle, wanted)
        self._handle = handle

        info = lib.drx_work_graph_get_info(handle)
        self.name = text(info.name)
        self.depth: int = info.depth
        self.nodes = {
            node.name + f"[{node.array_index}]" * bool(node.array_index): node
            for node in map(_read_node, items(lib.drx_work_graph_node, handle))
        }
        resources = list(map(read_resource, items(lib.drx_work_graph_resource, handle)))
        self.resources = {resource.name: resource for resource in resources}
        self._names = Names(resources, None)
        self._binder = Binder("drx_graph_run_desc", self._names, self.device)
        needs = ffi.new("D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS *")
        check(lib.drx_work_graph_memory_requirements(handle, needs))
        self.min_memory: int = needs.MinSizeInBytes
        self.max_memory: int = needs.MaxSizeInBytes

    def _node(self, name: str) -> Node | None:
        return self.nodes.get(name) or self.nodes.get(name.removesuffix("[0]"))

    def dtype(self, name: str) -> DType:
        """The dtype of a node's input record, of a buffer's element or of a constant."""
        node = self._node(name)
        if node is None:
            return self._names.dtype(name, 0)
        if node.dtype is None:
            raise InvalidArgumentError(f"node {name!r} takes empty records")
        return node.dtype

    def _input(self, name: str, records: Any, keeper: Keeper) -> dict[str, object]:
        node, fields = self._node(name), {"node": keeper.string(name)}
        if node is None:
            return fields  # the library lists the entries
        if node.dtype is None:
            if not isinstance(records, int | np.integer) or not 0 <= records < 1 << 32:
                raise DTypeError(f"{name} takes empty records, so give their number")
            return fields | {"count": records}
        if isinstance(records, int):
            raise DTypeError(f"{name} takes records of {node.dtype}, not their number")
        if not isinstance(records, (Array, *LITERALS)):
            newer = Staging().stand_in(name, as_numpy(records))
            records = records if newer is None else newer
        if isinstance(records, Array):
            check_elements(name, records.dtype, records.shape, node.dtype)
            fields |= {"buffer": records._handle, "offset": records._offset}
        else:
            records = host_elements(name, records, node.dtype)
            fields["records"] = keeper.keep(bytes_of(records))
        count, rest = divmod(records.nbytes, node.record_size)
        if rest:
            raise InvalidArgumentError(
                f"{name}: {records.nbytes} bytes are no whole records of {node.record_size}"
            )
        return fields | {"count": count}

    def dispatch(
        self,
        inputs: Mapping[str, Any],
        bindings: Mapping[str, Any] | None = None,
        /,
        *,
        memory: int = 0,
        timed: bool = False,
        **named: Any,
    ) -> GraphRun:
        """Runs the graph on records for its entries, with resources bound as for a Kernel.

        Records are an array, a dict or a list of dicts; for empty ones, their number. `memory` is
        the most backing memory to use, in bytes. `timed` times each node, which slows the graph.
        """
        if not isinstance(inputs, Mapping):
            raise TypeError('give records in a dict by entry, such as {"Root": records}')
        if not 0 <= memory < 1 << 64:
            raise InvalidArgumentError(f"memory is {memory}; give bytes from 0 to 2**64 - 1")
        keeper, staging = Keeper(), Staging()
        listed = [self._input(name, records, keeper) for name, records in inputs.items()]
        call = self._binder.bind(named if bindings is None else merge(bindings, named), staging)
        wanted = call.desc
        wanted.inputs = keeper.new("drx_graph_input[]", listed)
        wanted.input_count, wanted.input_stride = len(listed), ffi.sizeof("drx_graph_input")
        wanted.memory, wanted.flags = memory, lib.DRX_GRAPH_TIMED * timed
        with recording(self.device) as commands:
            issue(self.device, lib.drx_list_run_graph, self._handle, wanted, staging.write_backs)
            commands._has_graph = True
        self._binder.spare[call.names] = call
        return GraphRun(self, commands)

    def __repr__(self) -> str:
        return f"<directrix.WorkGraph {self.name!r} on {self.device.info.name!r}>"


class GraphRun:
    """What dispatch() gives. It keeps the dispatch's resources alive."""

    def __init__(self, graph: WorkGraph, commands: CommandList) -> None:
        self._graph, self._commands = graph, commands

    def wait(self, timeout: float | None = None) -> None:
        """Waits, and raises the error of a node that broke one of D3D's rules."""
        self._commands.wait(timeout)

    def stats(self) -> dict[str, NodeStats]:
        """Waits, then gives each node's figures. In a list, they cover all of the graph's runs."""
        self.wait()
        out, stats = ffi.new("drx_node_stats_info **"), {}
        for name, node in self._graph.nodes.items():
            check(
                lib.drx_list_node_stats(self._commands._list, self._graph._handle, node.index, out)
            )
            stats[name] = read_info(NodeStats, out[0])
        return stats
