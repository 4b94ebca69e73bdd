"""DirectX compute on any Vulkan device: HLSL kernels, work graphs and DirectML's operators."""

from . import ml
from ._array import Array, array, empty, zeros
from ._commands import CommandList, Fence, ListInfo, Timer, timed
from ._device import Device, DeviceInfo, adapters, default_device, set_default_device
from ._errors import (
    CompileError,
    DeviceLostError,
    DTypeError,
    Error,
    FileError,
    InternalError,
    InvalidArgumentError,
    MissingFileError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
    WaitTimeoutError,
)
from ._kernel import Kernel
from ._log import set_log_level
from ._native import ffi, lib
from ._reflection import Constant, Diagnostic, Entry, Member, Parameter, Resource
from ._shader import CompileOptions, Shader, clear_cache, configure_cache
from ._slots import View
from ._texture import Sampler, Texture
from ._work_graph import GraphRun, Node, NodeLibrary, NodeOutput, NodeStats, WorkGraph

__version__: str = ffi.string(lib.drx_version()).decode()
__all__ = [
    "Array",
    "CommandList",
    "CompileError",
    "CompileOptions",
    "Constant",
    "DTypeError",
    "Device",
    "DeviceInfo",
    "DeviceLostError",
    "Diagnostic",
    "Entry",
    "Error",
    "Fence",
    "FileError",
    "GraphRun",
    "InternalError",
    "InvalidArgumentError",
    "Kernel",
    "ListInfo",
    "Member",
    "MissingFileError",
    "Node",
    "NodeLibrary",
    "NodeOutput",
    "NodeStats",
    "NotFoundError",
    "OutOfMemoryError",
    "Parameter",
    "Resource",
    "Sampler",
    "Shader",
    "Texture",
    "Timer",
    "UnsupportedError",
    "View",
    "WaitTimeoutError",
    "WorkGraph",
    "adapters",
    "array",
    "clear_cache",
    "configure_cache",
    "default_device",
    "empty",
    "ffi",
    "lib",
    "ml",
    "set_default_device",
    "set_log_level",
    "timed",
    "zeros",
]
