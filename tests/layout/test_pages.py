"""Markdown, the site's files, descriptions and links. test_site.py has what needs a browser."""

import json
import re
import resource
import signal
from urllib.parse import unquote

import pytest
from command import ROOT, needs_libclang
from pages import HOSTILE, SHAPES, layout, package, rows, text, tree

pytestmark = needs_libclang

DATA = ROOT / "tools/layout/pages/data"
MICROSOFT = ROOT.parent / "shared/data/directx-layouts.tsv"
JAPANESE = re.compile("[\u3040-\u30ff]")
LEARN = "https://learn.microsoft.com"

# SHAPE by Microsoft's rules: offset and size on x64, then on x86.
SHAPE_LINES = [
    ["Layer", "0", "1", "0", "1"],
    ["(padding)", "1", "7", "1", "3"],
    ["Points", "8", "8", "4", "4"],
    ["Kind", "16", "4", "8", "4"],
    ["(padding)", "20", "4", "12", "4"],
    ["(anonymous)", "24", "8", "16", "8"],
    ["Radius", "24", "8", "16", "8"],
    ["Box", "24", "8", "16", "8"],
    ["Box.Width", "24", "4", "16", "4"],
    ["Box.Filled", "28", "1", "20", "1"],
    ["(padding)", "29", "3", "21", "3"],
    ["Red", "32:0", "5 bits", "24:0", "5 bits"],
    ["Green", "32:5", "6 bits", "24:5", "6 bits"],
    ["(padding)", "32:11", "21 bits", "24:11", "21 bits"],
    ["Name", "36", "37", "28", "37"],
    ["(padding)", "73", "7", "65", "7"],
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shapes.h").write_text(SHAPES)
    return tmp_path


def markdown(folder, *arguments):
    """The document as a CommonMark renderer that lets HTML through shows it."""
    renderer = package("markdown_it").MarkdownIt("commonmark").enable(["table", "strikethrough"])
    renderer.validateLink = lambda _: True
    return tree(renderer.render(layout(folder, *arguments, "--format", "markdown").stdout))


def site(folder, *arguments):
    """Every page of a new site, by its path."""
    layout(folder, *arguments, "--format", "html", "-o", "site")
    paths = (folder / "site").rglob("*.html")
    return {str(path.relative_to(folder / "site")): tree(path.read_text()) for path in paths}


def html_page(folder, *arguments):
    return site(folder, *arguments)[f"types/{arguments[1]}.html"]


def fields(page):
    return rows(page.findall(".//table")[-1])


def links(page):
    return {text(link): link.get("href") for link in page.iter("a")}


def describe(folder, types):
    (folder / "words.json").write_text(json.dumps({"version": 1, "types": types}))
    return "--descriptions", "words.json"


both_formats = pytest.mark.parametrize("page_of", [markdown, html_page])


@both_formats
def test_table_has_fields_and_padding_for_each_target(folder, page_of):
    table = fields(page_of(folder, "shapes.h", "SHAPE"))
    assert [[row[0], *row[2:6]] for row in table] == SHAPE_LINES
    assert table[0][6] == "Higher is nearer."
    assert table[2][1] == "const SHAPE_POINT *"


@both_formats
def test_field_that_one_target_lacks_has_no_figures_there(folder, page_of):
    (folder / "a.h").write_text("struct A { int a;\n#ifdef _WIN64\nint wide;\n#endif\nint b; };")
    assert fields(page_of(folder, "a.h", "A")) == [
        ["a", "int", "0", "4", "0", "4"],
        ["wide", "int", "4", "4", "", ""],
        ["b", "int", "8", "4", "4", "4"],
    ]


@both_formats
@pytest.mark.parametrize("language", ["c", "go", "vb"])
def test_definition_is_that_of_the_command(folder, page_of, language):
    page = page_of(folder, "shapes.h", "SHAPE", "--lang", language)
    printed = layout(folder, "shapes.h", "SHAPE", "--lang", language).stdout
    assert [code.text for code in page.findall(".//pre/code")] == [printed]


@both_formats
@pytest.mark.parametrize("origin", ["comments", "file"])
def test_hostile_text_stays_text(folder, page_of, origin):
    def page_with(texts):
        comments = [f"/** {t} */" if origin == "comments" else "" for t in texts]
        body = "".join(f"{comment}\nint f{i};\n" for i, comment in enumerate(comments))
        (folder / "a.h").write_text(f"{comments[0]}\nstruct A {{\n{body}}};")
        members = {f"f{i}": t for i, t in enumerate(texts)}
        flags = describe(folder, {"A": {"description": texts[0], "members": members}})
        return page_of(folder, "a.h", "A", *(flags if origin == "file" else ()))

    def structure(page):
        return [(part.tag, sorted(part.attrib)) for part in page.iter() if part.tag != "wbr"]

    page = page_with(HOSTILE)
    assert [row[-1] for row in fields(page)] == HOSTILE
    assert structure(page) == structure(page_with(["tame"] * len(HOSTILE)))


def test_hostile_paragraphs_stay_paragraphs_in_markdown(folder):
    flags = describe(folder, {"SHAPE": {"description": "\n\n    ".join(HOSTILE)}})
    page = markdown(folder, "shapes.h", "SHAPE", *flags)
    shown = [(part.tag, part.text, len(part)) for part in page[1 : 1 + len(HOSTILE)]]
    assert shown == [("p", paragraph, 0) for paragraph in HOSTILE]


@both_formats
def test_hostile_file_name_and_link_stay_text(folder, page_of):
    name = "<img src=x onerror=a> `|&amp; 図.h"
    link = 'https://example.com/a"><b>(c)'
    (folder / name).write_text("struct A { int a; };")
    page = page_of(folder, name, "A", *describe(folder, {"A": {"link": link}}))
    assert name in text(page)
    assert not page.findall(".//*[@onerror]")
    assert unquote(links(page)["Documentation"]) == link


def test_markdown_links_the_types_that_it_holds(folder):
    page = markdown(folder, "shapes.h", "SHAPE*")
    assert sorted(text(heading) for heading in page.iter("h1")) == ["SHAPE", "SHAPE_POINT"]
    assert links(page) == {"const SHAPE_POINT *": "#shape_point"}
    assert not links(markdown(folder, "shapes.h", "SHAPE"))


def test_site_links_types_both_ways(folder):
    pages = site(folder, "shapes.h", "SHAPE")
    shape = links(pages["types/SHAPE.html"])
    assert shape["const SHAPE_POINT *"] == shape["SHAPE_POINT"] == "SHAPE_POINT.html"
    assert shape["SHAPE_KIND"] == "SHAPE_KIND.html"
    assert links(pages["types/SHAPE_POINT.html"])["SHAPE"] == "SHAPE.html"
    assert fields(pages["types/SHAPE_KIND.html"]) == [
        ["SHAPE_NONE", "-1", "0xFFFFFFFF"],
        ["SHAPE_DOT", "0", "0x0"],
        ["SHAPE_BOX", "16", "0x10"],
    ]
    assert [row[1:] for row in fields(pages["index.html"])] == [["80", "72"], ["4", "4"]]


def test_every_link_of_a_site_leads_somewhere(folder):
    pages = site(folder, ROOT / "tests/layout/hard_cases.h", "--target", "all")
    anchors = {}
    for path, page in pages.items():
        ids = [part.get("id") for part in page.findall(".//*[@id]")]
        assert len(ids) == len(set(ids)), path
        anchors[folder / "site" / path] = ids
    for path, page in pages.items():
        here = folder / "site" / path
        for address in filter(None, (part.get("href", part.get("src")) for part in page.iter())):
            name, _, anchor = address.partition("#")
            there = (here.parent / name).resolve() if name else here
            assert there.is_file(), (path, address)
            assert not anchor or anchor in anchors[there], (path, address)
    assert set(pages) <= set(links(pages["index.html"]).values())


def test_fields_and_padding_fill_every_record(folder):
    pages = site(folder, ROOT / "tests/layout/hard_cases.h", "--target", "all", "--lang", "none")
    records = [page for page in pages.values() if page.find(".//figure") is not None]
    assert len(records) > 20
    for page in records:
        lines = page.findall(".//tbody/tr")
        for column, size in enumerate(page.findall(".//dd/strong"), start=1):
            bits = set()
            for line in (line for line in lines if line.get("class") != "group"):
                offset, length = text(line[2 * column]), text(line[2 * column + 1])
                if offset:
                    byte, _, bit = offset.partition(":")
                    start = int(byte) * 8 + int(bit or 0)
                    bits.update(range(start, start + int(length.split()[0]) * (1 if bit else 8)))
            whole = set(range(int(text(size).split()[0]) * 8))
            assert bits == whole, (text(page.find(".//h1")), column)


def test_file_names_are_safe_on_every_system(folder):
    names = ["POINT", "Point", "index", "CON", "com1", "図形", "a$b", "L" * 300, "L" * 301]
    (folder / "a.h").write_text("".join(f"struct {name} {{ int a; }};\n" for name in names))
    pages = site(folder, "a.h", "--lang", "c")
    files = [links(pages["index.html"])[name] for name in names]
    assert [text(pages[file].find(".//h1")) for file in files] == names
    assert len({file.lower() for file in files}) == len(names)
    for file in files:
        assert re.fullmatch(r"types/(?!(con|com1)\.)[\w-]{1,130}\.html", file, re.I | re.ASCII)


def test_site_grows_in_step_with_its_records(folder):
    def size_of(count):
        chain = (f"struct S{i:04} {{ struct S{i + 1:04} *next; }};\n" for i in range(count))
        (folder / "a.h").write_text("".join(chain))
        layout(folder, "a.h", "--format", "html", "-o", count)
        return sum(path.stat().st_size for path in (folder / str(count)).rglob("*.html"))

    assert size_of(400) < 12 * size_of(40)


def test_headers_of_make_site_cover_win32_and_directx(folder):
    headers = (DATA.parent / "site_headers.txt").read_text().split()
    printed = layout(folder, *headers, "*", "--format", "markdown", "--lang", "none").stdout
    assert set(re.findall("^# (.*)", printed, re.MULTILINE)) >= {
        "JOBOBJECT_EXTENDED_LIMIT_INFORMATION",
        "DXGI_SWAP_CHAIN_DESC",
        "D3D11_BUFFER_DESC",
        "D3D12_RESOURCE_BARRIER",
        "D3D12_SET_WORK_GRAPH_DESC",
        "DML_BINDING_PROPERTIES",
    }


def test_byte_map_of_a_huge_array_is_short(folder):
    (folder / "a.h").write_text("struct A { char first, many[1000000000]; };")
    for figure in html_page(folder, "a.h", "A").iter("figure"):
        assert [text(row[0]) for row in figure.find("div")[1:]] == ["0", "8", "1000000000"]


def test_failed_write_keeps_the_old_page_and_other_files(folder):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    def contents():
        return {path: path.read_bytes() for path in (folder / "site").rglob("*") if path.is_file()}

    site(folder, "shapes.h", "SHAPE")
    (folder / "site/CNAME").write_text("example.com")
    before = contents()
    flags = describe(folder, {"SHAPE": {"description": "long " * 50_000}})
    arguments = ("shapes.h", "SHAPE", *flags, "--format", "html", "-o", "site")
    result = layout(folder, *arguments, status=1, preexec_fn=fill_disk)
    assert re.search("cannot write '.*SHAPE.html'", result.stderr)
    assert contents() == before


def test_site_refuses_a_file_for_its_folder(folder):
    result = layout(folder, "shapes.h", "--format", "html", "-o", "shapes.h", status=1)
    assert "shapes.h" in result.stderr
    assert (folder / "shapes.h").read_text() == SHAPES


@both_formats
def test_japanese_page_has_no_english_words(folder, page_of):
    header = "struct A { char a; union { int b; }; int c : 1, : 2; };"
    (folder / "a.h").write_text(f"namespace n {{ {header} typedef A B; }}")
    page = page_of(folder, "a.h", "A", "--locale", "ja", "--lang", "c")
    for code in page.iter("pre"):
        code.clear()
    labels = ("title", "placeholder", "aria-label", "data-label", "data-copy", "data-none")
    shown = [*page.itertext(), *(part.get(label, "") for part in page.iter() for label in labels)]
    names = {"Windows", "Directrix", "Clang", "char", "int", "union"}
    assert set(re.findall("[A-Za-z]{3,}", " ".join(shown))) <= names


def test_every_word_in_the_source_has_its_japanese():
    table = (ROOT / "tools/layout/pages/words.c").read_text()
    source = "".join(path.read_text() for path in (ROOT / "tools/layout").rglob("*.c"))
    words = set(re.findall(r'word\([^,()"]+,\s+("[^"]+")\)', source))
    assert len(words) > 10
    assert [word for word in words if "{" + word + "," not in table] == []


@pytest.mark.parametrize(
    ("arguments", "link"),
    [
        (
            ["DML_BINDING_PROPERTIES", "--locale", "ja"],
            f"{LEARN}/ja-jp/windows/win32/api/directml/ns-directml-dml_binding_properties",
        ),
        (
            ["d3d11.h", "D3D11_BUFFER_DESC"],
            f"{LEARN}/en-us/windows/win32/api/d3d11/ns-d3d11-d3d11_buffer_desc",
        ),
        (["COORD"], f"{LEARN}/en-us/search/?terms=COORD"),
        (["RECT"], f"{LEARN}/en-us/windows/win32/api/windef/ns-windef-rect"),
        (
            ["D3D12_SET_WORK_GRAPH_DESC"],
            "https://microsoft.github.io/DirectX-Specs/d3d/WorkGraphs.html"
            "#d3d12_set_work_graph_desc",
        ),
    ],
)
def test_link_to_microsoft(folder, arguments, link):
    assert list(links(markdown(folder, *arguments, "--lang", "none")).values()) == [link]


@pytest.mark.parametrize("locale", ["en", "ja"])
@pytest.mark.parametrize(
    "name",
    [
        "D3D12_SET_WORK_GRAPH_DESC",
        "DML_BINDING_PROPERTIES",
        "DML_CUMULATIVE_SUMMATION_OPERATOR_DESC",
    ],
)
def test_page_is_whole(folder, name, locale):
    page = markdown(folder, name, "--locale", locale)
    texts = [text(page.find("p")), *(row[6] for row in fields(page) if row[1])]
    assert all(texts)
    assert {bool(JAPANESE.search(description)) for description in texts} == {locale == "ja"}
    assert len(page.findall("pre")) == 12


@pytest.mark.parametrize("file", ["work_graphs.json", "directml.json"])
def test_shipped_descriptions_are_valid_and_in_both_languages(folder, file):
    layout(folder, "shapes.h", "--descriptions", DATA / file)
    for name, entry in json.loads((DATA / file).read_text())["types"].items():
        for texts in [entry["description"], *entry.get("members", {}).values()]:
            assert texts["en"].isascii(), name
            assert JAPANESE.search(texts["ja"]), name


@pytest.mark.skipif(not MICROSOFT.exists(), reason="no ../shared/data/directx-layouts.tsv")
@pytest.mark.parametrize("file", ["work_graphs.json", "directml.json"])
def test_shipped_descriptions_cover_microsofts_fields(file):
    real = {}
    for line in MICROSOFT.read_text().splitlines():
        _, record, field, *_ = line.split("\t")
        real.setdefault(record, set()).update(filter(None, [field]))
    types = json.loads((DATA / file).read_text())["types"]
    for name, entry in types.items():
        own = set(entry.get("members", ()))
        borrowed = set(types[entry["like"]]["members"]) if "like" in entry else set()
        assert own <= real[name] <= own | borrowed, name


def test_file_wins_over_comments_and_falls_back_to_english(folder):
    members = {
        "Layer": "",
        "Kind": {"en": "Its kind."},
        "Radius": {"en": "Half across.", "ja": "半径。"},
        "Box.Width": "Across.",
    }
    types = {
        "SHAPE_ALIAS": {"description": "Mine.", "like": "BASE", "members": members},
        "BASE": {"members": {"Name": "Borrowed.", "Kind": "Hidden.", "Absent": "Unused."}},
        "SHAPE_KIND": {"members": {"SHAPE_DOT": "A dot."}},
    }
    pages = site(folder, "shapes.h", "--locale", "ja", *describe(folder, types))
    assert text(pages["types/SHAPE.html"].find(".//p[@class='lead']")) == "Mine."
    assert {row[0]: row[6] for row in fields(pages["types/SHAPE.html"]) if row[6]} == {
        "Kind": "Its kind.",
        "Radius": "半径。",
        "Box.Width": "Across.",
        "Name": "Borrowed.",
    }
    assert fields(pages["types/SHAPE_KIND.html"])[1][3] == "A dot."


def test_file_wins_over_shipped_text_member_by_member(folder):
    flags = describe(folder, {"DML_TENSOR_DESC": {"members": {"Type": "Mine."}}})
    table = fields(markdown(folder, "DML_TENSOR_DESC", *flags))
    assert table[0][6] == "Mine."
    assert "DML_BUFFER_TENSOR_DESC" in table[-1][6]


def test_file_as_windows_saves_it(folder):
    content = '{ // note\r\n"version": 1,\r\n"types": {"SHAPE": {"description": "図形"},},\r\n}'
    (folder / "my 説明.json").write_bytes(content.encode("utf-8-sig"))
    page = markdown(folder, "shapes.h", "SHAPE", "--descriptions", "my 説明.json")
    assert text(page.find("p")) == "図形"


def test_mistyped_member_gets_a_warning(folder):
    flags = describe(folder, {"SHAPE": {"members": {"Raduis": "Round."}}, "ELSEWHERE": {}})
    warning = layout(folder, "shapes.h", "SHAPE", *flags).stderr
    assert re.fullmatch("words.json: .*SHAPE .*'Raduis'; did you mean 'Radius'.\n", warning)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 1,\n "types": {"A" 1}}', "words.json:2:"),
        ('{"version": 1, "types": {"A": {}, "A": {}}}', "'A' appears twice"),
        ('{"types": {}}', 'needs "version": 1'),
        ('{"version": 2, "other": {}}', "the version is 2"),
        ('{"version": 1}', 'needs "types"'),
        ('{"version": 1, "types": {}, "x": 0}', "unknown key 'x'"),
        ({"A": "text"}, 'types.A: .*"text" is not an object'),
        ({"A": {"fields": {}}}, "types.A: .*unknown key 'fields'.*members"),
        ({"A": {"description": None}}, "types.A.description: .*null is not a string"),
        ({"A": {"description": {"jp": "x"}}}, "unknown key 'jp'.*en, ja"),
        ({"A": {"description": "a\0b"}}, "u0000"),
        ({"A": {"members": {"a": {"en": 1}}}}, "types.A.members.a.en: .*1 is not a string"),
        ({"A": {"members": []}}, "types.A.members: .*is not an object"),
        ({"A": {"link": "javascript:alert(1)"}}, "types.A.link: .*must start with https://"),
        ({"A": {"like": "B"}}, 'types.A.like: .*does not describe "B"'),
        ({"A": {"like": "A"}}, 'types.A.like: .*has a "like" of its own'),
    ],
)
def test_bad_file_is_refused_before_anything_is_written(folder, content, message):
    flags = describe(folder, content)
    if isinstance(content, str):
        (folder / "words.json").write_text(content)
    result = layout(folder, "shapes.h", *flags, "--format", "html", "-o", "site", status=1)
    assert re.search(message, result.stderr)
    assert not (folder / "site").exists()
