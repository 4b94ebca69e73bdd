"""The languages whose compilers lay records out for another target."""

import re

from checker import BACKGROUND, CROSS, WINDOWS, Checker, Refused, probes_of
from oracle import CLANG, TRIPLES, c_path, measure

CPUS = {"x64": 0, "x86": 1, "arm64": 2}


def by_cpu(target, *names):
    return names[CPUS[target.removeprefix("linux-")]]


def system_of(target):
    return "linux" if target.startswith("linux") else "windows"


class C(Checker):
    language, file, targets = "c", "layouts.h", tuple(TRIPLES)

    def compile_for(self, target, records):
        """Clang reports our records as it did the header's, bitfields and alignment included."""
        options = [f"--target={TRIPLES[target]}", "-xc", "-std=c11", "-ffreestanding"]
        self.run(CLANG, *options, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", self.file)
        options += ["-w", "-include", self.folder / self.file]
        ours = measure(options, {record.name: record.name for record in records})
        faults = []
        for record, restated in zip(records, ours, strict=True):
            faults += [(record.name, line) for line in self.facts(record) - self.facts(restated)]
        if faults:
            raise Refused(f"the definitions lack {faults[:30]}")

    @staticmethod
    def facts(record):
        """Fields of a named type are not listed, and ours all have names, so they are left out."""
        facts = {("", record.size, record.align)}
        for path in record.paths():
            if not any(node.name for node in path[:-1]):
                node = path[-1]
                facts.add((node.name, node.offset, node.size, node.bit, node.width, node.is_signed))
        return facts

    def run_on_host(self, target, records):
        lines = [
            f'_Static_assert({text} == {value}, "{label}");'
            for text, value, label in self.figures(records)
        ]
        # This machine's compiler packs bitfields as Linux does, unless it is told.
        flags = [] if target.startswith("linux") else ["-mms-bitfields"]
        self.write("check.c", f'#include "{self.file}"', lines)
        self.run(self.tool("cc"), "-std=c11", *flags, "-fsyntax-only", "check.c")

    def size(self, record):
        return f"sizeof({record.name})"

    def offset(self, record, path):
        return f"offsetof({record.name}, {c_path(path)})"

    def field_size(self, record, path):
        return f"sizeof((({record.name} *)0)->{c_path(path)})"


class Rust(Checker):
    language, file, setter, targets = "rust", "layouts.rs", "set_{}", WINDOWS
    forbidden, escape = ("self", "Self"), "r#{}"
    SIZE_OF = "const fn size<T, F>(_: fn(&T) -> *const F) -> usize { size_of::<F>() }"

    def find_tools(self):
        self.rustc = self.tool("rustc")

    def compile_for(self, target, records):
        if not (CROSS / "rust").is_dir():
            self.tool("Rust's core for Windows")
        options = ["--target", TRIPLES[target], "--sysroot", CROSS / "rust", "--emit=metadata"]
        self.build("#![no_std]", records, [], "--crate-type=lib", *options)

    def build(self, first, records, rest, *options):
        lines = [
            f'const _: () = assert!({text} == {value}, "{label}");'
            for text, value, label in self.figures(records)
        ]
        head = ["#![allow(unused)] #[deny(unused_imports, unused_unsafe, unused_parens)]"]
        head += ["pub mod layouts;", "use layouts::*;", "use core::mem::offset_of;", self.SIZE_OF]
        self.run(
            self.rustc, "--edition=2024", *options, self.write("check.rs", first, head, lines, rest)
        )

    def run_on_host(self, target, records):
        lines = [
            f"let mut v: {self.type_name(p.record)} = "
            f"core::mem::transmute([{BACKGROUND}u8; {p.record.size}]);"
            f"v.{self.setter_of(p)}({p.value}); "
            f"show(&v, v.{self.place(p.record, p.path)}() as i128);"
            for p in probes_of(records)
        ]
        show = """unsafe fn show<T>(v: &T, value: i128) {
            print!("=");
            for i in 0..size_of::<T>() { print!("{} ", *(v as *const T as *const u8).add(i)); }
            println!("{value}");
        }"""
        self.build("", records, [show, "fn main() { unsafe {", *lines, "} }"], "-Clinker=cc")
        self.compare(self.run("./check"), records)

    def size(self, record):
        return f"size_of::<{self.type_name(record)}>()"

    def offset(self, record, path):
        return f"offset_of!({self.type_name(record)}, {self.place(record, path)})"

    def field_size(self, record, path):
        address = f"&raw const v.{self.place(record, path)}"
        return f"size(|v: &{self.type_name(record)}| unsafe {{ {address} }})"


class Go(Checker):
    language, file, targets, has_empty_fields = "go", "layouts.go", WINDOWS, False
    HOST = """
func fill(p unsafe.Pointer, size uintptr) {
    for i := uintptr(0); i < size; i++ { *(*byte)(unsafe.Add(p, i)) = BACKGROUND }
}
func show(p unsafe.Pointer, size uintptr, value int64) {
    print("=")
    for i := uintptr(0); i < size; i++ { print(*(*byte)(unsafe.Add(p, i)), " ") }
    println(value)
}""".replace("BACKGROUND", str(BACKGROUND))

    def find_tools(self):
        self.go = self.tool("go")
        self.view = "View64"

    def adapt(self, name):
        return "X" + name if name[0] == "_" else name[0].upper() + name[1:]

    def checks(self, target, records):
        self.view = "View32" if target.endswith("x86") else "View64"
        self.viewed = set(re.findall(r"^func \(s \*(\w+)\) View64\(", self.text, re.MULTILINE))
        self.types = {
            (owner, name): type
            for owner, body in re.findall(r"^type (\w+) struct {(.*?)^}", self.text, re.M | re.S)
            for name, type in re.findall(r"^\t(\w+) +(\w+)", body, re.MULTILINE)
        } | {
            (owner, name): type
            for owner, name, type in re.findall(
                r"^func \(s \*(\w+)\) (\w+)\(\) \*(\w+)", self.text, re.M
            )
        }
        return [
            f"var _ [{value}]byte = [{text}]byte{{}} // {label}"
            for text, value, label in self.figures(records)
        ]

    def walk(self, record, path, value):
        """The expression for a field, and those of the offsets that lead to it."""
        type, offsets = self.type_name(record), []
        for owner, node, step in zip([record, *path], path, self.steps(record, path), strict=False):
            if type in self.viewed:
                value, type = f"{value}.{self.view}()", self.types[type, self.view]
            is_method = owner.is_union and not node.width
            value = f"(*{value}.{step}())" if is_method else f"{value}.{step}"
            offsets += [] if owner.is_union else [f"unsafe.Offsetof({value})"]
            type = self.types.get((type, step))
        return value, offsets

    def invoke(self, *arguments, **variables):
        return self.run(self.go, *arguments, CGO_ENABLED="0", GOTOOLCHAIN="local", **variables)

    def compile_for(self, target, records):
        self.write("check.go", "package layouts", 'import "unsafe"', self.checks(target, records))
        arch = by_cpu(target, "amd64", "386")
        self.invoke("build", self.file, "check.go", GOOS="windows", GOARCH=arch)

    def execute(self, *lines):
        self.write("main.go", self.text.replace("package layouts", "package main"))
        self.write("run.go", "package main", 'import "unsafe"', self.HOST, *lines)
        return self.invoke("run", "main.go", "run.go")

    def run_on_host(self, target, records):
        checks, lines = self.checks(target, records), []
        for probe in probes_of(records):
            getter = self.walk(probe.record, probe.path, "v")[0]
            setter = getter.rpartition(".")[0] + "." + self.setter_of(probe).rpartition(".")[2]
            place = "unsafe.Pointer(v), unsafe.Sizeof(*v)"
            lines.append(
                f"{{ v := new({self.type_name(probe.record)}); fill({place}); "
                f"{setter}({probe.value}); show({place}, int64({getter}())) }}"
            )
        self.compare(self.execute(checks, "func main() {", lines, "}"), records)

    def size(self, record):
        return f"unsafe.Sizeof({self.type_name(record)}{{}})"

    def offset(self, record, path):
        return "+".join(self.walk(record, path, f"new({self.type_name(record)})")[1]) or "0"

    def field_size(self, record, path):
        return f"unsafe.Sizeof({self.walk(record, path, f'new({self.type_name(record)})')[0]})"


class Delphi(Checker):
    language, file, targets, has_empty_fields = "delphi", "Layouts.pas", WINDOWS, False
    escape, key = "&{}", staticmethod(str.lower)
    PASCAL = CROSS / "pascal"

    def find_tools(self):
        pinned = [self.PASCAL / "ppcx64", "-n", f"-Fu{self.PASCAL / 'linux'}"]
        self.fpc = pinned if self.PASCAL.is_dir() else [self.tool("fpc")]

    def checks(self, records):
        bodies = re.findall(r"(\w+) = (?:packed )?record\n(.*?)\n  end;", self.text, re.DOTALL)
        self.types = {
            (owner, name): type
            for owner, body in bodies
            for name, type in re.findall(r"(\w+): &?(\w+)\)?;", body)
        }
        return [
            f"const C{i} = {text}; {{$IF C{i} <> {value}}}{{$ERROR {label}}}{{$IFEND}}"
            for i, (text, value, label) in enumerate(self.figures(records))
        ]

    def compile_for(self, target, records):
        if not self.PASCAL.is_dir():
            self.tool("Free Pascal for Windows")
        self.write(
            "Check.pas",
            "unit Check; interface uses Layouts;",
            self.checks(records),
            "implementation end.",
        )
        compiler, system = by_cpu(target, ("ppcx64", "win64"), ("ppc386", "win32"))
        self.run(
            self.PASCAL / compiler,
            "-n",
            "-Mobjfpc",
            f"-T{system}",
            f"-Fu{self.PASCAL / system}",
            "Check.pas",
        )

    def run_on_host(self, target, records):
        probes = probes_of(records)
        variables = [f"var V{i}: {self.type_name(p.record)};" for i, p in enumerate(probes)]
        lines = [
            f"FillChar(V{i}, SizeOf(V{i}), {BACKGROUND}); "
            f"V{i}.{self.place(p.record, p.path)} := {p.value};"
            f"Show(@V{i}, SizeOf(V{i}), Int64(V{i}.{self.place(p.record, p.path)}));"
            for i, p in enumerate(probes)
        ]
        show = """procedure Show(P: PByte; Size: Integer; Value: Int64); var I: Integer;
            begin Write('='); for I := 0 to Size - 1 do Write(P[I], ' '); WriteLn(Value) end;"""
        self.write(
            "run.pas",
            "uses Layouts;",
            self.checks(records),
            variables,
            show,
            "begin",
            lines,
            "end.",
        )
        self.run(*self.fpc, "-Mobjfpc", "run.pas")
        self.compare(self.run("./run"), records)

    def size(self, record):
        return f"SizeOf({self.type_name(record)})"

    def offset(self, record, path):
        """Only one step at a time is a constant."""
        type, terms = record.name, []
        for step in self.steps(record, path):
            terms.append(f"NativeUInt(@&{type}(nil^).{step})")
            type = self.types.get((type, step[1:]))
        return " + ".join(terms)

    def field_size(self, record, path):
        return f"SizeOf({self.type_name(record)}(nil^).{self.place(record, path)})"


class Zig(Checker):
    language, file, targets, keeps_alignment = "zig", "layouts.zig", tuple(TRIPLES), True
    escape, setter = '@"{}"', "set{}"

    def find_tools(self):
        self.zig = self.tool("zig")

    def adapt(self, name):
        return name + "_" if re.fullmatch(r"[iu]\d+", name) else name

    def checks(self, records):
        lines = [
            f'comptime {{ if ({text} != {value}) @compileError("{label}"); }}'
            for text, value, label in self.figures(records)
        ]
        return ['const std = @import("std");', f'const l = @import("{self.file}");', *lines]

    def compile_for(self, target, records):
        triple = f"{by_cpu(target, 'x86_64', 'x86', 'aarch64')}-{system_of(target)}"
        self.run(
            self.zig,
            "build-obj",
            "-fno-emit-bin",
            "-target",
            triple,
            self.write("check.zig", self.checks(records)),
        )

    def run_on_host(self, target, records):
        lines = [
            f"{{ var v: l.{self.type_name(p.record)} = undefined; "
            f"@memset(std.mem.asBytes(&v), {BACKGROUND});"
            f"v.{self.setter_of(p)}({p.value}); "
            f"show(std.mem.asBytes(&v), v.{self.place(p.record, p.path)}()); }}"
            for p in probes_of(records)
        ]
        show = r"""fn show(bytes: []const u8, value: i128) void {
            std.debug.print("=", .{});
            for (bytes) |byte| std.debug.print("{d} ", .{byte});
            std.debug.print("{d}\n", .{value});
        }"""
        self.write("run.zig", self.checks(records), show, "pub fn main() void {", lines, "}")
        self.compare(self.run(self.zig, "run", "-fstrip", "run.zig"), records)

    def types_along(self, record, path):
        type = f"l.{self.type_name(record)}"
        for step in self.steps(record, path):
            yield type, step[1:]
            type = f"@FieldType({type}, {step[1:]})"

    def size(self, record):
        return f"@sizeOf(l.{self.type_name(record)})"

    def align(self, record):
        return f"@alignOf(l.{self.type_name(record)})"

    def offset(self, record, path):
        steps = zip([record, *path], self.types_along(record, path), strict=False)
        return (
            " + ".join(
                f"@offsetOf({type}, {name})" for owner, (type, name) in steps if not owner.is_union
            )
            or "0"
        )

    def field_size(self, record, path):
        return "@sizeOf(@FieldType({}, {}))".format(*list(self.types_along(record, path))[-1])


class Nim(Checker):
    language, file, targets, has_empty_fields = "nim", "layouts.nim", tuple(TRIPLES), False
    escape = "`{}`"
    OPTIONS = ("--hints:off", "--nimcache:cache", "--skipUserCfg", "--skipParentCfg")

    def find_tools(self):
        self.nim = self.tool("nim")

    def adapt(self, name):
        return re.sub(r"^(?=\d)", "x", re.sub("_+", "_", name).strip("_"))

    def key(self, name):
        return name[0] + name[1:].replace("_", "").lower()

    def taken_in(self, record):
        """Accessors are global, and Nim takes Mode for the type MODE."""
        return {"Mode", "is"} if any(node.width for node in record.children) else set()

    def checks(self, records):
        """With checkAbi, the C compiler confirms the size of each variable's type."""
        variables = [
            f"var v{self.adapt(r.name)} {{.exportc.}}: {self.type_name(r)}" for r in records
        ]
        lines = [
            f'when {text} != {value}: {{.error: "{label}".}}'
            for text, value, label in self.figures(records)
        ]
        return ["import layouts", *variables, *lines]

    def compile_for(self, target, records):
        options = [f"--os:{system_of(target)}", f"--cpu:{by_cpu(target, 'amd64', 'i386', 'arm64')}"]
        self.run(
            self.nim,
            "check",
            *self.OPTIONS,
            *options,
            self.write("check.nim", self.checks(records)),
        )

    def run_on_host(self, target, records):
        lines = []
        for probe in probes_of(records):
            variable = f"v{self.adapt(probe.record.name)}"
            place = f"{variable}.{self.place(probe.record, probe.path)}"
            value = f"typeof({place})({probe.value}'{'i' if probe.value < 0 else 'u'}64)"
            lines.append(f"fill({variable}); {place} = {value}; show({variable}, ${place})")
        helpers = f"""
proc fill[T](v: var T) =
  for byte in cast[ptr array[sizeof(T), uint8]](addr v)[].mitems: byte = {BACKGROUND}
proc show[T](v: var T, value: string) =
  stdout.write "="
  for byte in cast[ptr array[sizeof(T), uint8]](addr v)[]: stdout.write byte, " "
  echo value"""
        self.write("run.nim", self.checks(records), helpers, lines)
        compiler = self.tool("cc")
        options = ["-d:checkAbi", f"--gcc.exe:{compiler}", f"--gcc.linkerexe:{compiler}"]
        self.run(self.nim, "c", *self.OPTIONS, *options, "run.nim")
        self.compare(self.run("./run"), records)

    def size(self, record):
        return f"sizeof({self.type_name(record)})"

    def offset(self, record, path):
        steps = [f"v{self.adapt(record.name)}", *self.steps(record, path)]
        return " + ".join(
            f"offsetOf({'.'.join(steps[:i])}, {steps[i]})" for i in range(1, len(steps))
        )

    def field_size(self, record, path):
        return f"sizeof(v{self.adapt(record.name)}.{self.place(record, path)})"


class D(Checker):
    language, file, targets = "d", "layouts.d", tuple(TRIPLES)
    promotes = keeps_alignment = True
    forbidden = ("in", "ref", "align", "version", "is", "byte")

    def find_tools(self):
        self.ldc = self.tool("ldc2")

    def checks(self, records):
        lines = [
            f'static assert({text} == {value}, "{label}");'
            for text, value, label in self.figures(records)
        ]
        return ["import layouts;", *lines]

    def compile_for(self, target, records):
        self.run(
            self.ldc,
            "-o-",
            "-w",
            "-de",
            f"-mtriple={TRIPLES[target]}",
            self.file,
            self.write("check.d", self.checks(records)),
        )

    def run_on_host(self, target, records):
        lines = [
            f"{{ {p.record.name} v; bytes(v)[] = {BACKGROUND}; "
            f"auto old = v.{self.place(p.record, p.path)};"
            f"v.{self.place(p.record, p.path)} = cast(typeof(old)) {p.value % 2**64}UL;"
            f"show(bytes(v), v.{self.place(p.record, p.path)}); }}"
            for p in probes_of(records)
        ]
        helpers = r"""import core.stdc.stdio : printf;
        ubyte[] bytes(T)(ref T v) { return (cast(ubyte*) &v)[0 .. T.sizeof]; }
        void show(ubyte[] all, long value) {
            printf("="); foreach (one; all) printf("%d ", one); printf("%lld\n", value);
        }"""
        self.write(
            "run.d", self.checks(records), helpers, "extern (C) int main() {", lines, "return 0; }"
        )
        self.run(self.ldc, "-betterC", f"-gcc={self.tool('cc')}", "run.d", self.file)
        self.compare(self.run("./run"), records)

    def size(self, record):
        return f"{record.name}.sizeof"

    def align(self, record):
        return f"{record.name}.alignof"

    def offset(self, record, path):
        steps = [record.name, *self.steps(record, path)]
        return " + ".join(".".join(steps[: i + 1]) + ".offsetof" for i in range(1, len(steps)))

    def field_size(self, record, path):
        return f"{record.name}.{self.place(record, path)}.sizeof"
