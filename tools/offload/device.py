"""A device, and the names by which tests' conditions know it."""

import ctypes
import platform
from contextlib import ExitStack

from .library import TEXT, U64, DeviceDesc, DeviceInfo, Library, desc

# The public API does not list these. A kernel that needs one that is missing is refused by name.
ASSUMED = {
    "DerivativesInCompute",
    "Int64GroupSharedAtomics",
    "Int64TypedResourceAtomics",
    "VK_KHR_shader_maximal_reconvergence",
    *(f"SM_6_{minor}" for minor in range(10)),
}
FEATURES = {
    "float16": "Half",
    "float64": "Double",
    "int16": "Int16",
    "int64": "Int64",
    "int64_atomics": "VulkanInt64BufferAtomics",
}
DEPTH_TEXTURES = 1 << 1
VENDORS = {0x1002: "AMD", 0x10DE: "NV", 0x5143: "QC", 0x8086: "Intel"}


class Device:
    def __init__(self, library_path: str, adapter: str | None) -> None:
        self.library = library = Library(library_path)
        self.owner = ExitStack()
        wanted = desc(
            DeviceDesc, flags=DEPTH_TEXTURES, adapter=adapter.encode() if adapter else None
        )
        self.handle = library.create(self.owner, "device_create", wanted)
        info = library.get("device_get_info", ctypes.POINTER(DeviceInfo), self.handle).contents
        self.name = f"{info.name.decode()}, {info.driver.decode()}"

        bits = (1 << i for i in range(64) if info.features >> i & 1)
        names = (library.get("feature_name", TEXT, U64(bit)).decode() for bit in bits)
        sizes = (1 << i for i in range(8) if info.min_wave_size <= 1 << i <= info.max_wave_size)
        self.features = {"Vulkan", "DXC", platform.system(), *ASSUMED}
        self.features.update(FEATURES[name] for name in names if name in FEATURES)
        self.features.update(f"WaveSize_{size}" for size in sizes)
        if info.vendor_id in VENDORS:
            self.features.add(VENDORS[info.vendor_id])
        if "llvmpipe" in self.name:
            self.features.add("Lavapipe")
