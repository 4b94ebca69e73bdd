"""The installed man page and completion, against the command's own help."""

import os
import re
import shutil

import pytest

# Each prints what the installed script offers for the last of the words in $LINE.
SHELLS = {
    "bash": """source "$PREFIX/share/bash-completion/completions/drx"
        read -ra COMP_WORDS <<<"$LINE"
        [[ $LINE != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _drx drx "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """fpath+=("$PREFIX/share/zsh/site-functions") && autoload _drx
        _describe() { print -l -- ${${(P)2}%%:*} }
        _files() {}
        compset() {}
        words=("${(@s: :)LINE}") && CURRENT=$#words
        _drx""",
    "fish": """source "$PREFIX/share/fish/vendor_completions.d/drx.fish"
        complete -C "$LINE" | cut -f 1""",
}


@pytest.fixture(scope="module")
def commands(run, prefix):
    text = run(prefix / "bin/drx", "--help").split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in text.splitlines()]
    assert "compile" in names
    return names


@pytest.fixture(scope="module")
def helps(run, prefix, commands):
    topics = [*commands, "run any.hlsl"]
    if not (prefix / "lib/directrix/drx-layout").exists():
        topics.remove("layout")
    return {topic: run(prefix / "bin/drx", *topic.split(), "--help") for topic in topics}


@pytest.fixture(params=SHELLS)
def complete(request, run, prefix, tmp_path):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not on PATH")

    def complete(line):
        variables = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "HOME": str(tmp_path)}
        command = [request.param, "-c", SHELLS[request.param]]
        return set(run(*command, cwd=tmp_path, PREFIX=str(prefix), LINE=line, **variables).split())

    return complete


def test_commands_complete(complete, commands):
    assert complete("drx ") == set(commands)


def test_options_complete(complete, helps):
    for topic, text in helps.items():
        table = text.split("Options:\n")[1].split("\n\n")[0]
        options = {line[6:].split()[0] for line in table.splitlines()}
        assert complete(f"drx {topic} --") == options


def test_choices_complete(complete):
    assert complete("drx compile a.hlsl --target ") == {"spirv", "dxil"}


def test_the_man_page_has_all_the_help(run, prefix, helps):
    if not shutil.which("groff"):
        pytest.skip("groff is not on PATH")
    page = prefix / "share/man/man1/drx.1"
    assert run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', page) == ""
    shown = re.sub(r"\s", "", run("groff", "-man", "-Tascii", "-P-cbou", "-rcR=1", page))
    for text in helps.values():
        assert re.sub(r"\s", "", text.removeprefix("Usage:")) in shown
