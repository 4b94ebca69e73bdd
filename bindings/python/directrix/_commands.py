"""Command lists. A call goes to the list that its thread has open, or else runs at once."""

from __future__ import annotations

import concurrent.futures
import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar, Token
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ._device import SLICE_SECONDS, Device, default_device, wait_in_slices
from ._errors import DTypeError, InvalidArgumentError
from ._host import HostArray, as_numpy
from ._native import NULL, CData, check, create, fail, lib, read_info, result, string

if TYPE_CHECKING:
    from ._array import Array

Held = TypeVar("Held")

open_list: ContextVar[CommandList | None] = ContextVar("open_list", default=None)
_submitter = concurrent.futures.ThreadPoolExecutor(thread_name_prefix="directrix")


@dataclass(frozen=True, eq=False)
class WriteBack:
    """Copies an Array or Texture into the host array that it stands in for."""

    host: HostArray
    source: Any

    def __call__(self) -> None:
        values = self.source.numpy()
        if values.size != self.host.size:
            values = values[..., :3]  # RGB is held as RGBA
        np.copyto(self.host, values.reshape(self.host.shape))


class Staging:
    """The device's copies of one call's host values."""

    _held: tuple[object, ...] = ()
    write_backs: tuple[WriteBack, ...] = ()

    def hold(self, value: Held) -> Held:
        self._held += (value,)
        return value

    def stand_in(self, name: str, host: HostArray) -> Any:
        """What holds the newer values of a host array that is yet to be written, or None."""
        commands = open_list.get()
        for pending in (*(commands._write_backs if commands else ()), *self.write_backs):
            if pending.host.__array_interface__ == host.__array_interface__:
                return pending.source
            if np.shares_memory(pending.host, host):
                raise InvalidArgumentError(
                    f"{name} overlaps a host array that the device has yet to write; "
                    "use a device array"
                )
        return None

    def write_back(self, name: str, value: object, source: object) -> None:
        host = as_numpy(value)
        if host is not value and host.size and not np.may_share_memory(host, as_numpy(value)):
            raise DTypeError(f"{name} is written, so it takes an array, not {type(value).__name__}")
        if not host.flags.writeable:
            raise InvalidArgumentError(f"{name} is written, but the host array is read-only")
        self.write_backs += (WriteBack(host, source),)


def current_values(value: Any) -> HostArray:
    """as_numpy() for a copy that is made at once, and so cannot wait for the open list."""
    host = as_numpy(value)
    commands = open_list.get()
    if commands and any(np.shares_memory(later.host, host) for later in commands._write_backs):
        raise InvalidArgumentError(
            "the open list has yet to write this host array; copy it after the list's block"
        )
    return host


@dataclass(frozen=True)
class ListInfo:
    """Counts of what a list has recorded."""

    dispatches: int
    transfers: int
    barriers: int


class Fence:
    """The end of one submission."""

    def __init__(self, handle: CData) -> None:
        self._handle = handle

    def wait(self, timeout: float | None = None) -> None:
        """Waits for at most `timeout` seconds; 0 polls."""
        wait_in_slices(lib.drx_fence_wait, self._handle, timeout)


class CommandList:
    """Records the kernels, operators and work graphs that are called inside its `with` block.

    The block's end submits them together, and submit() does so again. It belongs to one thread at
    a time.
    """

    def __init__(self, device: Device | None = None) -> None:
        self.device = device or default_device()
        self._handle = create("drx_list", lib.drx_list_create, self.device._handle)
        self._write_backs: list[WriteBack] = []
        self._has_graph = False
        self._fence: Fence | None = None
        self._token: Token[CommandList | None] | None = None

    def __enter__(self) -> CommandList:
        if open_list.get():
            raise InvalidArgumentError("another command list is open; lists do not nest")
        self._token = open_list.set(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        assert self._token
        open_list.reset(self._token)
        if kind is None:
            self.submit()

    def submit(self) -> Fence:
        """Queues all that the list holds. It waits only if results go to host arrays."""
        if self._write_backs:
            prepare_transfer(self.device, wait=False)
        self.device._await_queue()
        if self._has_graph and threading.current_thread() is threading.main_thread():
            fence = self._submit_aside()
        else:
            fence = self._submit()
        for write_back in self._write_backs:
            write_back()
        return fence

    def _submit(self) -> Fence:
        self._fence = Fence(create("drx_fence", lib.drx_list_submit, self._handle))
        return self._fence

    def _submit_aside(self) -> Fence:
        """A graph's submission may block, so another thread makes it while this takes signals."""
        future = _submitter.submit(self._submit)
        try:
            while not future.done():
                concurrent.futures.wait([future], SLICE_SECONDS)
        except BaseException:
            self.device._abandoned = future
            lib.drx_list_cancel(self._handle)
            raise
        return future.result()

    @property
    def _list(self) -> CData:
        """The handle, once no interrupted submission is using it."""
        self.device._await_queue()
        return self._handle

    def reset(self) -> None:
        """Empties the list. Work already submitted goes on."""
        check(lib.drx_list_reset(self._list))
        self._write_backs, self._has_graph, self._fence = [], False, None

    def wait(self, timeout: float | None = None) -> None:
        """Waits for the latest submission."""
        self.device._await_queue()
        if not self._fence:
            raise InvalidArgumentError("the command list has not been submitted")
        self._fence.wait(timeout)

    @property
    def info(self) -> ListInfo:
        return read_info(ListInfo, lib.drx_list_get_info(self._list))

    def copy(self, to: Array, source: Array) -> None:
        """Records a copy between device arrays of one dtype and size."""
        if to.dtype != source.dtype:
            raise DTypeError(f"cannot copy {source.dtype} to {to.dtype}")
        if to.size != source.size:
            raise InvalidArgumentError(f"cannot copy {source.size} elements to {to.size}")
        ranges = (to._handle, to._offset, source._handle, source._offset)
        check(lib.drx_list_copy(self._list, *ranges, to.nbytes))

    def fill(self, array: Array, word: int = 0) -> None:
        """Records a fill of the array's bytes with a 32-bit word."""
        check(lib.drx_list_fill(self._list, array._handle, array._offset, array._bound, word))

    def use(self, array: Array, *, write: bool = False) -> None:
        """Declares that the next dispatch reaches the array through its address."""
        access = lib.DRX_ACCESS_READ | lib.DRX_ACCESS_WRITE * write
        check(lib.drx_list_use(self._list, array._handle, access))

    def timestamp(self) -> int:
        """Records a reading of the GPU's clock, and returns its index for elapsed()."""
        return int(result("uint32_t", lib.drx_list_timestamp, self._list))

    def elapsed(self, start: int, end: int) -> float:
        """Waits, then gives the seconds between two timestamps."""
        self.wait()
        return float(result("double", lib.drx_list_elapsed, self._list, start, end))

    @contextlib.contextmanager
    def label(self, name: str, *, timed: bool = True) -> Iterator[None]:
        """Names a span of commands, for seconds() and for tools such as RenderDoc."""
        check(lib.drx_list_begin_label(self._list, string(name), lib.DRX_LABEL_TIMED * timed))
        try:
            yield
        finally:
            check(lib.drx_list_end_label(self._list))

    def seconds(self, label: str) -> float:
        """Waits, then gives the GPU time of the spans with that label."""
        self.wait()
        return float(result("double", lib.drx_list_label_elapsed, self._list, string(label)))


class Timer:
    """What timed() gives."""

    def __init__(self, commands: CommandList) -> None:
        self._commands = commands
        self._start = self._end = commands.timestamp()

    @property
    def seconds(self) -> float:
        """Waits, then gives the GPU time of the block."""
        return self._commands.elapsed(self._start, self._end)


@contextlib.contextmanager
def timed(device: Device | None = None) -> Iterator[Timer]:
    """Times the calls in a block on the GPU's clock. They are recorded as in a CommandList."""
    with recording(device) as commands:
        timer = Timer(commands)
        yield timer
        timer._end = commands.timestamp()


@contextlib.contextmanager
def recording(device: Device | None) -> Iterator[CommandList]:
    """The open list, or a new one that the block's end submits."""
    if commands := open_list.get():
        yield commands
    else:
        with CommandList(device) as commands:
            yield commands


def prepare_transfer(device: Device, *, wait: bool) -> None:
    """Comes before the host reads or writes device memory."""
    commands = open_list.get()
    if commands and commands.device is device:
        raise InvalidArgumentError(
            "the commands of the open list have not run yet; read and write after its block"
        )
    if wait:
        device.wait()
    else:
        device._await_queue()


def issue(
    device: Device,
    record: Callable[[CData, CData, CData], int],
    subject: CData,
    call: CData,
    write_backs: Sequence[WriteBack],
) -> None:
    """Records one command, `record(list, subject, call)`, and runs it unless a list is open."""
    if device._abandoned:
        device._await_queue()
    if commands := open_list.get():
        if status := record(commands._handle, subject, call):
            fail(status)
        for write_back in write_backs:
            if all(write_back.source is not other.source for other in commands._write_backs):
                commands._write_backs.append(write_back)
        return
    try:
        handle = device._spare_lists.pop()
    except IndexError:
        handle = create("drx_list", lib.drx_list_create, device._handle)
    # A list that fails or is interrupted here is dropped, with whatever it holds.
    if status := (
        record(handle, subject, call)
        or lib.drx_list_submit(handle, NULL)
        or lib.drx_list_reset(handle)
    ):
        fail(status)
    device._spare_lists.append(handle)
    for write_back in write_backs:
        write_back()
