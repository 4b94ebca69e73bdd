"""Layouts as clang itself reports them, for the commands that `drx layout --verbose` shows.

Only the records' names come from the command. Their fields and every figure come from clang.
"""

import json
import re
import shlex
import subprocess
from dataclasses import dataclass, field

from command import ROOT, layout

CLANG = ROOT / ".deps/layout/bin/clang-22"
TRIPLES = {
    "x64": "x86_64-pc-windows-msvc",
    "x86": "i686-pc-windows-msvc",
    "arm64": "aarch64-pc-windows-msvc",
    "linux-x64": "x86_64-linux-gnu",
    "linux-x86": "i686-linux-gnu",
    "linux-arm64": "aarch64-linux-gnu",
}
# Of __builtin_classify_type.
INTEGER_CLASSES, UNION_CLASS = range(1, 6), 13
# "  4:0-19 |     UINT Third": offset, bits, depth, type and name.
LINE = re.compile(r" *(\d+)(:\d*-\d*)? \|( +)(.*) (\w*)$")
PRELUDE = """
#ifdef __cplusplus
#define TYPE_OF(bitfield, T) decltype(bitfield)
#define IS_ENUM(T) __is_enum(T)
extern const unsigned long long figures[];
#else
#define TYPE_OF(bitfield, T) T
enum other_enum { OTHER_ENUM = -1 };
#define IS_ENUM(T) \\
    (__builtin_types_compatible_p(T, int) && !__builtin_types_compatible_p(T, enum other_enum))
#endif
"""


@dataclass(eq=False)
class Node:
    """A record, or a field. Only a type with no name of its own has its fields below it."""

    name: str  # empty for an anonymous member
    type: str
    offset: int  # in the outermost record
    size: int = 0
    align: int = 0  # of the outermost record
    bit: int = 0  # a bitfield's first, in the outermost record
    width: int = 0
    is_signed: bool = False  # of a bitfield; the enums among them have no negative value
    is_union: bool = False
    is_integer: bool = False  # or a pointer
    children: list["Node"] = field(default_factory=list)

    def paths(self):
        """Each named field, as the nodes that lead to it."""
        for child in self.children:
            if child.name:
                yield [child]
            for path in child.paths():
                yield [child, *path]


def c_path(path):
    return ".".join(node.name for node in path if node.name)


def clang(arguments, text, *options):
    command = [CLANG, *arguments, *options, "-"]
    result = subprocess.run(command, input=PRELUDE + text, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:3000]
    return result.stdout


def read_tree(name, dump):
    dump = dump.replace(" (empty)", "").replace(" (base)", " BASE")
    lines = [match for line in dump.splitlines() if (match := LINE.match(line))]
    record = Node(name, lines[0][4], 0)
    open_nodes = {len(lines[0][3]): record}
    for line in lines[1:]:
        offset, bits, depth = int(line[1]), re.findall(r"\d+", line[2] or ""), len(line[3])
        open_nodes = {level: node for level, node in open_nodes.items() if level < depth}
        if depth - 2 not in open_nodes or (line[2] and not line[5]):
            continue
        if line[5] == "BASE":
            open_nodes[depth] = open_nodes[depth - 2]
            continue
        node = Node(line[5], line[4], offset)
        if bits:
            node.bit, node.width = 8 * offset + int(bits[0]), int(bits[1]) - int(bits[0]) + 1
        open_nodes[depth - 2].children.append(node)
        node.is_union = node.type.startswith("union ")
        if not node.name or re.search(r"\((unnamed|anonymous)[^()]*\)$", node.type):
            open_nodes[depth] = node
    return record


def questions(record, spelling):
    """Each figure that the dump lacks: where it goes, and the expression for it."""
    value = f"(*({spelling} *)0)"
    yield record, "size", f"sizeof({spelling})"
    yield record, "align", f"_Alignof({spelling})"
    yield record, "is_union", f"__builtin_classify_type({value}) == {UNION_CLASS}"
    for path in record.paths():
        node, place = path[-1], f"{value}.{c_path(path)}"
        if node.width:
            type = f"TYPE_OF({place}, {node.type})"
            yield node, "is_signed", f"({type})-1 < ({type})0 && !IS_ENUM({type})"
        elif not node.type.endswith("[]"):
            yield node, "size", f"sizeof({place})"
            if "[" not in node.type:
                yield (
                    node,
                    "is_integer",
                    f"__builtin_classify_type({place}) <= {INTEGER_CLASSES[-1]}",
                )


def measure(arguments, spellings):
    """The records of one target. `spellings` gives each name as code must write it."""
    probes = "".join(
        f"struct probe_{name} {{ {spelling} it; }}; "
        f"int size_{name} = sizeof(struct probe_{name});\n"
        for name, spelling in spellings.items()
    )
    dump = clang(arguments, probes, "-fsyntax-only", "-Xclang", "-fdump-record-layouts")
    trees = dict(re.findall(r"\| struct probe_(\w+)\n(.*?)\[sizeof", dump, re.DOTALL))
    records = [read_tree(name, trees[name]) for name in spellings]

    asked = [item for record in records for item in questions(record, spellings[record.name])]
    # Windows has macros with the names of fields, such as GetObject.
    names = {path[-1].name for record in records for path in record.paths()}
    text = "".join(f"#undef {name}\n" for name in sorted(names) if name != "defined")
    text += "const unsigned long long figures[] = {" + ",\n".join(item[2] for item in asked) + "};"
    assembly = clang(arguments, text, "-S", "-emit-llvm", "-o", "-")
    figures = re.findall(r"i64 (\d+)", re.search(r"^@.*figures.*", assembly, re.MULTILINE)[0])
    for (node, key, _), figure in zip(asked, figures, strict=True):
        setattr(node, key, int(figure))
    return records


class Case:
    """What some arguments of the command select, with clang's layouts of it by target."""

    def __init__(self, *arguments):
        self.arguments = arguments
        result = layout("--json", "--lang", "none", "--verbose", *arguments)
        listing = json.loads(result.stdout)
        commands = [
            shlex.split(line) for line in result.stderr.splitlines() if line[:6] == "clang "
        ]
        self.records = {}
        for target in listing["targets"]:
            last = [words for words in commands if f"--target={TRIPLES[target]}" in words][-1]
            spellings = {
                record["name"]: record["spelling"]
                for record in listing["records"]
                if target in record["targets"] and record["spelling"]
            }
            self.records[target] = measure(last[2:-1], spellings)

    def definitions(self, language):
        return layout("--lang", language, "--format", "code", *self.arguments).stdout
