"""What the tests of the pages share: sample headers, and HTML as a tree."""

import site
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import command
import pytest

SHAPES = """
typedef enum SHAPE_KIND { SHAPE_NONE = -1, SHAPE_DOT, SHAPE_BOX = 0x10 } SHAPE_KIND;
typedef struct SHAPE_POINT { short X, Y; } SHAPE_POINT;

/** Something to draw. It starts at a SHAPE_POINT. */
typedef struct SHAPE {
    char Layer; /**< Higher is nearer. */
    const SHAPE_POINT *Points;
    SHAPE_KIND Kind;
    union {
        double Radius;
        struct { int Width; char Filled; } Box;
    };
    unsigned Red : 5, Green : 6;
    char Name[37];
} SHAPE, SHAPE_ALIAS;
"""

# Each would run, or end its element, cell, link or fence, if it were not escaped.
HOSTILE = [
    "</title></td></code></pre></script><script>window.attacked = 1</script>",
    '"><img src=x onerror="window.attacked = 1"> &amp; &#60; <!-- %s %n',
    "[link](javascript:alert(1)) ![image](x.png) <javascript:alert(1)> **bold** _thin_ ~~gone~~",
    "a | b \\| c `code` ``` ```` $x$ \\",
    "# heading",
    "1. item",
    "- item",
    "--- ===",
]


def layout(folder, *arguments, **options):
    return command.layout(*arguments, cwd=folder, **options)


def package(name):
    """A module of deps/browser.txt, or a skip."""
    for folder in command.ROOT.glob(".deps/browser/lib/python3.*/site-packages"):
        site.addsitedir(str(folder.resolve()))
    return pytest.importorskip(name, reason=f"no {name}; `make setup-browser` installs it")


class Parser(HTMLParser):
    """Refuses an element that is not closed, or is closed out of turn."""

    VOID = ("br", "img", "input", "link", "meta", "wbr")

    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()
        self.open = []

    def handle_starttag(self, tag, attributes):
        self.builder.start(tag, dict(attributes))
        self.open.append(tag)
        if tag in self.VOID:
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


def tree(html):
    parser = Parser()
    parser.feed(f"<document>{html}</document>")
    assert not parser.open
    return parser.builder.close()


def text(element):
    return "".join(element.itertext()).strip()


def rows(table):
    return [[text(cell) for cell in row] for row in table.findall("tbody/tr")]
