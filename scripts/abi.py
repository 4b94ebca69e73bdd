"""Compares the public API with the baseline, a copy of the headers that programs were built on.

Both sets of headers go through the same parser and compiler, so the baseline needs no list of its
own. Additions pass. See docs/compatibility.md.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from check_layers import code
from pycparser import CParser, c_ast, c_generator  # type: ignore

ROOT = Path(__file__).resolve().parents[1]
# The parser only has to know that these are types. The compiler measures the real ones.
OUTSIDE_TYPES = re.compile(r"\b(?:Vk\w+|PFN_\w+|u?int\d+_t|size_t|wchar_t)\b")
NUMBER_MACRO = re.compile(r"^#define ((?:DRX|DML|D3D12)_\w+) +(\(*-?(?:\d|U?INT\d).*)", re.M)


@dataclass
class Member:
    type: str
    offset: int = 0
    size: int = 0

    def __str__(self) -> str:
        return f"{self.type} ({self.size} bytes at {self.offset})"


@dataclass
class Record:
    members: dict[str, Member]
    size: int = 0


@dataclass
class Api:
    functions: dict[str, str] = field(default_factory=dict)
    typedefs: dict[str, str] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)  # by "struct NAME" or "union NAME"


def run_compiler(include: Path, after: str, *flags: str) -> str:
    """Runs the C compiler on all the headers and then `after`."""
    headers = sorted(include.glob("directrix/*.h"))
    source = "".join(f"#include <directrix/{header.name}>\n" for header in headers) + after
    command = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", f"-I{include}"]
    command += ["-idirafter", str(ROOT / ".deps/build/include"), *flags, "-x", "c", "-"]
    return subprocess.check_output(command, input=source, text=True)


def own_text(include: Path) -> str:
    """The preprocessed headers with their #define lines, less all that they include."""
    kept, ours = [], False
    for line in run_compiler(include, "", "-E", "-dD", "-D__attribute__(x)=").splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = Path(marker[1]).parent.name == "directrix"
        elif ours:
            kept.append(line)
    return "\n".join(kept)


def descend(node: Any) -> Iterator[Any]:
    yield node
    for child in node:
        yield from descend(child)


def spell(declared: Any) -> str:
    """A type as C writes it, with no names or bodies. It takes them out of the tree."""
    for node in descend(declared):
        if isinstance(node, c_ast.TypeDecl):
            node.declname = None
        elif isinstance(node, c_ast.Struct | c_ast.Union):
            node.decls = None
        elif isinstance(node, c_ast.Enum):
            node.values = None
    return str(c_generator.CGenerator().visit(c_ast.Typename(None, [], None, declared)))


def members_of(record: Any) -> Iterator[tuple[str, Member]]:
    for member in record.decls:
        if member.name:
            yield member.name, Member(spell(member.type))
        else:
            yield from members_of(member.type)


def parse(text: str) -> Api:
    api = Api()
    for name, _ in NUMBER_MACRO.findall(text):
        if not name.startswith("DRX_VERSION_"):
            api.constants[name] = 0
    text = re.sub(r"^#.*", "", text, flags=re.M)
    outside = set(OUTSIDE_TYPES.findall(text))
    tree = CParser().parse("".join(f"typedef int {name};" for name in outside) + text)
    for node in list(descend(tree)):
        if isinstance(node, c_ast.Enumerator):
            api.constants[node.name] = 0
        elif isinstance(node, c_ast.Struct | c_ast.Union) and node.name and node.decls:
            kind = type(node).__name__.lower()
            api.records[f"{kind} {node.name}"] = Record(dict(members_of(node)))
    for node in tree.ext[len(outside) :]:
        if isinstance(node, c_ast.Typedef):
            api.typedefs[node.name] = spell(node.type)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            api.functions[node.name] = spell(node.type)
    return api


def evaluate(include: Path, expressions: list[str]) -> Iterator[int]:
    lines = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/measure"
        run_compiler(include, f"#include <stdio.h>\nint main(void) {{\n{lines}}}\n", "-o", program)
        return map(int, subprocess.check_output([program]).split())


def read_api(include: Path) -> Api:
    api = parse(own_text(include))
    expressions = list(api.constants)
    for tag, record in api.records.items():
        expressions.append(f"sizeof({tag})")
        for name in record.members:
            expressions += [f"offsetof({tag}, {name})", f"sizeof (({tag} *)0)->{name}"]
    values = evaluate(include, expressions)
    api.constants = {name: next(values) for name in api.constants}
    for record in api.records.values():
        record.size = next(values)
        for member in record.members.values():
            member.offset, member.size = next(values), next(values)
    return api


def changes(prefix: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    for name, value in old.items():
        if name not in new:
            yield f"{prefix}{name} is gone"
        elif new[name] != value:
            yield f"{prefix}{name} was {value}, and is {new[name]}"


def record_breaks(tag: str, old: Record, new: Record) -> Iterator[str]:
    kept = dict(old.members)
    spare = kept.pop("reserved", Member(""))
    yield from changes(f"{tag}: ", kept, new.members)
    # Microsoft's structs carry no size, so they cannot grow.
    if new.size != old.size and not (new.size > old.size and tag.startswith("struct drx_")):
        yield f"{tag} had {old.size} bytes, and has {new.size}"
    if not tag.startswith("struct drx_") or tag.endswith("_info"):
        return
    for name, member in new.members.items():
        is_spare = spare.offset <= member.offset <= spare.offset + spare.size - member.size
        if name not in kept and member.offset < old.size and not is_spare:
            yield f"{tag}: the new {name} lies in bytes that old programs do not leave zero"


def api_breaks(old: Api, new: Api) -> Iterator[str]:
    yield from changes("function ", old.functions, new.functions)
    yield from changes("type ", old.typedefs, new.typedefs)
    yield from changes("constant ", old.constants, new.constants)
    for tag, record in old.records.items():
        if tag in new.records:
            yield from record_breaks(tag, record, new.records[tag])
        else:
            yield f"{tag} is gone"


def export_breaks(old: Api, library: Path) -> Iterator[str]:
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    exported = {line.split()[-1] for line in listing.splitlines()}
    for name in sorted(old.functions.keys() - exported):
        yield f"{library.name} does not export {name}"


def find_breaks(baseline: Path, include: Path, library: Path) -> list[str]:
    old = read_api(baseline)
    if not old.functions:
        return [f"{baseline} declares no function"]
    gone = [
        f"header {header.name} is gone"
        for header in sorted(baseline.glob("directrix/*.h"))
        if not (include / "directrix" / header.name).exists()
    ]
    return [*gone, *api_breaks(old, read_api(include)), *export_breaks(old, library)]


def refresh(baseline: Path, include: Path) -> None:
    """Copies the headers without their comments, so that only a change of the API shows."""
    (baseline / "directrix").mkdir(parents=True, exist_ok=True)
    for header in baseline.glob("directrix/*.h"):
        header.unlink()
    for header in include.glob("directrix/*.h"):
        lines = (line.rstrip() for line in code(header).splitlines())
        text = "".join(f"{line}\n" for line in lines if line)
        note = "/* Written by make abi-baseline. Do not edit. */\n"
        (baseline / "directrix" / header.name).write_text(note + text, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the built libdirectrix.so")
    parser.add_argument("--include", type=Path, default=ROOT / "include")
    parser.add_argument("--baseline", type=Path, default=ROOT / "tests/abi/baseline")
    parser.add_argument("--refresh", action="store_true", help="make the headers the baseline")
    parser.add_argument("--unreleased", action="store_true", help="refresh even after a break")
    options = parser.parse_args()
    if options.unreleased and not options.refresh:
        parser.error("--unreleased needs --refresh")

    breaks = find_breaks(options.baseline, options.include, options.library)
    for text in breaks:
        print(text, file=sys.stderr)
    if breaks and not options.unreleased:
        print(
            "error: this breaks programs built on the baseline. Only if it was never released, "
            "run: make abi-baseline ARGS=--unreleased",
            file=sys.stderr,
        )
        return 1
    if options.refresh:
        refresh(options.baseline, options.include)
    print("The baseline is refreshed." if options.refresh else "The API keeps to the baseline.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
