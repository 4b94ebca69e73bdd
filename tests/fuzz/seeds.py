"""The inputs that each target starts from: the project's own files, and what it makes of them."""

import io
import os
import random
import re
import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
OWN = ROOT / "tests/fuzz/seeds"
SEAL_BYTES = 16
SPIRV_MAGIC = b"\x03\x02\x23\x07"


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
    return blocks + read("examples/jobs/*.json", "tests/fuzz/seeds/*.json")


def add_job_inputs(folder):
    """The files that those jobs name. A shader's is only looked for."""
    for name in ("input.npy", "in.npy"):
        (folder / name).write_bytes(npy(np.arange(8, dtype="f4").reshape(2, 4)))
    for shader in (*ROOT.glob("examples/jobs/*.hlsl"), *OWN.iterdir()):
        (folder / shader.name).touch()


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
def compiler_results(drx):
    """Each as its list of fields, of which the first is the code before our passes."""
    commands = [
        ["compile", "arithmetic.hlsl", "--hash"],
        ["compile", "resources.hlsl", "--hash"],
        ["compile", "resources.hlsl", "--hash", "--target", "dxil"],
        ["compile", "constants.comp", "--hash"],
        ["graph", "nodes.hlsl"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"DRX_CACHE_DIR": folder}
        for words in commands:
            done = subprocess.run(
                [drx, *words], cwd=OWN, env=variables, capture_output=True, check=False
            )
            assert done.returncode == 0, done.stderr
        entries = [path.read_bytes()[:-SEAL_BYTES] for path in Path(folder).glob("*/*.drx")]
    return sorted([without_addresses(field) for field in fields(entry)] for entry in entries)


def cache_entries(drx):
    return [
        b"".join(struct.pack("<Q", len(field)) + field for field in result)
        for result in compiler_results(drx)
    ]


def modules(drx):
    return [code for code, *_ in compiler_results(drx) if code.startswith(SPIRV_MAGIC)]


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
    "nodes": lambda _: read("tests/fuzz/seeds/nodes.hlsl", "examples/shaders/penrose.hlsl"),
    "npy": arrays,
    "operator": choices,
    "spirv": modules,
    "tuning": lambda _: [table[:4096].rpartition(b"\n")[0] for table in read("src/**/*.tuning")],
}
