"""Finds the code in the README and docs/*.md, and makes programs of the C fragments."""

import os
import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("DRX_BIN", ROOT / "build/bin/drx")).absolute().parents[1]
FENCE = re.compile(r"^( *)(```+|~~~+) *([^\s`]*).*\n((?:.*\n)*?) *\2", re.MULTILINE)
ALIASES = {"c++": "cpp", "py": "python", "python3": "python"}
ALIASES |= dict.fromkeys(("bash", "shell", "console"), "sh")
# What a fragment has to have outside any function.
FILE_SCOPE = re.compile(
    r"^#include.*|^static [^=;\n]*\([^;{]*(\{.*\}$|\n\{\n(?s:.*?)\n\})", re.MULTILINE
)
SLOT = re.compile(r"^ *@ (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str
    file_name: str  # from "Save this as `NAME`" just above it, or a first line of "// NAME"

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def pages():
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in FENCE.finditer(text):
        before, code = text[: match.start()], textwrap.dedent(match[4])
        paragraph = before.rstrip().rpartition("\n\n")[2]
        name = re.search(r"[Ss]ave this as\s`(.+?)`", paragraph) or re.match(
            r"// (\S+\.\w+)\n", code
        )
        language = ALIASES.get(match[3].lower(), match[3].lower())
        yield Block(page, before.count("\n") + 2, language, code, name[1] if name else "")


def commands(block):
    """The block's lines that run drx."""
    for line in block.text.replace("\\\n", " ").splitlines():
        command = line.removeprefix("$ ")
        if re.match(r"(\w+=\S* )*(build/bin/)?drx ", command):
            yield command


def compiler(language):
    name, default, standard = {"c": ("CC", "cc", "c11"), "cpp": ("CXX", "c++", "c++17")}[language]
    folders = [f"-I{ROOT / 'include'}", "-idirafter", str(ROOT / ".deps/build/include")]
    return [*shlex.split(os.environ.get(name, default)), f"-std={standard}", *folders]


def status_checks():
    """Macros by which a failed call ends the program, since fragments leave the checks out."""
    headers = "".join(path.read_text() for path in ROOT.glob("include/directrix/*.h"))
    names = re.findall(r"^DRX_API drx_status\s+(\w+)", headers, re.MULTILINE)
    return "".join(f"#define {name}(...) checked({name}(__VA_ARGS__))\n" for name in names)


def program(fragments, context):
    """`context` with each line "@ TEXT" replaced by the fragment that holds TEXT."""
    outside = []

    def fill(slot):
        matching = [block for block in fragments if slot[1] in block.text]
        assert len(matching) == 1, f"'{slot[1]}' must be in one fragment, and is in {len(matching)}"
        block = matching[0]
        outside.extend(match[0] for match in FILE_SCOPE.finditer(block.text))
        body = FILE_SCOPE.sub(lambda match: "\n" * match[0].count("\n"), block.text)
        return f'#line {block.line} "{block.page}"\n{body}\nputs("ran {block}");\n#line 1 "context"'

    body = SLOT.sub(fill, context)
    return "\n".join([f'#include "{HERE / "prelude.h.in"}"', status_checks(), *outside, body])
