"""What the checks of all languages share: finding tools, spelling names and choosing values."""

import itertools
import os
import shutil
import subprocess
from dataclasses import dataclass

import pytest
from command import ROOT
from oracle import Node, c_path

PINNED = ROOT / ".deps/dialects"
CROSS = ROOT / ".deps/cross"
WINDOWS = ("x64", "x86")
BACKGROUND = 0xA5


class Refused(Exception):
    """A compiler or a program found a fault."""


@dataclass
class Probe:
    """Sets a bitfield in a record full of BACKGROUND, then prints its bytes and the field."""

    record: Node
    path: list[Node]
    value: int

    @property
    def expected(self):
        node, size = self.path[-1], self.record.size
        mask = (1 << node.width) - 1
        bits = int.from_bytes(bytes([BACKGROUND]) * size, "little")
        bits = bits & ~(mask << node.bit) | (self.value & mask) << node.bit
        return [*bits.to_bytes(size, "little"), self.value]


def values_for(width, is_signed):
    """Two values with opposite bits, so each bit is both set and cleared."""
    pattern = 0x9E3779B97F4A7C15 >> (64 - width)
    high = pattern - (1 << width) if is_signed else pattern
    return high, pattern ^ ((1 << width) - 1)


def probes_of(records):
    return [
        Probe(record, path, value)
        for record in records
        for path in record.paths()
        if path[-1].width
        for value in values_for(path[-1].width, path[-1].is_signed)
    ]


def same_bits(a, b):
    """Programs print 64-bit integers signed or unsigned, as they find easier."""
    return [n % 2**64 for n in a] == [n % 2**64 for n in b]


class Checker:
    """Checks one file of definitions, in a folder of its own."""

    language = file = ""
    targets = ()  # those that its compiler can check without running anything
    promotes = False  # the members of an anonymous member are reached directly
    has_empty_fields = True
    keeps_alignment = False
    forbidden = ()  # the names in the headers under test that get a suffix
    escape = "{}"
    setter = "Set{}"

    def __init__(self, folder, case):
        self.folder = folder
        self.find_tools()
        self.text = case.definitions(self.language)
        (folder / self.file).write_text(self.text, encoding="utf-8")

    def find_tools(self):
        pass

    def tool(self, name):
        path = f"{PINNED / 'bin'}:{PINNED / 'lib/dotnet'}:{os.environ['PATH']}"
        return shutil.which(name, path=path) or pytest.skip(f"{name} is not installed")

    def run(self, *command, **variables):
        result = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=600,
        )
        if result.returncode:
            raise Refused(result.stdout[:6000])
        return result.stdout

    def write(self, name, *parts):
        lines = [line for part in parts for line in ([part] if isinstance(part, str) else part)]
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return name

    # Names, by the rules of docs/dialects.md

    def adapt(self, name):
        return name

    def key(self, name):
        return name

    def claim(self, taken, name):
        stem = self.adapt(name)
        for suffix in itertools.chain(["", "_"], (f"_{n}" for n in itertools.count(2))):
            key = self.key(stem + suffix)
            if key not in taken and key not in self.forbidden:
                taken.add(key)
                return stem + suffix

    def taken_in(self, record):
        return set()

    def names_in(self, owner):
        """The name of each child, and under (child, "set") that of a bitfield's setter."""
        taken = self.taken_in(owner)
        names = {node: self.claim(taken, node.name) for node in owner.children if node.name}
        count = itertools.count(1)
        for node in owner.children:
            if not node.name:
                names[node] = self.claim(taken, f"Anonymous{next(count)}".removesuffix("1"))
            elif node.width:
                names[node, "set"] = self.claim(taken, self.setter.format(node.name))
        return names

    def steps(self, record, path):
        return [
            self.escape.format(self.names_in(owner)[node])
            for owner, node in zip([record, *path], path, strict=False)
            if node.name or not self.promotes
        ]

    def place(self, record, path):
        return ".".join(self.steps(record, path))

    def setter_of(self, probe):
        owner = [probe.record, *probe.path][-2]
        name = self.names_in(owner)[probe.path[-1], "set"]
        return ".".join([*self.steps(probe.record, probe.path[:-1]), name])

    def type_name(self, record):
        return self.escape.format(self.adapt(record.name))

    # Checks

    def figures(self, records):
        """Each expression of the language, what clang says it is, and a label."""
        for record in records:
            if record.size:
                yield self.size(record), record.size, f"size of {record.name}"
            if self.keeps_alignment:
                yield self.align(record), record.align, f"alignment of {record.name}"
            for path in record.paths():
                node, label = path[-1], f"{record.name}.{c_path(path)}"
                if not node.width and (node.size or self.has_empty_fields):
                    yield self.offset(record, path), node.offset, f"offset of {label}"
                if node.size:
                    yield self.field_size(record, path), node.size, f"size of {label}"

    def compare(self, output, records, probes=None):
        """Lines with a "=" hold the figures, unless the compiler checked them, then the probes."""
        wanted = (
            [([value], label) for _, value, label in self.figures(records)]
            if not self.targets
            else []
        )
        for probe in probes_of(records) if probes is None else probes:
            wanted.append(
                (probe.expected, f"{probe.record.name}.{c_path(probe.path)} = {probe.value}")
            )
        lines = [line[1:].split() for line in output.splitlines() if line.startswith("=")]
        assert len(lines) == len(wanted), output[-2000:]
        faults = [
            f"{label}: {' '.join(line)}, not {expected}"
            for line, (expected, label) in zip(lines, wanted, strict=True)
            if not same_bits(map(int, line), expected)
        ]
        if faults:
            raise Refused("\n".join(faults[:30]))

    def compile_for(self, target, records):
        """Raises Refused unless the compiler agrees with `records` on that target."""
        raise NotImplementedError

    def run_on_host(self, target, records):
        """The same for what a program finds on this machine, which stands for `target`."""
        raise NotImplementedError
