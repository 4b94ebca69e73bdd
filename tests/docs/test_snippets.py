"""Runs the C, the Python and the drx commands in the docs. docs/testing.md says how to add one."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from snippets import BUILD, HERE, ROOT, SLOT, Block, blocks, commands, compiler, pages, program

BLOCKS = [block for page in pages() for block in blocks(page)]
# Commands that hold this text need a file that is not ours.
NOT_RUN = {
    "GenerateMipsLinearCS.hlsl": "the shader is Microsoft's",
    "DirectX-Headers/": "the header is Microsoft's",
}
ENVIRONMENT = os.environ | {
    "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
    "PYTHONPATH": os.environ.get("PYTHONPATH", str(BUILD / "python")),
    "VK_ADD_DRIVER_FILES": str(ROOT / ".deps/build/share/vulkan/icd.d"),
}


def of_page(page, *languages):
    return [block for block in BLOCKS if block.page == page and block.language in languages]


def is_whole(block):
    return "int main(" in block.text


def pages_with(wanted):
    return [pytest.param(page, id=page.name) for page in pages() if wanted(page)]


def fragments(page):
    return [block for block in of_page(page, "c") if not is_whole(block)]


def support(page, name):
    path = HERE / page.stem / name
    return path.read_text(encoding="utf-8") if path.exists() else ""


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    """Each page has one working folder, so that a snippet can use what an earlier one wrote."""

    def folder_of(page):
        folder = tmp_path_factory.getbasetemp() / f"page-{page.stem}"
        if folder.exists():
            return folder
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copytree(ROOT / "examples/shaders", folder, dirs_exist_ok=True)
        shutil.copy(ROOT / "docs/images/julia.png", folder / "photo.png")
        np.save(folder / "items.npy", np.arange(4, dtype=np.uint32))
        (folder / "build").symlink_to(BUILD)
        if (HERE / page.stem).is_dir():
            shutil.copytree(HERE / page.stem, folder, dirs_exist_ok=True)
        for block in BLOCKS:
            if block.page == page and block.file_name:
                (folder / block.file_name).write_text(block.text, encoding="utf-8")
        return folder

    return folder_of


def run(folder, *command):
    result = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, capture_output=True, errors="replace", timeout=300
    )
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr
    return result.stdout


def build_and_run(folder, language, source):
    (folder / f"snippet.{language}").write_text(source, encoding="utf-8")
    libraries = [f"-L{BUILD / 'lib'}", "-ldirectrix", "-lm", "-Wl,--as-needed", "-l:libvulkan.so.1"]
    for path in (BUILD / "lib", ROOT / ".deps/build/lib"):
        libraries += [f"-L{path}", f"-Wl,-rpath,{path}"]
    warnings = ["-Wall", "-Werror", "-Wno-unused"]
    run(folder, *compiler(language), *warnings, f"snippet.{language}", "-o", "snippet", *libraries)
    return run(folder, "./snippet")


def run_fragments(folder, all_fragments, context):
    """A fragment that the context has no place for runs alone, with only `device` and `list`."""
    output = build_and_run(folder, "c", program(all_fragments, context)) if context else ""
    for block in all_fragments:
        if not any(text in block.text for text in SLOT.findall(context)):
            first_line = block.text.strip().splitlines()[0]
            alone = program([block], f"static void run(void)\n{{\n@ {first_line}\n}}\n")
            output += build_and_run(folder, "c", alone)
        assert f"ran {block}\n" in output


@pytest.mark.parametrize("page", pages_with(fragments))
def test_c_fragments(page, folder_of):
    run_fragments(folder_of(page), fragments(page), support(page, "context.c.in"))


@pytest.mark.parametrize(
    "block",
    [b for b in BLOCKS if b.language == "cpp" or (b.language == "c" and is_whole(b))],
    ids=str,
)
def test_whole_program(block, folder_of):
    output = build_and_run(folder_of(block.page), block.language, block.text)
    assert support(block.page, "output.txt") in output


@pytest.mark.parametrize("page", pages_with(lambda page: of_page(page, "python")))
def test_python(page, folder_of):
    """A page's blocks are one module, which pytest runs if it defines a test."""
    folder = folder_of(page)
    parts = [f"# {block}\n{block.text}" for block in of_page(page, "python")]
    source = "\n".join([support(page, "before.py.in"), *parts, support(page, "after.py.in")])
    (folder / "snippets_test.py").write_text(source, encoding="utf-8")
    runner = ["-m", "pytest", "-q"] if re.search("^def test_", source, re.MULTILINE) else []
    run(folder, sys.executable, *runner, "snippets_test.py")


@pytest.mark.parametrize(
    ("page", "command"),
    [
        pytest.param(block.page, command, id=f"{block}:{number}")
        for block in BLOCKS
        if block.language == "sh"
        for number, command in enumerate(commands(block), 1)
    ],
)
def test_command(page, command, folder_of):
    for text, reason in NOT_RUN.items():
        if text in command:
            pytest.skip(reason)
    if "drx layout" in command and not (BUILD / "lib/directrix/drx-layout").exists():
        pytest.skip("this build has no libclang")
    # With --watch it would never end, and a program that it is piped to may not be installed.
    run(folder_of(page), "bash", "-c", re.sub(r" --watch| \| .*", "", command))


def test_no_code_hides_under_another_label():
    code = re.compile(r"\bdrx_\w+\(.*[;,(]$|\bimport directrix|\bdrx\.\w+\(", re.MULTILINE)
    others = [block for block in BLOCKS if block.language not in ("c", "cpp", "python", "sh")]
    assert [str(block) for block in others if code.search(block.text)] == []


@pytest.mark.parametrize(
    ("text", "context", "complaint"),
    [
        ("drx_list_fill(list, unknown, 0, 4, 0);", "", "undeclared"),
        ("drx_list_end_label(list);", "", "label"),
        ("drx_list_reset(list);", "static void run(void) { if (0) {\n@ reset\n} }", "ran new.md:1"),
    ],
)
def test_a_fragment_that_fails_or_is_not_reached_is_caught(text, context, complaint, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        run_fragments(tmp_path, [Block(tmp_path / "new.md", 1, "c", text, "")], context)
