"""dml_types.h against the layouts and enumerators measured from Microsoft's DirectML.h."""

import csv
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HEADER = ROOT / "include/directrix/dml_types.h"


def measured(name):
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip(f"../shared/data/{name} is absent")
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def declared(keyword):
    """The header's structs or enums, each with its members' names."""
    text = re.sub(r"/\*.*?\*/", "", HEADER.read_text(encoding="utf-8"), flags=re.S)
    types = re.findall(rf"typedef {keyword} (\w+) {{(.*?)}} \1;", text, flags=re.S)
    assert len(types) == len(re.findall(rf"\b{keyword} \w+ {{", text)) > 0
    return {name: re.findall(r"(\w+)(?:;| =|\[)", body) for name, body in types}


def layout_claims():
    rows = measured("directx-layouts.tsv")
    records = declared("struct") | declared("union")
    assert set(records) == {row["record"] for row in rows if row["record"].startswith("DML_")}
    for record, fields in records.items():
        whole, *parts = [row for row in rows if row["record"] == record]
        assert fields == [row["field"] for row in parts]
        yield f"sizeof({record}) == {whole['x64_size']}"
        for row in parts:
            yield f"offsetof({record}, {row['field']}) == {row['x64_offset']}"
            yield f"sizeof((({record} *)0)->{row['field']}) == {row['x64_size']}"


def enum_claims():
    rows = measured("directml-enums.tsv")
    assert set(declared("enum")) == {row["enum"] for row in rows}
    for enum, names in declared("enum").items():
        values = {row["name"]: row["value"] for row in rows if row["enum"] == enum}
        assert names == list(values)
        yield f"sizeof(enum {enum}) == 4"
        yield from (f"{name} == {value}" for name, value in values.items())


@pytest.mark.parametrize(
    ("variable", "compiler", "language", "standard"),
    [("CC", "cc", "c", "c11"), ("CXX", "c++", "c++", "c++17")],
)
def test_every_size_offset_and_enumerator_is_microsofts(variable, compiler, language, standard):
    lines = [f"#include <{name}.h>" for name in ("assert", "stddef", "directrix/dml_types")]
    lines += [f'static_assert({claim}, "");' for claim in (*layout_claims(), *enum_claims())]
    lines += [
        "#ifdef __cplusplus",
        "DML_TENSOR_FLAGS flags = DML_TENSOR_FLAG_NONE | DML_TENSOR_FLAG_OWNED_BY_DML;",
        "#endif",
    ]
    command = [*os.environ.get(variable, compiler).split(), "-fsyntax-only", f"-std={standard}"]
    command += ["-Wall", "-Wpedantic", "-Werror", f"-I{ROOT / 'include'}", "-x", language, "-"]
    result = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True)
    assert result.returncode == 0, result.stderr
