"""Writes the API reference, one HTML page, from the public headers and their comments."""

import argparse
import html
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIRST = ("directrix.h", "core.h")
# Include guards, and the wrappers for C++.
SCAFFOLDING = re.compile(
    r'^(#(if|else|endif|include).*|#define DIRECTRIX_\w+|#define DRX_API.*|extern "C" \{'
    r"|namespace drx\n\{|\} // namespace drx|struct \w+;|\}(?=\n#endif))$",
    re.MULTILINE,
)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
TOKEN = re.compile(r"/\*.*?\*/|[{};]", re.DOTALL)
MACRO = re.compile(r"#define(.*\\\n)*.*")
# The first of these that matches a declaration gives its name.
NAMES = (r"^#define (\w+)", r"\} (\w+);$", r"^enum\s*\{\s*(\w+)", r"(\w+)\(", r"(\w+);$")
STYLE = """
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: auto; padding: 1rem; }
pre { background: #8881; padding: .6rem; overflow-x: auto; font-size: 14px; }
h2 { border-bottom: 1px solid #888; margin-top: 3rem; }
h3 { font: bold 1rem monospace; margin: 2rem 0 .5rem; }
nav a { margin-right: 1em; font-family: monospace; display: inline-block; }
a { text-decoration: none; }
i { opacity: .7; }
"""


@dataclass
class Item:
    """A declaration with the comment above it, or a comment that stands alone."""

    comment: str
    code: str = ""

    @property
    def name(self) -> str:
        bare = COMMENT.sub("", self.code).strip()
        matches = (re.search(pattern, bare) for pattern in NAMES)
        return next((match[1] for match in matches if match), "")


def declaration_end(text: str) -> int:
    if macro := MACRO.match(text):
        return macro.end()
    depth = 0
    for token in TOKEN.finditer(text):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        ends_body = token[0] == "}" and text[token.end()] == "\n"
        if depth == 0 and (token[0] == ";" or ends_body):
            return text.index("\n", token.end())
    raise ValueError(f"this declaration has no end: {text[:60]}")


def parse(header: Path) -> Iterator[Item]:
    text = SCAFFOLDING.sub("", header.read_text(encoding="utf-8"))
    while text := text.lstrip():
        comment = ""
        if match := COMMENT.match(text):
            lines = re.sub(r"^(/\*\*? ?| \*(?!/) ?)|\s*\*/$", "", match[0], flags=re.MULTILINE)
            comment, text = lines.strip("\n"), text[match.end() + 1 :]
        end = 0 if text.startswith(("\n", "/*")) else declaration_end(text)
        if end or not re.match("clang-format|Generated:|End of generated", comment):
            yield Item(comment, text[:end])
        text = text[end:]


class Page:
    def __init__(self, headers: dict[str, list[Item]]) -> None:
        self.headers = headers
        self.anchors = {name: name for name in headers}
        for item in (item for items in headers.values() for item in items if item.code):
            enumerators = re.findall(r"\b([A-Z]\w+) =", item.code) if "enum " in item.code else []
            for name in (item.name, *enumerators):
                if name.lower().startswith(("drx_", "dml_", "d3d12_")):
                    self.anchors[name] = item.name

    def linked(self, text: str, own: str) -> str:
        def link(word: re.Match[str]) -> str:
            anchor = self.anchors.get(word[0], own)
            return word[0] if anchor == own else f'<a href="#{anchor}">{word[0]}</a>'

        return re.sub(r"\w+(\.h\b)?", link, html.escape(text, quote=False))

    def prose(self, item: Item) -> Iterator[str]:
        for paragraph in filter(None, item.comment.split("\n\n")):
            text = re.sub(r"`(.+?)`", r"<code>\1</code>", self.linked(paragraph, item.name))
            is_aligned = "  " in paragraph
            yield f"<pre>{textwrap.dedent(text)}</pre>" if is_aligned else f"<p>{text}</p>"

    def entry(self, item: Item, seen: set[str]) -> Iterator[str]:
        if not item.code:
            yield from self.prose(item)
            return
        yield "<section>" if item.name in seen else f'<section id="{item.name}">'
        seen.add(item.name)
        code = COMMENT.sub(r"<i>\g<0></i>", self.linked(item.code, item.name))
        yield f"<h3>{item.name}</h3>\n<pre>{code}</pre>"
        yield from self.prose(item)
        yield "</section>"

    def lines(self) -> Iterator[str]:
        yield '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">'
        yield '<meta name="viewport" content="width=device-width">'
        yield f"<title>Directrix C API</title>\n<style>{STYLE}</style>\n<h1>Directrix C API</h1>"
        yield navigation(list(self.headers))
        seen: set[str] = set()
        for name, (summary, *items) in self.headers.items():
            yield f'<h2 id="{name}">{name}</h2>'
            yield from self.entry(summary, seen)
            yield navigation([item.name for item in items if item.code.startswith("DRX_API")])
            for item in items:
                yield from self.entry(item, seen)


def navigation(anchors: list[str]) -> str:
    return "<nav>" + " ".join(f'<a href="#{name}">{name}</a>' for name in anchors) + "</nav>"


def write_reference(output: Path) -> None:
    paths = sorted(
        ROOT.glob("include/directrix/*.h"),
        key=lambda path: ((*FIRST, path.name).index(path.name), "_types" in path.name, path.name),
    )
    page = Page({path.name: list(parse(path)) for path in paths})
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text("\n".join(page.lines()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    write_reference(parser.parse_args().output)
