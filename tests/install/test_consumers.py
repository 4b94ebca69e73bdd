"""Builds an example outside the checkout, in each way that docs/installing.md shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/installing.md").read_text(encoding="utf-8")
TOOLS = f"{ROOT / '.deps/build/bin'}:{os.environ['PATH']}"


def shown(text):
    """The page's block that holds `text`."""
    (block,) = (b for b in re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL) if text in b)
    return block


def run_alone(*command, home):
    """Gives the output of a run in an empty environment, and the libraries that it loaded."""
    variables = {"HOME": str(home), "PATH": "/nowhere", "LD_DEBUG": "files"}
    result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    messages = re.sub(r"(?m)^ *\d+:\t.*\n", "", result.stderr)
    assert result.returncode == 0, result.stdout + messages
    return result.stdout, re.findall("calling init: (.+)", result.stderr)


def check_installed(prefix, command, expected, home):
    output, loaded = run_alone(*command, home=home)
    assert expected in output
    assert any(path.startswith(str(prefix)) for path in loaded)
    ours = (str(ROOT), str((ROOT / ".deps").resolve()))
    assert [path for path in loaded if path.startswith(ours) or "libpython" in path] == []


@pytest.fixture
def app(tmp_path):
    folder = tmp_path / "an app"
    folder.mkdir()
    shutil.copy(ROOT / "examples/first_kernel.c", folder)
    return folder


def build(run, cmake, app, lists, *options):
    (app / "CMakeLists.txt").write_text(lists)
    run(cmake, "-S", app, "-B", app / "build", "-G", "Ninja", *options, PATH=TOOLS)
    run(cmake, "--build", app / "build")
    return app / "build/app"


def test_find_package(run, cmake, prefix, app):
    program = build(run, cmake, app, shown("find_package"), f"-DCMAKE_PREFIX_PATH={prefix}")
    check_installed(prefix, [program], "8 * 2.5 = 20", app)
    assert "[libdirectrix.so.0]" in run("readelf", "-d", program)


def test_pkg_config(run, prefix, app):
    run("bash", "-ec", shown("pkg-config"), cwd=app, PREFIX=str(prefix), PATH=TOOLS)
    check_installed(prefix, [app / "app"], "8 * 2.5 = 20", app)


def test_fetch_content(run, cmake, app, tmp_path):
    """The repository has the working tree's files, and a link that spares a second download."""
    source = tmp_path / "directrix"
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    (source / ".deps").symlink_to((ROOT / ".deps").resolve())
    script = "git init -qb tested && git add -Af && git -c user.name=t -c user.email= commit -qm t"
    run("sh", "-c", script, cwd=source, GIT_CONFIG_GLOBAL=os.devnull)

    lists = re.sub(r"find_package.*\n", shown("FetchContent"), shown("find_package"))
    program = build(
        run, cmake, app, lists, f"-DDIRECTRIX_URL=file://{source}", "-DDIRECTRIX_TAG=tested"
    )
    assert "8 * 2.5 = 20" in run_alone(program, home=app)[0]
    assert not list(app.glob("build/**/bin/drx"))


@pytest.mark.parametrize("job", ["saxpy", "cumulative_sum"])
def test_the_command_runs_a_job(prefix, job, tmp_path):
    command = [prefix / "bin/drx", "run", ROOT / f"examples/jobs/{job}.json"]
    check_installed(prefix, command, "is as expected", tmp_path)


def test_the_command_finds_its_helpers(prefix, tmp_path):
    command = [prefix / "bin/drx", "compile", ROOT / "examples/jobs/saxpy.hlsl", "--disassemble"]
    check_installed(prefix, command, "OpEntryPoint", tmp_path)
    if not (prefix / "lib/directrix/drx-layout").exists():
        pytest.skip("this build has no libclang")
    check_installed(prefix, [prefix / "bin/drx", "layout", "RECT"], "windef.h", tmp_path)


def test_no_run_path_is_absolute_or_empty(run, prefix):
    """An empty entry would be the working folder."""
    for binary in [prefix / "bin/drx", prefix / "lib/libdirectrix.so", *prefix.glob("lib/*/drx-*")]:
        (path,) = re.findall(r"PATH\).*\[(.*)\]", run("readelf", "-d", binary))
        assert all(entry.startswith("$ORIGIN") for entry in path.split(":")), binary
