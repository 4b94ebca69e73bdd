"""The inputs that each target starts from: the project's own files, and what it makes of them."""

import io
import os
import random
import re
import shutil
import struct
import subprocess
import tempfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
OWN = ROOT / "tests/fuzz/seeds"
SEAL_BYTES = 16
REFLECTION_FIELD = 6
SPIRV_MAGIC = b"\x03\x02\x23\x07"
RARE = ["compile", "rare.hlsl", "--hash", "-enable-16bit-types", "-denorm", "ftz"]


def read(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def npy(array, version=(1, 0)):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def arrays(_drx):
    grid = np.arange(6).reshape(2, 3)
    return [
        *(npy(grid.astype(kind)) for kind in ("?", "u1", ">i2", "<f2", ">f8", "c8", "i1,f4")),
        npy(np.asfortranarray(grid), (2, 0)),
        npy(np.array(1.5), (3, 0)),
    ]


def jobs(_drx):
    pages = b"".join(read("docs/*.md"))
    blocks = re.findall(rb'```jsonc?\n(\{\s*"resources".*?)```', pages, re.DOTALL)
    lines = (OWN / "lines.txt").read_bytes().replace(b"\\\n", b"").splitlines()
    words = [b"\n".join(line.split()) for line in lines]
    return blocks + words + read("examples/jobs/*.json", "tests/fuzz/seeds/*.json")


def png():
    """4 by 2 pixels of RGBA."""
    rows = zlib.compress(b"\0" + bytes(range(16)) + b"\0" + bytes(range(240, 256)))
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", 4, 2, 8, 6, 0, 0, 0), b"IDAT" + rows, b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def add_files(folder):
    """Those that the jobs name, and the shaders that the targets compile once."""
    (folder / "photo.png").write_bytes(png())
    (folder / "raw.bin").write_bytes(bytes(range(96)))
    for name in ("input.npy", "in.npy"):
        (folder / name).write_bytes(npy(np.arange(8, dtype="f4").reshape(2, 4)))
    for shader in (*ROOT.glob("examples/*/*.hlsl"), *OWN.glob("*.hlsl"), *OWN.glob("*.comp")):
        shutil.copy(shader, folder)


def join(*parts):
    return b"".join(struct.pack("<Q", len(part)) + part for part in parts)


def fields(entry):
    while entry:
        (size,) = struct.unpack_from("<Q", entry)
        yield entry[8 : 8 + size]
        entry = entry[8 + size :]


def without_addresses(field):
    """Syntax trees and stored reflections hold pointers, which differ from run to run."""
    if field.startswith((SPIRV_MAGIC, b"DXBC")):
        return field
    if b"\0" not in field:
        return re.sub(rb"0x[0-9a-f]{6,}", b"0x1", field)
    return re.sub(rb"(?s).{4}[^\0][\x55-\x7f]\0\0", lambda _: b"\1" + bytes(7), field)


@cache
def results_of(drx, *words):
    """The command's cache entries, as lists of fields. The first is the code before our passes."""
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"DRX_CACHE_DIR": folder}
        done = subprocess.run(
            [drx, *words], cwd=OWN, env=variables, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stderr
        entries = [path.read_bytes()[:-SEAL_BYTES] for path in Path(folder).glob("*/*.drx")]
    return sorted([without_addresses(field) for field in fields(entry)] for entry in entries)


def compiler_results(drx):
    commands = [
        ["compile", "arithmetic.hlsl", "--hash"],
        ["compile", "resources.hlsl", "--hash"],
        ["compile", "resources.hlsl", "--hash", "--target", "dxil"],
        ["compile", "constants.comp", "--hash"],
        ["compile", "stages.hlsl", "--hash", "-T", "vs_6_6", "-E", "place"],
        ["graph", "nodes.hlsl"],
        RARE,
    ]
    return [result for words in commands for result in results_of(drx, *words)]


def cache_entries(drx):
    """The last is a module with the reflection of its DXIL, whose layouts it must then take."""
    ((code, *_),) = results_of(drx, *RARE)
    ((_, *rest),) = results_of(drx, *RARE, "--target", "dxil")
    mixed = [code, *(field * (at == REFLECTION_FIELD) for at, field in enumerate(rest, 1))]
    return [join(*result) for result in (*compiler_results(drx), mixed)]


def modules(drx):
    """The last has been through our passes, and has their notes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "finished.spv"
        results_of(drx, "compile", "values.hlsl", "-o", path)
        finished = path.read_bytes()
    codes = [code for code, *_ in compiler_results(drx) if code.startswith(SPIRV_MAGIC)]
    return [*codes, finished]


def node_tables(container):
    """A DXIL container with only its RDAT part."""
    (count,) = struct.unpack_from("<I", container, 28)
    offsets = struct.unpack_from(f"<{count}I", container, 32)
    (start,) = (at for at in offsets if container.startswith(b"RDAT", at))
    (size,) = struct.unpack_from("<I", container, start + 4)
    return container[:28] + struct.pack("<II", 1, 36) + container[start : start + 8 + size]


def node_outputs(drx, name, version):
    """What DXC gives for a library, in the order of its compiles."""
    words = ("graph", name, "-HV", version, "-enable-16bit-types")
    codes = sorted((code for code, *_ in results_of(drx, *words)), key=len)
    starts = (b"#line", b"DXBC", b"TranslationUnitDecl", SPIRV_MAGIC)
    # The shortest module is the one that only has the records' layouts.
    source, container, tree, layouts = (
        next(code for code in codes if code.startswith(start)) for start in starts
    )
    return source, node_tables(container), tree, layouts


def libraries(drx):
    """For nodes.c: the choices, and then DXC's outputs or only a source."""
    overrides = bytes([0, 0, 0, 1, 2, *bytes(40)])
    return [
        join(overrides, *node_outputs(drx, "nodes.hlsl", "2021")),
        join(b"\0", *node_outputs(drx, "templates.hlsl", "2021")),
        join(b"\1", *node_outputs(drx, "subobjects.hlsl", "2018")),
        join(b"\0", (OWN / "templates.hlsl").read_bytes()),
        join(b"\1", (OWN / "subobjects.hlsl").read_bytes()),
    ]


def listing(drx, *words):
    """DXIL's disassembly, without the comments and instructions that no reader looks at."""
    (result,) = results_of(drx, "compile", *words, "--target", "dxil", "--disassemble")
    return re.sub(rb"(?m)^(;.*|  [^@\n]*|  .*@dx\.op.*|declare .*|)\n", b"", result[4])


def texts(drx):
    """For text.c: a reader's name, and its text."""
    ((tree, *_),) = results_of(drx, "compile", "tree.hlsl", "-ast-dump", "-o", os.devnull)
    unity = (OWN / "unity.compute").read_bytes()
    tables = [table[:2048].rpartition(b"\n")[0] + b"\nend\n" for table in read("src/**/*.tuning")]
    return [
        join(b"glsl", (OWN / "directives.glsl").read_bytes(), b"#ifdef FAST\nint fast;\n#endif\n"),
        join(b"listing", listing(drx, "resources.hlsl")),
        join(b"listing", listing(drx, "stages.hlsl", "-T", "lib_6_8")),
        join(b"messages", (OWN / "messages.txt").read_bytes(), tree),
        join(b"messages", b"warning: SPIR-V legalization: Removing DPdx instruction\n", b""),
        join(b"samplers", (OWN / "samplers.txt").read_bytes()),
        join(b"source", unity, b"Blur"),
        join(b"source", unity.decode().encode("utf-16"), b""),
        join(b"tree", tree, (OWN / "tree.hlsl").read_bytes()),
        *(join(b"tuning", table) for table in tables),
    ]


def choices(_drx):
    """For descs.c: mostly zeros, which make natural choices, and each operator in turn."""
    generator = random.Random(1)
    return [
        bytes([index % 4, 0, 240 * (index % 7 == 0), 0, 0, 1, 2, 3, 7, index])
        + bytes(generator.randrange(256) * (generator.random() < 0.2) for _ in range(120))
        for index in range(256)
    ]


SEEDS = {
    "cache": cache_entries,
    "graph": choices,
    "job": jobs,
    "nodes": libraries,
    "npy": arrays,
    "operator": choices,
    "spirv": modules,
    "text": texts,
}
