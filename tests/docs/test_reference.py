"""The API reference, against what the linker and the compiler say that the API is."""

import re
import subprocess
import sys

import pytest
from snippets import BUILD, ROOT, compiler


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "api.html"
    subprocess.run([sys.executable, ROOT / "scripts/reference.py", path], check=True)
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def sections(page):
    return dict(re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.DOTALL))


@pytest.fixture(scope="module")
def types(tmp_path_factory):
    """Each public struct, union and enum with its members, from the debug information."""
    unit = tmp_path_factory.mktemp("types") / "all.o"
    source = "".join(f'#include "{path}"\n' for path in ROOT.glob("include/directrix/*.h"))
    flags = ["-g", "-fno-eliminate-unused-debug-types", "-c", "-o", unit, "-x", "c", "-"]
    subprocess.run([*compiler("c"), *flags], input=source, text=True, check=True)
    listing = subprocess.check_output(["readelf", "--debug-dump=info", unit], text=True)
    found, owner = {}, ""
    for depth, tag, body in re.findall(
        r"<(\d)><\w+>: .*\(DW_TAG_(\w+)\)\n((?:    .*\n)*)", listing
    ):
        name = "".join(re.findall(r"DW_AT_name .*: (\w+)$", body, re.MULTILINE))
        if depth == "1":
            owner = name
        elif name and tag in ("member", "enumerator") and re.match("drx_|DML_|D3D12_", owner):
            found.setdefault(owner, []).append(name)
    return found


def test_each_exported_function_appears_with_a_comment_of_its_own(sections):
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", BUILD / "lib/libdirectrix.so"], text=True
    )
    functions = [line.split()[-1] for line in symbols.splitlines()]
    assert "drx_device_create" in functions
    assert [name for name in functions if f"{name}(" not in sections.get(name, "")] == []
    undocumented = [name for name in functions if not re.search("</pre>\n<p", sections[name])]
    assert undocumented == []


def test_each_struct_and_field_appears(sections, types):
    assert "min_wave_size" in types["drx_device_info"]
    for name, members in types.items():
        code = re.sub(r"<i>.*?</i>", "", sections[name].split("</pre>")[0], flags=re.DOTALL)
        assert set(members) <= set(re.findall(r"\w+", code)), name


def test_each_link_leads_to_one_place(page):
    anchors = re.findall(r' id="(.*?)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(anchors)


def test_code_stays_text(sections):
    assert "template &lt;typename Desc&gt;" in sections["desc"]
