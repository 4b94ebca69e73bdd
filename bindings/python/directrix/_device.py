"""Devices, and waits that Ctrl-C can interrupt."""

import atexit
import concurrent.futures
import math
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._errors import NotFoundError, UnsupportedError
from ._native import CData, Keeper, check, create, desc, ffi, items, lib, read_info, string, text

# Python runs signal handlers only between calls, so a wait is made of slices this long.
SLICE_SECONDS = 0.05
# An upload this large may wait for staging memory behind earlier work, where no signal reaches.
_WAITING_UPLOAD_BYTES = 1 << 20
_NO_DEVICE = (
    "no Vulkan device was found. Install your GPU's Vulkan driver, or to run on the CPU: "
    'pip install "directrix[cpu]"'
)
_FORKED = (
    "a device does not survive a fork, and this process was forked after one was opened; "
    'use multiprocessing.get_context("spawn")'
)


@dataclass(frozen=True)
class DeviceInfo:
    """See drx_device_info. `kind` is "discrete", "integrated", "virtual" or "software"."""

    name: str
    driver: str
    unusable: str
    index: int
    kind: str
    vendor_id: int
    device_id: int
    features: frozenset[str]
    memory_bytes: int
    max_buffer_bytes: int
    max_binding_bytes: int
    min_wave_size: int
    max_wave_size: int
    max_group_threads: int
    max_groupshared_bytes: int
    max_groups: tuple[int, int, int]
    compute_units: int


def _read_device(info: CData) -> DeviceInfo:
    bits = (1 << bit for bit in range(64) if info.features >> bit & 1)
    return read_info(
        DeviceInfo, info, features=frozenset(text(lib.drx_feature_name(bit)) for bit in bits)
    )


def adapters() -> list[DeviceInfo]:
    """The Vulkan devices, best first."""
    found = create("drx_adapters", lib.drx_adapters_create)
    return [_read_device(info) for info in items(lib.drx_adapters_info, found)]


def wait_in_slices(wait: Callable[[CData, int], int], handle: CData, timeout: float | None) -> None:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        left = max(deadline - time.monotonic(), 0)
        status = wait(handle, int(min(left, SLICE_SECONDS) * 1e9))
        if status != lib.DRX_TIMEOUT or left <= SLICE_SECONDS:
            return check(status)


class Device:
    """An open Vulkan device. Threads may share it.

    `adapter` is an index or part of a name; the default is $DRX_DEVICE, else the best device.
    On NVIDIA's GPUs, comparing depth needs `depth_textures`, which slows the matrix operators.
    """

    def __init__(
        self,
        adapter: str | int | None = None,
        *,
        validate: bool = False,
        depth_textures: bool = False,
        print_bytes: int = 0,
    ) -> None:
        if _inherited:
            raise UnsupportedError(_FORKED)
        name = string(None if adapter is None else str(adapter))
        flags = lib.DRX_DEVICE_VALIDATE * validate | lib.DRX_DEVICE_DEPTH_TEXTURES * depth_textures
        wanted = desc("drx_device_desc", adapter=name, flags=flags, print_bytes=print_bytes)
        try:
            self._handle = create("drx_device", lib.drx_device_create, wanted)
        except NotFoundError as error:
            if adapters():
                raise
            raise NotFoundError(f"{_NO_DEVICE}\n{error}") from None
        self.info = _read_device(lib.drx_device_get_info(self._handle))
        self._spare_lists: list[CData] = []
        self._operators: dict[object, Any] = {}  # compiled by directrix.ml
        # A work graph's submission that Ctrl-C left behind. It holds the queue until it stops.
        self._abandoned: concurrent.futures.Future[Any] | None = None
        _devices.add(self)

    def wait(self, timeout: float | None = None) -> None:
        """Waits for all work submitted so far, for at most `timeout` seconds."""
        if timeout is None or _inherited:
            self._await_queue()
        wait_in_slices(lib.drx_device_wait, self._handle, timeout)

    def tune(self, *kinds: str, software: bool = False) -> None:
        """Does what `drx tune` does, for `kinds` or else all. Ctrl-C cancels it."""
        self.wait()
        keeper = Keeper()
        raised: list[BaseException] = []
        # Python runs its signal handlers in the callback, which answers false if one raises.
        progress = ffi.callback(
            "drx_tune_progress_fn *", lambda *_: True, onerror=lambda *info: raised.append(info[1])
        )
        flags = lib.DRX_TUNE_ALLOW_SOFTWARE * software
        wanted = desc("drx_tune_desc", flags=flags, kinds=keeper.strings(kinds), progress=progress)
        status = lib.drx_device_tune(self._handle, wanted)
        if raised:
            raise raised[0]
        check(status)
        self._operators.clear()

    def _await_queue(self) -> None:
        if abandoned := self._abandoned:
            if _inherited:
                raise UnsupportedError(_FORKED)
            while not abandoned.done():
                concurrent.futures.wait([abandoned], SLICE_SECONDS)
            self._abandoned = None

    def _await_upload(self, size: int) -> None:
        if size >= _WAITING_UPLOAD_BYTES:
            self.wait()

    def __repr__(self) -> str:
        return f"<directrix.Device {self.info.name!r}>"


_devices: "weakref.WeakSet[Device]" = weakref.WeakSet()
_inherited: list[Device] = []  # in a forked process, the parent's devices
_default: Device | None = None
_opening = threading.Lock()


def default_device() -> Device:
    """The device of every call that names none. It is opened on first use."""
    global _default  # noqa: PLW0603
    with _opening:
        if _default is None:
            _default = Device()
        return _default


def set_default_device(device: Device | None) -> None:
    """Changes the default device. With None, the next use opens the best one."""
    global _default  # noqa: PLW0603
    _default = device


def _disown() -> None:
    """The driver's threads stay in the parent, so a forked process would wait for them for ever."""
    _inherited.extend(_devices)
    _devices.clear()
    for device in _inherited:
        ffi.gc(device._handle, None)
        device._abandoned = concurrent.futures.Future()  # sends each use to _await_queue()


os.register_at_fork(after_in_child=_disown)


@atexit.register
def _finish() -> None:
    """Closing a device waits where no signal reaches, so the process's end waits here instead."""
    devices = list(_devices)
    for device in devices:
        ffi.gc(device._handle, None)
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        for device in devices:
            device.wait()
