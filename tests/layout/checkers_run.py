"""The languages that lay records out only when a program runs, and so only for this machine."""

import dataclasses
import keyword
import re
import sys
from pathlib import Path

from checker import BACKGROUND, WINDOWS, Checker, Probe, Refused, probes_of, values_for


class Python(Checker):
    language, file, promotes, forbidden = "python", "layouts.py", True, keyword.kwlist
    HELPERS = f"""import ctypes
import layouts as l

def offset(type, *steps):
    inner = offset(getattr(type(), steps[0]).__class__, *steps[1:]) if steps[1:] else 0
    return getattr(type, steps[0]).offset + inner

def filled(type):
    return type.from_buffer_copy(bytes([{BACKGROUND}]) * ctypes.sizeof(type))
"""

    def adapt(self, name):
        return re.sub("^__+", "_", name)

    def execute(self, *lines):
        return self.run(sys.executable, "-W", "error", self.write("run.py", self.HELPERS, *lines))

    def run_on_host(self, target, records):
        lines = [f'print("=", {text})' for text, _, _ in self.figures(records)]
        for probe in probes_of(records):
            place = f"v.{self.place(probe.record, probe.path)}"
            lines.append(
                f"v = filled(l.{self.type_name(probe.record)}); {place} = {probe.value}; "
                f'print("=", *bytes(v), {place})'
            )
        self.compare(self.execute(lines), records)

    def size(self, record):
        return f"ctypes.sizeof(l.{self.type_name(record)})"

    def offset(self, record, path):
        return f"offset(l.{self.type_name(record)}, *{self.steps(record, path)})"

    def field_size(self, record, path):
        *owners, name = self.steps(record, path)
        return f"type({'.'.join([f'l.{self.type_name(record)}()', *owners])}).{name}.size"


class CSharp(Checker):
    """The figures are those in memory; the marshaller's must be the same."""

    language, file, escape, has_empty_fields = "csharp", "Layouts.cs", "@{}", False
    COMPILER = ("csc.dll", "-unsafe", "-checked", "-langversion:12", "-warnaserror")
    USING = "using Layouts;"
    HELPERS = """
static long Agreed(long memory, long marshalled) => memory == marshalled ? memory : -1;
static long Size(Type t) =>
    t.IsPointer || t.IsFunctionPointer ? IntPtr.Size : RuntimeHelpers.SizeOf(t.TypeHandle);
static long Whole(Type t) => Agreed(Size(t), Marshal.SizeOf(t));
static Type Inner(Type t, params string[] steps) =>
    steps.Length == 0 ? t : Inner(t.GetField(steps[0]).FieldType, steps[1..]);
static long Offset(Type t, params string[] steps) {
    if (steps.Length == 0) return 0;
    var method = new DynamicMethod("offset", typeof(nint), [typeof(nint)]);
    var code = method.GetILGenerator();
    code.Emit(OpCodes.Ldarg_0); code.Emit(OpCodes.Ldflda, t.GetField(steps[0]));
    code.Emit(OpCodes.Conv_I); code.Emit(OpCodes.Ldarg_0);
    code.Emit(OpCodes.Sub); code.Emit(OpCodes.Ret);
    nint memory = Marshal.AllocHGlobal((int)Size(t));
    long found = method.CreateDelegate<Func<nint, nint>>()(memory);
    long offset = Agreed(found, Marshal.OffsetOf(t, steps[0]));
    return offset < 0 ? -1 : offset + Offset(Inner(t, steps[0]), steps[1..]);
}
static Span<byte> Bytes<T>(ref T v) where T : struct => MemoryMarshal.AsBytes(new Span<T>(ref v));
static T Like<T>(T old, long value) where T : struct => Unsafe.As<long, T>(ref value);
static void Show(Span<byte> all, long value) =>
    Console.WriteLine($"={string.Join(' ', all.ToArray())} {value}");
"""

    def find_tools(self):
        self.dotnet = Path(self.tool("dotnet")).resolve()
        root = self.dotnet.parent
        self.compilers = max(root.glob("sdk/*/Roslyn/bincore"), default=None) or self.tool(
            "The .NET SDK"
        )
        references = max(root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*"))
        self.references = [f"-r:{path}" for path in references.glob("*.dll")]
        self.version = references.parents[1].name

    def taken_in(self, record):
        return {record.name} if record.align else set()

    def invoke(self, *arguments):
        return self.run(
            self.dotnet,
            *arguments,
            DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1",
            DOTNET_EnableDiagnostics="0",
        )

    def build(self, compiler, *options):
        self.invoke(
            self.compilers / compiler,
            "-nologo",
            "-noconfig",
            "-nostdlib",
            *self.references,
            *options,
        )

    def symbols(self, target):
        return ["-define:TARGET_LINUX"] if target.startswith("linux") else []

    def execute(self, target, lines):
        self.build(
            *self.COMPILER, *self.symbols(target), "-target:library", "-out:Layouts.dll", self.file
        )
        spaces = ["", ".Reflection.Emit", ".Runtime.CompilerServices", ".Runtime.InteropServices"]
        self.write(
            "run.cs",
            [f"using System{name};" for name in spaces],
            self.USING,
            "LayoutCheck.Run();",
            lines,
            self.HELPERS,
        )
        self.build("csc.dll", "-unsafe", "-r:Layouts.dll", "-out:run.dll", "run.cs")
        framework = f'{{"name": "Microsoft.NETCore.App", "version": "{self.version}"}}'
        self.write("run.runtimeconfig.json", f'{{"runtimeOptions": {{"framework": {framework}}}}}')
        return self.invoke("run.dll")

    def run_on_host(self, target, records):
        lines = [f'Console.WriteLine("=" + {text});' for text, _, _ in self.figures(records)]
        for probe in probes_of(records):
            place = f"v.{self.place(probe.record, probe.path)}"
            lines.append(
                f"{{ var v = new {probe.record.name}(); Bytes(ref v).Fill({BACKGROUND});"
                f"{place} = Like({place}, unchecked((long)({probe.value}))); "
                f"Show(Bytes(ref v), (long){place}); }}"
            )
        self.compare(self.execute(target, lines), records)

    def arguments(self, record, path):
        return ", ".join(
            [f"typeof({record.name})", *(f'"{step[1:]}"' for step in self.steps(record, path))]
        )

    def size(self, record):
        return f"Whole(typeof({record.name}))"

    def offset(self, record, path):
        return f"Offset({self.arguments(record, path)})"

    def field_size(self, record, path):
        return f"Size(Inner({self.arguments(record, path)}))"


class VisualBasic(CSharp):
    """Visual Basic compiles the definitions, and the program in C# looks at them."""

    language, file, key, USING = "vb", "Layouts.vb", staticmethod(str.lower), ""
    COMPILER = (
        "vbc.dll",
        "-optionstrict+",
        "-warnaserror",
        "-vbruntime*",
        '-define:_MYTYPE="Empty"',
    )

    def taken_in(self, record):
        return set()

    def symbols(self, target):
        return ["-define:TARGET_LINUX=True"] if target.startswith("linux") else []


class Hsp(Checker):
    """Every integer goes through its macros. The runtime is 64-bit, and is told to play x86."""

    language, file, targets = "hsp", "layouts.as", WINDOWS

    def find_tools(self):
        self.compiler, self.runtime = self.tool("hspcmp"), self.tool("hsp3cl")

    def execute(self, target, lines):
        narrow = "#define global ctype layout_64_or_32(%1, %2) (%2)" if target == "x86" else ""
        show = ["#deffunc show var record, int size, int value", 'text = "="']
        show += [
            'repeat size : text += "" + peek(record, cnt) + " " : loop',
            "mes text + value",
            "return",
        ]
        self.write(
            "run.hsp", '#runtime "hsp3cl"', narrow, f'#include "{self.file}"', lines, "end", show
        )
        common = Path(self.compiler).parent / "common"
        output = self.run(self.compiler, "-i", "-u", f"--compath={common}/", "run.hsp")
        if "No error detected" not in output:
            raise Refused(output)
        return self.run(self.runtime, "run.ax")

    def macros(self, record):
        """The names that the file gives the record's size, and each field's macros."""
        section = self.text.split(f"\n; ---- {record.name}\n")[1].split("\n; ---- ")[0]
        blocks = [
            re.findall(r"^#define global (?:ctype )?(\w+)", block, re.M)
            for block in section.split("\n\n")
        ]
        names = re.findall(r"^; (\w+): .*\n#define", section, re.MULTILINE)
        fields = [names for names in blocks[1:] if names]
        return blocks[0][0], dict(zip(names[len(names) - len(fields) :], fields, strict=True))

    def compile_for(self, target, records):
        figures, lines, probes = [], [], []
        for record in records:
            size, fields = self.macros(record)
            figures.append((size, record.size))
            for path in record.paths():
                node = path[-1]
                if any(outer.name for outer in path[:-1]):
                    continue
                offset, *accessors = fields[node.name]
                figures += [] if node.width else [(offset, node.offset)]
                if node.width or (node.is_integer and node.size <= 8):
                    for probe, getter, setter in self.probes(record, node, accessors):
                        probes.append(probe)
                        lines.append(
                            f"dim st, {record.size // 4 + 1} : "
                            f"memset st, {BACKGROUND}, {record.size}"
                        )
                        mask = "" if node.width else f" & ${(1 << probe.path[-1].width) - 1:X}"
                        lines.append(
                            f"{setter} st, ${probe.value % 2**32:X} : "
                            f"show st, {record.size}, {getter}(st){mask}"
                        )
        lines += [f'if {name} != {value} : mes "wrong {name}"' for name, value in figures]
        output = self.execute(target, lines)
        if "wrong " in output:
            raise Refused(output[output.index("wrong ") :][:2000])
        self.compare(output, records, probes)

    @staticmethod
    def probes(record, node, accessors):
        """A field is one or two halves of at most 32 bits, which HSP holds signed."""
        first, width = (node.bit, node.width) if node.width else (8 * node.offset, 8 * node.size)
        for half in range((width + 31) // 32):
            part = dataclasses.replace(
                node, bit=first + 32 * half, width=min(width - 32 * half, 32)
            )
            for value in values_for(part.width, node.is_signed or part.width == 32):
                yield Probe(record, [part], value), *accessors[2 * half : 2 * half + 2]

    def run_on_host(self, target, records):
        self.compile_for(target, records)


class IronHsp(Checker):
    """No compiler: this lays the text out by the rules of IronHSP's design document."""

    language, file, targets, has_empty_fields = "ironhsp", "layouts.as", WINDOWS, False
    key = staticmethod(str.lower)

    def adapt(self, name):
        return name[:56]

    def type_name(self, record):
        """A long name is shortened, and a comment gives it whole."""
        return self.names[record.name]

    def compile_for(self, target, records):
        self.names = dict(re.findall(r"; (\w+): \d+ bytes.*? global (\w+)", self.text, re.DOTALL))
        kept = r"\1" if target == "x64" else r"\2"
        text = re.sub(r"#ifdef _HSP64\n(.*?)#else\n(.*?)#endif\n", kept, self.text, flags=re.DOTALL)
        sizes = {"byte": 1, "short": 2, "int": 4, "int64": 8, "float": 4, "double": 8}
        sizes["intptr"] = 8 if target == "x64" else 4
        self.types = {name: (size, size, {}) for name, size in sizes.items()}
        pattern = r"^#def(struct|union) global (\w+)(?:, pack=(\d+))?\n(.*?)^#end"
        for kind, name, pack, body in re.findall(pattern, text, re.MULTILINE | re.DOTALL):
            end, widest, fields = 0, 1, {}
            for type, field, count in re.findall(r"#field (\w+) (\w+)(?: (\d+))?", body):
                size, align = (
                    self.types[type][0] * int(count or 1),
                    min(self.types[type][1], int(pack or 8)),
                )
                offset = -(-end // align) * align if kind == "struct" else 0
                fields[field] = (offset, size, type)
                end, widest = max(end, offset + size), max(widest, align)
            self.types[name] = (-(-end // widest) * widest, widest, fields)
        if faults := [label for found, value, label in self.figures(records) if found != value]:
            raise Refused(f"wrong {faults[:30]}")

    def run_on_host(self, target, records):
        self.compile_for(target, records)

    def fields_along(self, record, path):
        type = self.type_name(record)
        for step in self.steps(record, path):
            offset, size, type = self.types[type][2][step]
            yield offset, size

    def size(self, record):
        return self.types[self.type_name(record)][0]

    def offset(self, record, path):
        return sum(offset for offset, _ in self.fields_along(record, path))

    def field_size(self, record, path):
        return list(self.fields_along(record, path))[-1][1]
