"""The command line: finding headers and records, the formats, and mistakes."""

import json
import re
import shutil
import subprocess

import pytest
from command import DRX, layout, model, names, needs_libclang

pytestmark = needs_libclang

LANGUAGES = "c, csharp, vb, python, rust, go, delphi, zig, nim, d, hsp, ironhsp"
POINTS = "struct Point { char tag; /* Which one. */\n void *next; };\nstruct Pair { int a, b; };\n"


@pytest.fixture
def header(tmp_path):
    (tmp_path / "points.h").write_text(POINTS)
    return tmp_path / "points.h"


def sizes(*arguments, **options):
    (record,) = model(*arguments, **options)["records"]
    return [target["size"] for target in record["targets"].values()]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("D3D12_SET_WORK_GRAPH_DESC", [80, 80]),
        ("DML_BINDING_PROPERTIES", [24, 24]),
        ("DML_CUMULATIVE_SUMMATION_OPERATOR_DESC", [32, 20]),
    ],
)
def test_a_page_is_whole(name, expected):
    (record,) = json.loads(layout(name, "--json").stdout)["records"]
    assert [target["size"] for target in record["targets"].values()] == expected
    assert record["link"].startswith("https://")
    assert all(item["description"] for item in [record, *record["fields"]])
    assert ", ".join(record["definitions"]) == LANGUAGES
    page = layout(name).stdout
    assert all(text in page for text in record["definitions"].values())


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["JOBOBJECT_EXTENDED_LIMIT_INFORMATION"], [144, 112]),
        (["d3d11.h", "D3D11_BUFFER_DESC"], [24, 24]),
        (["D3D11_BUFFER_DESC"], [24, 24]),
        (["TlHelp32.h", "PROCESSENTRY32W"], [568, 556]),
        (["winsock2.h", "WSADATA"], [408, 400]),
        (["dml_types.h", "DML_TENSOR_DESC"], [16, 8]),
        (["tagRECT"], [16, 16]),
    ],
)
def test_headers_are_found_by_name(tmp_path, arguments, expected):
    assert sizes(*arguments, cwd=tmp_path) == expected


def test_each_name_comes_from_the_first_header_that_has_it():
    records = model("RECT", "D3D12_GPU_VIRTUAL_ADDRESS_RANGE")["records"]
    assert [record["header"] for record in records] == ["windef.h", "d3d12_types.h"]


def test_a_name_that_means_another_record_on_each_target():
    result = layout("IMAGE_NT_HEADERS", "--lang", "none")
    assert re.findall(r"^struct (\w+)", result.stdout, re.MULTILINE) == [
        "IMAGE_NT_HEADERS64",
        "IMAGE_NT_HEADERS32",
    ]
    assert "means IMAGE_NT_HEADERS32 on x86 only" in result.stderr


def test_selection(header):
    outer = header.with_name("outer.h")
    outer.write_text('#include "points.h"\n#include <stddef.h>\nstruct Outer { struct Pair p; };')
    umbrella = header.with_name("all.h")
    umbrella.write_text('#include "outer.h"')
    assert names(outer) == ["Outer"]
    assert names(outer, "*") == names(umbrella) == ["Point", "Pair", "Outer"]
    assert names(outer, "Pair", "P*", "Pair") == ["Pair", "Point"]


def test_an_umbrella_header_leaves_out_windows():
    found = names("d3d9.h")
    assert "D3DPRESENT_PARAMETERS" in found
    assert "RECT" not in found


def test_a_header_may_include_the_c_library(tmp_path):
    includes = "".join(f"#include <{name}.h>\n" for name in ("stdio", "time", "signal", "string"))
    (tmp_path / "a.h").write_text(includes + "struct S { time_t t; FILE *f; };")
    assert sizes(tmp_path / "a.h") == [16, 16]


@pytest.mark.parametrize("include", ["<Windows.h>", '"windows.h"'])
def test_a_header_may_include_windows(tmp_path, include):
    (tmp_path / "a.h").write_text(f"#include {include}\nstruct S {{ FILETIME t; HWND w; }};")
    assert sizes(tmp_path / "a.h") == [16, 12]


def test_microsofts_style_of_header_needs_no_sdk(tmp_path):
    (tmp_path / "d3dcommon.h").write_text('#include "rpc.h"\n#include <winapifamily.h>\n')
    (tmp_path / "d3d12.h").write_text("""#include "d3dcommon.h"
    typedef struct DATA { _Field_size_(n) const void *p; LONG_PTR row; LONG n; BOOL b; } DATA;""")
    (tmp_path / "ml.h").write_text("""#include "d3d12.h"
    interface DECLSPEC_NOVTABLE IThing : IUnknown { IFACEMETHOD(Run)(REFIID id) = 0; };
    struct DESC { IThing *thing; DATA data; };""")
    assert sizes(tmp_path / "d3d12.h", "--target", "all") == [24, 16, 24, 24, 16, 24]
    assert sizes(tmp_path / "ml.h", "--target", "all") == [32, 20, 32, 32, 20, 32]


def test_the_language_is_found_or_given(tmp_path):
    (tmp_path / "c.h").write_text("struct S { int\nclass ; _Bool new; };")
    (tmp_path / "cpp.h").write_text("struct B { int a; }; struct S : B { bool b; };")
    assert sizes(tmp_path / "c.h") == sizes(tmp_path / "cpp.h", "S") == [8, 8]
    layout(tmp_path / "cpp.h", "--", "-x", "c", status=1)
    (tmp_path / "both.h").write_text("#ifdef __cplusplus\nclass S { char a; };\n#endif\n")
    assert sizes(tmp_path / "both.h") == [1, 1]


@pytest.mark.parametrize("name", ["a.h", "a.hpp"])
def test_each_target_is_parsed_once(tmp_path, name):
    (tmp_path / name).write_text("#include <windows.h>\nstruct S { DWORD a; };")
    assert len(layout(tmp_path / name, "--verbose").stderr.splitlines()) == 2


def test_flags_reach_clang(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/a.h").write_text("struct S { char a[COUNT]; };")
    assert sizes("a.h", "--", "-I", "inc", "-DCOUNT=5", cwd=tmp_path) == [5, 5]


def test_a_header_saved_on_windows(header):
    saved = header.parent / "dossier é" / "points.h"
    saved.parent.mkdir()
    saved.write_bytes(b"\xef\xbb\xbf" + POINTS.replace("\n", "\r\n").encode())
    assert layout(saved).stdout == layout(header).stdout


def test_comments_stay_text(tmp_path):
    (tmp_path / "a.h").write_bytes(
        b"struct S {\nint a; // x\x1b[2J\xc2\x9by\nint b; // \x93\xfa\n};"
    )
    result = layout("a.h", "--lang", "none", cwd=tmp_path)
    assert "x [2J y" in result.stdout
    assert result.stderr == "a.h:3: warning: this comment is not UTF-8, and is left out\n"


def test_the_text_page(header):
    page = layout(header, "Point", "--lang", "none").stdout
    assert [line.split() for line in page.splitlines() if line] == [
        line.split()
        for line in """struct Point
        Header: points.h
        Target Size Alignment
        Windows x64 16 8
        Windows x86 8 4
        x64 x86
        Field Type Offset Size Offset Size
        tag char 0 1 0 1
        Which one.
        (padding) 1 7 1 3
        next void * 8 8 4 4""".splitlines()
    ]
    assert "(パディング)" in layout(header, "--locale", "ja").stdout


def test_one_language_gives_a_source_file(header):
    source = layout(header, "--lang", "c").stdout + "Point point; Pair pair;"
    subprocess.run(["cc", "-fsyntax-only", "-x", "c", "-"], input=source, text=True, check=True)
    page = layout(header, "Pair", "--lang", "go", "--format", "text").stdout
    assert re.findall("^---- (.*) ----$", page, re.MULTILINE) == ["Go"]


def test_the_output_path_chooses_the_format(header):
    for path in ("new/a.json", "a.md", "site/"):
        assert layout(header, "-o", path, cwd=header.parent).stdout == ""
    assert (header.parent / "new/a.json").read_text() == layout(header, "--json").stdout
    assert (header.parent / "a.md").read_text().startswith("# Point")
    assert (header.parent / "site/index.html").exists()


def test_nothing_is_lost(header):
    assert "it is an input" in layout(header, "-o", header, status=1).stderr
    layout("d3d11.h", "Absent", "-o", header, status=1)
    assert header.read_text() == POINTS


def test_a_parse_error_stops_it(tmp_path):
    (tmp_path / "a.h").write_text("struct Good { int a; };\nstruct Bad { Unknown u; };\n")
    result = layout("a.h", "Good", status=1, cwd=tmp_path)
    assert result.stderr.startswith("a.h:2:14: error: unknown type name 'Unknown'")
    (tmp_path / "a.h").write_text("struct S { char a[sizeof(void *) == 8 ? 1 : -1]; };")
    assert "Windows x86" in layout("a.h", status=1, cwd=tmp_path).stderr
    (tmp_path / "a.h").write_text('#include "gone.h"\n')
    assert "'gone.h' file not found" in layout("a.h", status=1, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a.hpp Piont", 1, "did you mean 'Point'?"),
        ("a.hpp point", 1, "did you mean 'Point'?"),
        ("DML_BINDING_PROPERTY", 1, "did you mean 'DML_BINDING_PROPERTIES'?"),
        ("a.hpp Z*", 1, "no struct or union matches 'Z*' in a.hpp"),
        ("a.hpp Kind", 1, "'Kind' is an enum"),
        ("a.hpp Later", 1, "never defined"),
        ("a.hpp Shared", 1, "virtual base"),
        ("absent.h", 1, "there is no header 'absent.h'"),
        ("./", 1, "not a regular file"),
        ("/dev/null", 1, "not a regular file"),
        ("d3d11.h --target linux-x64", 1, "Windows only"),
        ("a.hpp -- -m32", 1, "would mislabel"),
        ("a.hpp -- --no-such-flag", 1, "--no-such-flag"),
        ("", 2, "name a header"),
        ("a.hpp --lang rsut", 2, "did you mean 'rust'?"),
        ("a.hpp --target x64,", 2, "--target takes one of"),
        ("a.hpp --locale fr", 2, "en, ja"),
        ("a.hpp --format html", 2, "needs -o"),
        ("a.hpp --format code", 2, "needs one --lang"),
        ("a.hpp --json --format text", 2, "contradicts"),
        ("a.hpp -o a.html", 2, "-o FOLDER"),
    ],
)
def test_mistakes(tmp_path, arguments, status, message):
    (tmp_path / "a.hpp").write_text(
        "struct Point { int x; }; enum Kind {}; struct Later; struct Shared : virtual Point {};"
    )
    assert message in layout(*arguments.split(), status=status, cwd=tmp_path).stderr


def test_includes_in_the_letter_case_of_the_sdk(tmp_path):
    (tmp_path / "a.h").write_text(
        "#include <WinSock2.h>\n#include <TlHelp32.h>\nstruct A { SOCKET s; THREADENTRY32 t; };"
    )
    assert sizes(tmp_path / "a.h", "A") == [40, 32]
    (tmp_path / "b.h").write_text("#include <DirectXMath.h>\nstruct B { DirectX::XMFLOAT3 v; };")
    assert sizes(tmp_path / "b.h", "B") == [12, 12]


def test_the_cpp_library(tmp_path):
    wrappers = ["cassert", "cfloat", "climits", "cmath", "cstdio", "cstdlib", "cstring"]
    includes = "".join(f"#include <{name}>\n" for name in wrappers)
    header = tmp_path / "a.hpp"
    header.write_text(includes + "struct A { std::FILE *f; std::size_t n; char c[CHAR_BIT]; };")
    assert sizes(header, "A") == [24, 16]
    header.write_text("#include <string>\n")
    assert "no C++ library" in layout(header, status=1).stderr


def test_a_comment_in_shift_jis_hides_no_field(tmp_path):
    (tmp_path / "a.h").write_text('#include "b.h"\n')
    text = "struct A {\r\n int a; // 表\r\n%s int b;\r\n};\r\n"
    (tmp_path / "b.h").write_bytes((text % "").encode("shift_jis"))
    assert "b.h:2: this comment" in layout("a.h", "A", status=1, cwd=tmp_path).stderr
    for harmless in ((text % "\r\n").encode("shift_jis"), (text % "").encode()):
        (tmp_path / "b.h").write_bytes(harmless)
        assert sizes("a.h", "A", cwd=tmp_path) == [8, 8]


def test_the_outputs_name_chooses_the_language(header, tmp_path):
    layout(header, "-o", tmp_path / "a.go")
    assert (tmp_path / "a.go").read_text() == layout(header, "--lang", "go").stdout


def test_descriptions_are_doc_comments(tmp_path):
    (tmp_path / "a.h").write_text("/* If a < b & c. */\nstruct A { int a; };")
    (record,) = json.loads(layout(tmp_path / "a.h", "--json").stdout)["records"]
    for language in ("rust", "zig", "d"):
        assert "\n/// If a < b & c.\n" in record["definitions"][language]
    for language, mark in (("csharp", "///"), ("vb", "'''")):
        assert f"{mark} <summary>If a &lt; b &amp; c.</summary>" in record["definitions"][language]


def test_windows_headers_leave_out_linux():
    result = layout("POINT", "--target", "all", "--json", "--lang", "none")
    assert json.loads(result.stdout)["targets"] == ["x64", "x86", "arm64"]
    assert "Linux targets are left out" in result.stderr


def test_help_names_every_language():
    assert LANGUAGES in layout("--help").stdout


def test_without_libclang(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib").mkdir()
    for library in DRX.parents[1].glob("lib/libdirectrix.so*"):
        (tmp_path / "lib" / library.name).symlink_to(library)
    program = shutil.copy(DRX, tmp_path / "bin")
    assert "has no libclang" in layout("RECT", status=1, program=program).stderr
    for binary in (DRX, DRX.parents[1] / "lib/libdirectrix.so"):
        assert "libclang" not in subprocess.check_output(["ldd", binary], text=True)
