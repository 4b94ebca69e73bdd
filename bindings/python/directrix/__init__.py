"""DirectX compute on any Vulkan device: HLSL kernels, work graphs and DirectML's operators."""

from . import ml
from ._array import Array, array, empty, zeros
from ._commands import CommandList, Fence, ListInfo, Timer, timed
from ._device import Device, DeviceInfo, adapters, default_device, set_default_device
from ._errors import *
from ._log import set_log_level
from ._native import ffi, lib
