"""Writes cffi's declarations of the public headers as a Python module, which needs no compiler."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import cffi

HEADERS = ("directrix.h", "dml_types.h", "d3d12_types.h")
# cffi knows the standard types itself, and cannot read the C library's own headers.
STANDARD = ("stdbool.h", "stddef.h", "stdint.h")
LIMITS = {"UINT32_MAX": "0xffffffff", "UINT64_MAX": "0xffffffffffffffff"}


def declarations(compiler: str, include: Path) -> str:
    source = "".join(f"#include <directrix/{name}>\n" for name in HEADERS)
    with tempfile.TemporaryDirectory() as empty:
        for name in STANDARD:
            Path(empty, name).touch()
        options = ["-E", "-P", "-dD", "-undef", "-nostdinc", f"-I{empty}", f"-I{include}"]
        text = subprocess.check_output([compiler, *options, "-xc", "-"], input=source, text=True)
    text = re.sub(r"\bUINT\d+_MAX\b", lambda limit: LIMITS[limit[0]], text)
    # Of the macros, cffi takes only plain numbers.
    return re.sub(r"(?m)^#(?!define DRX_\w+ \d\w*$).*$", "", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("include", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    builder = cffi.FFI()
    builder.cdef(declarations(options.compiler, options.include))
    builder.set_source("directrix._ffi", None)
    options.output.unlink(missing_ok=True)  # cffi would leave an unchanged file looking stale
    builder.emit_python_code(str(options.output))


if __name__ == "__main__":
    main()
