"""Writes and reads PNG by its specification, apart from libpng."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by channels
# Each pass's first column and row, then its steps.
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def pack(row: Any, bits: int) -> bytes:
    if bits >= 8:
        return bytes(row.tobytes())
    return np.packbits(np.unpackbits(row, axis=1)[:, -bits:]).tobytes()


def write_png(
    path: Path, pixels: Any, interlaced: bool = False, palette: Any = None, bits: int = 0
) -> None:
    """Takes (height, width, channels). With an RGBA palette, the one channel holds indices."""
    bits = bits or 8 * pixels.itemsize
    height, width, channels = pixels.shape
    stored = pixels.astype(pixels.dtype.newbyteorder(">"))
    passes = [stored[y::dy, x::dx] for x, y, dx, dy in ADAM7] if interlaced else [stored]
    rows = b"".join(b"\0" + pack(row, bits) for part in passes if part.size for row in part)
    colour = COLOUR_TYPES[channels] if palette is None else 3
    header = struct.pack(">IIBBBBB", width, height, bits, colour, 0, 0, interlaced)
    # A gamma of 1 would change the samples in a reader that applied it.
    parts = [chunk(b"IHDR", header), chunk(b"gAMA", struct.pack(">I", 100000))]
    if palette is not None:
        parts += [chunk(b"PLTE", palette[:, :3].tobytes()), chunk(b"tRNS", palette[:, 3].tobytes())]
    parts += [chunk(b"IDAT", zlib.compress(rows)), chunk(b"IEND", b"")]
    path.write_bytes(SIGNATURE + b"".join(parts))


def unfilter(row: bytes, above: bytearray, step: int) -> bytearray:
    out = bytearray(row[1:])
    for i, up in enumerate(above):
        left, corner = (out[i - step], above[i - step]) if i >= step else (0, 0)
        paeth = min((abs(left + up - corner - v), n, v) for n, v in enumerate((left, up, corner)))
        out[i] = (out[i] + (0, left, up, (left + up) // 2, paeth[2])[row[0]]) % 256
    return out


def read_png(path: Path) -> Any:
    data = path.read_bytes()
    assert data.startswith(SIGNATURE)
    width, height, depth, colour = struct.unpack(">IIBB", data[16:26])
    packed, at = b"", len(SIGNATURE)
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    channels = next(count for count, known in COLOUR_TYPES.items() if known == colour)
    step = channels * depth // 8
    filtered = zlib.decompress(packed)
    rows = [bytearray(width * step)]
    for start in range(0, len(filtered), width * step + 1):
        rows.append(unfilter(filtered[start : start + width * step + 1], rows[-1], step))
    return np.frombuffer(b"".join(rows[1:]), f">u{depth // 8}").reshape(height, width, channels)
