"""Checks which files may include which, and the rules that the public API keeps."""

import argparse
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# A layer may include itself and those of a lower rank.
RANKS = {"include": 0, "src/base": 1, "src/shader": 2, "src/gpu": 3, "src/graph": 4, "src/ml": 4}
USERS = ("tools", "examples")
# The helper process is the library's other half: it runs the back ends of src/shader.
HELPER = "tools/compiler"
# libclang is large, so one part of one program uses it.
CLANG_USER = "tools/layout/parser"
# Outside src/gpu, only the header for engines and the example of it.
ENGINE_FILES = ("include/directrix/vulkan.h", "examples/vulkan/*")
VULKAN = re.compile(r"vulkan/.*|(vma/)?vk_mem_alloc\.h")
# Every other outside header counts as the operating system's.
STANDARD = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|stdalign|stdarg|stdatomic"
    r"|stdbool|stddef|stdint|stdio|stdlib|stdnoreturn|string|time|uchar|wchar|wctype)\.h|[a-z_]+"
)
LIBRARIES = re.compile(r"(glslang|json-c|spirv|spirv-tools)/.*|xxhash\.h")
COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|/\*.*?\*/|//[^\n]*', re.DOTALL)
COMPILERS = {"c11": ("CC", "cc", "c"), "c++17": ("CXX", "c++", "c++")}


def code(path: Path) -> str:
    """The file without comments, with its lines where they were."""
    text = path.read_text(encoding="utf-8")
    return COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)


def layer_of(root: Path, path: Path) -> str:
    parts = path.relative_to(root).parts
    return "/".join(parts[:2]) if parts[0] == "src" else parts[0]


def includes(root: Path, path: Path) -> Iterator[tuple[int, str, Path | None]]:
    """Each #include's line, name, and file where that is one of ours."""
    for line, text in enumerate(code(path).splitlines(), 1):
        if match := re.match(r'\s*#\s*include\s*[<"]([^>"]+)', text):
            folders = (path.parent, root / "src", root / "include")
            files = ((folder / match[1]).resolve() for folder in folders)
            ours = (file for file in files if file.is_file() and file.is_relative_to(root))
            yield line, match[1], next(ours, None)


def reaches_vulkan(root: Path, name: str, file: Path | None, seen: set[Path]) -> bool:
    if file is None:
        return bool(VULKAN.fullmatch(name))
    if file in seen:
        return False
    seen.add(file)
    return any(reaches_vulkan(root, *include[1:], seen) for include in includes(root, file))


def broken_rule(root: Path, path: Path, name: str, file: Path | None) -> str | None:
    layer = layer_of(root, path)
    if file and (other := layer_of(root, file)) != layer:
        if path.is_relative_to(root / HELPER):
            if RANKS.get(other, sys.maxsize) > RANKS["src/shader"]:
                return f"{HELPER} may not depend on {other}"
        elif layer in USERS and other != "include":
            return f"{layer} may use the public API only"
        if layer not in USERS and RANKS.get(other, sys.maxsize) >= RANKS[layer]:
            return f"{layer} may not depend on {other}"
    if name.startswith("clang-c/") and not path.is_relative_to(root / CLANG_USER):
        return f"only {CLANG_USER} may include libclang"
    if layer != "src/gpu" and reaches_vulkan(root, name, file, set()):
        for_engines = any(path.relative_to(root).match(pattern) for pattern in ENGINE_FILES)
        return None if for_engines else "only src/gpu may include Vulkan"
    if file or layer in USERS or STANDARD.fullmatch(name):
        return None
    if layer == "include":
        return "a public header may include only standard headers"
    if VULKAN.fullmatch(name) or LIBRARIES.fullmatch(name) or path.match("src/base/os*"):
        return None
    return "only src/base/os* may include the operating system's headers"


def check_includes(root: Path) -> Iterator[str]:
    for folder in ("include", "src", *USERS):
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in (".c", ".cpp", ".h", ".inc", ".def"):
                continue
            if layer_of(root, path) not in (*RANKS, *USERS):
                yield f"{path.relative_to(root)}: is in no layer"
                continue
            for line, name, file in includes(root, path):
                if rule := broken_rule(root, path, name, file):
                    yield f"{path.relative_to(root)}:{line}: includes {name}, but {rule}"


def public_headers(root: Path) -> list[Path]:
    return sorted(root.glob("include/directrix/*.h"))


def check_exports(root: Path, library: Path) -> Iterator[str]:
    text = "\n".join(map(code, public_headers(root)))
    declared = set(re.findall(r"^\s*DRX_API\s[^;(]*?(\w+)\s*\(", text, re.MULTILINE))
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    exported = {line.split()[-1] for line in listing.splitlines()}
    for name in sorted(declared - exported):
        yield f"{library}: does not export {name}, which a header declares"
    for name in sorted(exported - declared):
        yield f"{library}: exports {name}, which no header declares"


def compile_errors(root: Path, header: Path, standard: str, after: str = "") -> str:
    variable, default, language = COMPILERS[standard]
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    flags += ["-idirafter", str(root / ".deps/build/include")]  # Vulkan's headers, where pinned
    compiler = shlex.split(os.environ.get(variable, default))
    result = subprocess.run(
        [*compiler, *flags, f"-I{root / 'include'}", "-x", language, "-"],
        input=f"#include <directrix/{header.name}>\n{after}\nextern int not_empty;\n",
        capture_output=True,
        text=True,
        check=False,
    )
    return result.stderr if result.returncode else ""


def check_descs(root: Path, header: Path) -> Iterator[str]:
    """Structs that callers fill grow at the end, and a new field must not land in old padding."""
    place = header.relative_to(root)
    for name, body in re.findall(r"struct (drx_\w+) \{(.*?)\n\}", code(header), re.DOTALL):
        if name.endswith("_info"):
            continue
        if name.endswith("_desc") and not re.match(r"\s*uint32_t struct_size;", body):
            yield f"{place}: {name} does not start with uint32_t struct_size"
        declaration = re.sub(r"\[.*?\]|\)\s*\(.*", "", body.split(";")[-2], flags=re.DOTALL)
        last = re.findall(r"\w+", declaration)[-1]
        end = f"offsetof(struct {name}, {last}) + sizeof ((struct {name} *)0)->{last}"
        claim = f'#include <stddef.h>\n_Static_assert({end} == sizeof(struct {name}), "");'
        if compile_errors(root, header, "c11", claim):
            yield f"{place}: {name} has implicit padding after {last}"


def check_headers(root: Path) -> Iterator[str]:
    for header in public_headers(root):
        errors = {standard: compile_errors(root, header, standard) for standard in COMPILERS}
        for standard, text in errors.items():
            if text:
                yield f"{header.relative_to(root)}: does not compile alone as {standard}\n{text}"
        if not errors["c11"]:
            yield from check_descs(root, header)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, required=True, help="the built libdirectrix.so")
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[1])
    options = parser.parse_args()
    root = options.root.resolve()

    problems = [*check_includes(root), *check_exports(root, options.library), *check_headers(root)]
    for problem in problems:
        print(problem, file=sys.stderr)
    if not problems:
        print("The layers and the public API keep their rules.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
