"""The model against the measured table, against compilers, and against the ABIs' rules."""

import csv
import os
import shlex
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from command import ROOT, by_name, layout, model, needs_libclang

pytestmark = needs_libclang

HARD_CASES = ROOT / "tests/layout/hard_cases.h"
TABLE = ROOT.parent / "shared/data/directx-layouts.tsv"
CLANG = shutil.which("clang-22", path=ROOT / ".deps/layout/bin") or shutil.which("clang-22")
WINDOWS = ["x64", "x86", "arm64"]
TARGETS = [*WINDOWS, "linux-x64", "linux-x86", "linux-arm64"]


@pytest.fixture(scope="module")
def measured():
    """Record -> field -> (unit, x64 offset, x64 size, x86 offset, x86 size)."""
    if not TABLE.exists():
        pytest.skip("../shared/data/directx-layouts.tsv is absent")
    records = defaultdict(dict)
    with TABLE.open() as file:
        for _, record, field, unit, *figures in list(csv.reader(file, delimiter="\t"))[1:]:
            records[record][field] = (unit, *map(int, figures))
    return dict(records)


@pytest.fixture(scope="module")
def directx():
    folder = os.environ.get("DRX_DIRECTX_HEADERS")
    if not folder:
        pytest.skip("DRX_DIRECTX_HEADERS does not name a checkout of microsoft/DirectX-Headers")
    return Path(folder, "include/directx")


def bit_position(place):
    return 8 * place["offset"] + place["bit_offset"]


def as_table(record):
    x64, x86 = (record["targets"][target]["size"] for target in ("x64", "x86"))
    rows = {"": ("byte", 0, x64, 0, x86)}
    for field in record["fields"]:
        if not field["name"] or field["path"] != field["name"]:
            continue
        x64, x86 = field["targets"]["x64"], field["targets"]["x86"]
        if width := field.get("bit_width"):
            rows[field["name"]] = ("bit", bit_position(x64), width, bit_position(x86), width)
        else:
            rows[field["name"]] = ("byte", x64["offset"], x64["size"], x86["offset"], x86["size"])
    return rows


def tables(*arguments):
    return {record["name"]: as_table(record) for record in model(*arguments)["records"]}


def test_all_of_microsofts_records_match_the_table(measured, directx):
    assert len(measured) == 494
    assert tables(directx / "d3d12.h") | tables(directx / "DirectML.h") == measured


def test_microsofts_headers_on_linux(directx):
    records = by_name(model(directx / "d3d12.h", directx / "DirectML.h", "-t", "all")["records"])

    def size(name, target):
        return records[name]["targets"][target]["size"]

    def figures(name, target):
        places = [field["targets"][target] for field in records[name]["fields"]]
        return size(name, target), [(place["offset"], place["size"]) for place in places]

    assert sum(figures(name, "x86") != figures(name, "linux-x86") for name in records) == 38
    assert [size("D3D12_RESOURCE_DESC", target) for target in TARGETS] == [56, 56, 56, 56, 48, 56]
    assert [name for name in records if size(name, "x64") != size(name, "linux-x64")] == [
        "D3D12_FEATURE_DATA_SHADERCACHE_ABI_SUPPORT"
    ]


def test_a_header_may_include_microsofts_with_windows(measured, directx, tmp_path):
    (tmp_path / "a.h").write_text("#include <d3d12.h>\n#include <DirectML.h>\n#include <dxgi.h>\n")
    assert (
        measured.items()
        <= tables(tmp_path / "a.h", "D3D12_*", "DML_*", "--", "-I", directx).items()
    )


def test_our_own_records_match_the_table(measured):
    ours = tables("D3D12_*", "DML_*")
    assert {"D3D12_SET_WORK_GRAPH_DESC", "DML_CUMULATIVE_SUMMATION_OPERATOR_DESC"} <= set(ours)
    for name, rows in ours.items():
        assert rows.items() <= measured[name].items(), name


def test_mingws_records_match_the_table(measured):
    """Its d3d12.h is older, so a union there may lack members."""
    found = tables("d3d12.h")
    shared = found.keys() & measured.keys()
    assert len(shared) > 150
    different = {name for name in shared if not found[name].items() <= measured[name].items()}
    assert different == {"D3D12_UNORDERED_ACCESS_VIEW_DESC"}  # BufferByteOffset made it longer


def assertions(records, target):
    for record in records:
        if target not in record["targets"]:
            continue
        name, own = record["spelling"], record["targets"][target]
        yield f"sizeof({name}) == {own['size']} && _Alignof({name}) == {own['align']}"
        for field in record["fields"]:
            place, path = field["targets"].get(target), field["path"]
            if place and path and "bit_width" not in field:
                yield f"__builtin_offsetof({name}, {path}) == {place['offset']}"
                if place["size"]:
                    yield f"sizeof((({name} *)0)->{path}) == {place['size']}"


@pytest.mark.skipif(not CLANG, reason="clang-22 is not installed")
@pytest.mark.parametrize(
    ("header", "targets", "least"),
    [(HARD_CASES, TARGETS, 35), ("windows.h", WINDOWS, 1900)],
)
def test_every_figure_is_the_compilers(header, targets, least):
    records = model(header, "--target", ",".join(targets))["records"]
    assert len(records) >= least
    commands = layout(header, records[0]["name"], "-v", "-l", "none", "-t", ",".join(targets))
    # A header may define a macro with a field's name after it has declared the field.
    fields = {field["name"] for record in records for field in record["fields"] if field["name"]}
    for target, command in zip(targets, commands.stderr.splitlines(), strict=True):
        lines = [f"#undef {name}" for name in fields | set(by_name(records))]
        lines += [f'_Static_assert({claim}, "");' for claim in assertions(records, target)]
        result = subprocess.run(
            [CLANG, *shlex.split(command)[1:-1], "-"],
            input="\n".join(lines),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0, target + result.stderr


def test_the_hosts_compiler_sets_the_same_bits(tmp_path):
    records = model(HARD_CASES, "--target", "linux-x64", "--", "-x", "c")["records"]
    lines = [f'_Static_assert({claim}, "");' for claim in assertions(records, "linux-x64")]
    expected = []
    for record in records:
        for field in record["fields"]:
            if field["path"] and "bit_width" in field:
                lines.append(
                    f"{{ static {record['spelling']} v; v.{field['path']} = ones;"
                    ' for (unsigned i = sizeof v; i--;) printf("%02x", ((BYTE *)&v)[i]);'
                    ' puts(""); }'
                )
                ones = (1 << field["bit_width"]) - 1
                expected.append(ones << bit_position(field["targets"]["linux-x64"]))
    (tmp_path / "bits.c").write_text(
        f'#include <stdio.h>\n#include "{HARD_CASES}"\n'
        "int main(void) { long long ones = -1;\n" + "\n".join(lines) + "}\n"
    )
    subprocess.run(["cc", "-w", "bits.c", "-o", "bits"], cwd=tmp_path, check=True, timeout=300)
    output = subprocess.check_output([tmp_path / "bits"], text=True)
    assert len(expected) > 30
    assert [int(line, 16) for line in output.split()] == expected


def test_fields_and_padding_fill_each_struct():
    everything = model(HARD_CASES, "--target", "all")
    for record in everything["records"] + everything["referenced"]:
        for target, own in record["targets"].items() if record["kind"] == "struct" else ():
            end, unit = 0, None
            for field in record["fields"]:
                if field["depth"] or not (place := field["targets"].get(target)):
                    continue
                if "bit_width" in field:
                    assert place["bit_offset"] + field["bit_width"] <= 8 * place["size"]
                    if unit == (place["offset"], place["size"]):
                        continue
                assert end + place["padding"] == place["offset"], (record["name"], target)
                unit = place["offset"], place["size"]
                end = sum(unit)
            assert end + own["tail_padding"] == own["size"], (record["name"], target)


@pytest.fixture
def parse(tmp_path):
    def run(text, *arguments, name="a.h"):
        (tmp_path / name).write_text(text)
        return model(tmp_path / name, "--target", "all", *arguments)

    return run


def fields_of(result, index=0):
    return by_name(result["records"][index]["fields"])


def across(item, key):
    return [item["targets"].get(target, {}).get(key) for target in TARGETS]


def core(kind):
    return core(kind["of"]) if kind["kind"] == "typedef" else kind


@pytest.mark.parametrize("name", ["a.h", "a.hpp"])
def test_integers_follow_the_target(parse, name):
    text = """#include <stddef.h>
    #include <stdint.h>
    struct S { long a; wchar_t b; size_t c; uint64_t d; int_fast16_t e; char f; long double g; };"""
    fields = fields_of(parse(text, name=name))
    assert {key: across(field, "size") for key, field in fields.items()} == {
        "a": [4, 4, 4, 8, 4, 8],
        "b": [2, 2, 2, 4, 4, 4],
        "c": [8, 4, 8, 8, 4, 8],
        "d": [8] * 6,
        "e": [4, 4, 4, 8, 4, 8],
        "f": [1] * 6,
        "g": [8, 8, 8, 16, 12, 16],
    }
    widths = [core(field["type"]).get("width") for field in fields.values()]
    assert widths == ["long", "wchar", "pointer", "fixed", "long", "fixed", None]


def test_pointer_sized_integers_are_known_from_one_target():
    fields = fields_of(model("MSG", "--target", "x64"))
    assert core(fields["lParam"]["type"])["width"] == "pointer"
    assert core(fields["time"]["type"])["width"] == "fixed"


def test_bitfield_units(parse):
    fields = fields_of(parse("struct S { char a; int b : 4; char c : 3; short d; };"))
    assert across(fields["b"], "offset") == [4, 4, 4, 1, 1, 1]
    assert across(fields["b"], "size") == [4, 4, 4, 1, 1, 1]
    assert across(fields["c"], "offset") == [8, 8, 8, 1, 1, 1]
    assert across(fields["c"], "bit_offset") == [0, 0, 0, 4, 4, 4]


def test_packing_and_alignment(parse):
    plain, packed, aligned = parse("""struct Plain { char a; double b; };
    #pragma pack(push, 2)
    struct Packed { char a; double b; };
    #pragma pack(pop)
    struct Aligned { _Alignas(32) int a; };""")["records"]
    assert across(plain, "size") == [16, 16, 16, 16, 12, 16]
    assert across(plain, "pack") == across(plain, "over_aligned") == [None] * 6
    assert (across(packed, "size"), across(packed, "pack")) == ([10] * 6, [2] * 6)
    assert (across(aligned, "align"), across(aligned, "over_aligned")) == ([32] * 6, [True] * 6)


def test_what_only_some_targets_have(parse):
    result = parse("""struct S {
    #ifdef _WIN64
        short b; int a;
    #else
        int a; short b;
    #endif
        char c[sizeof(void *)];
    };
    #ifdef _MSC_VER
    struct Windows { int a; };
    #endif""")
    record, windows = result["records"]
    assert list(windows["targets"]) == WINDOWS
    for target in TARGETS:
        fields = [field for field in record["fields"] if target in field["targets"]]
        order = "bac" if target in ("x64", "arm64") else "abc"
        assert "".join(field["name"] for field in fields) == order
        assert fields[2]["type"]["count"] == (4 if target.endswith("x86") else 8)


def test_names(parse):
    result = parse("""typedef struct _A { struct { int x; } in; union { int y; }; } A, *PA, ALSO;
    typedef struct { int z; } *HIDDEN;
    struct tag_only { HIDDEN hidden; struct missing *m; enum { ONE = 1 } e; };""")
    first, second = result["records"]
    assert (first["name"], first["aliases"]) == ("A", ["_A", "ALSO"])
    assert [field["path"] for field in first["fields"]] == ["in", "in.x", None, "y"]
    assert [field["declared"] for field in first["fields"]] == ["struct", "int", "union", "int"]
    assert second["spelling"] == "struct tag_only"
    kinds = {record["name"]: record["kind"] for record in result["referenced"]}
    assert kinds == {
        "A_in": "struct",
        "A_Anonymous": "union",
        "HIDDEN_Value": "struct",
        "missing": "opaque",
    }
    assert list(by_name(result["enums"])) == ["tag_only_e"]


def test_function_pointers(parse):
    text = "struct S { long (__stdcall *f)(const char *, int a[3]); void (*g)(int, ...); };"
    fields = fields_of(parse("#include <rpc.h>\n" + text))
    first, second = (fields[name]["type"]["of"] for name in "fg")
    assert (first["convention"], second["convention"]) == ("stdcall", "cdecl")
    assert (first["variadic"], second["variadic"]) == (False, True)
    assert [parameter["kind"] for parameter in first["parameters"]] == ["pointer", "pointer"]
    assert first["parameters"][0]["of"]["const"]


def test_enums(parse):
    text = """enum A { A_LOW = -1, A_SIZE = sizeof(void *) };
    enum class B : unsigned long long { Top = ~0ull };
    enum C { C_ONE = 1 };
    enum D : unsigned { D_ONE = 1 };
    struct S { A a; B b; C c; D d; };"""
    enums = by_name(parse(text)["enums"])
    values = [(item["value"], item.get("targets")) for item in enums["A"]["values"]]
    assert values == [
        (-1, None),
        (8, ["x64", "arm64", "linux-x64", "linux-arm64"]),
        (4, ["x86", "linux-x86"]),
    ]
    assert enums["B"]["values"][0]["value"] == 2**64 - 1


@pytest.mark.parametrize("target", ["x64", "linux-x64"])
def test_an_enum_is_signed_unless_the_header_says(tmp_path, target):
    (tmp_path / "a.hpp").write_text(
        "enum C { X }; enum D : unsigned { Y }; struct S { C c; D d; };"
    )
    enums = model(tmp_path / "a.hpp", "--target", target)["enums"]
    assert [item["type"]["signed"] for item in enums] == [True, False]


def test_cpp(parse):
    result = parse("""#include <cstdint>
    namespace a { struct P { std::uint8_t x; }; }
    namespace b::c { struct P { std::int64_t x; }; }
    template <class T, int N> struct Vec { using item = T; item v[N]; };
    struct Base { int id; static int count; };
    struct Shape { virtual void draw() = 0; };
    class D : public Base, public Shape { a::P p; Vec<float, 3> v; int &r; Shape *s; int id; };
    using Vec2 = Vec<short, 2>;
    struct Uses { Vec2 v; };""")
    records = by_name(result["records"])
    assert list(records) == ["a_P", "b_c_P", "Base", "D", "Vec2", "Uses"]
    assert (records["b_c_P"]["namespace"], records["b_c_P"]["spelling"]) == ("b::c", "b::c::P")
    offsets = {field["path"]: across(field, "offset")[:2] for field in records["D"]["fields"]}
    assert (offsets["lpVtbl"], offsets["base_id"]) == ([0, 0], [8, 4])
    assert (offsets["p"], offsets["v.v"], offsets["r"]) == ([12, 8], [16, 12], [32, 24])
    assert by_name(result["referenced"])["Shape"]["kind"] == "interface"
    assert across(records["Vec2"], "size") == [4] * 6


def test_com_interfaces_and_handles_are_opaque():
    result = model("d3d12.h", "D3D12_RESOURCE_UAV_BARRIER", "MSG")
    kinds = {record["name"]: record["kind"] for record in result["referenced"]}
    assert kinds == {"ID3D12Resource": "interface", "HWND__": "opaque", "POINT": "struct"}


def test_comments_describe(parse):
    result = parse("""/* A licence. */

    struct Bare { int a; };
    /**
     * @brief Two
     * lines.
     */
    typedef struct {
        int a; /* after */
        int b;
        // before,
        // and more
        int c;
        int d; ///< a/b * c, 日本語
        /* [in] */ int e;
        enum { X, /**< first */ Y } f;
    } S;""")
    assert [record["description"] for record in result["records"]] == [None, "Two lines."]
    texts = [field["description"] for field in result["records"][1]["fields"]]
    assert texts == ["after", None, "before, and more", "a/b * c, 日本語", None, None]
    assert [item["description"] for item in result["enums"][0]["values"]] == ["first", None]
