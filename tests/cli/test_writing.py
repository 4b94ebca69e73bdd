"""Each file that the command writes is whole or absent after a full disk or a kill.

A limit on the size of files stands for both. The write that passes it fails where SIGXFSZ is
ignored, and otherwise the signal kills the process there, in the middle of the file.
"""

import json
import os
import resource
import signal

import numpy as np
import pytest
from conftest import build_preload, files
from images import write_png
from jobs import expect, from_file, job, write, zeros

LIMIT = 200
SHADER = "RWStructuredBuffer<float> Y; [numthreads(1, 1, 1)] void main() { Y[0] = 2.5; }"
# lavapipe's memory is a file in RAM, which has to grow past the limit.
SHIM = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

int ftruncate64(int file, off64_t size)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    int result = syscall(SYS_ftruncate, file, size);
    setrlimit(RLIMIT_FSIZE, &limit);
    return result;
}

int ftruncate(int file, off_t size) { return ftruncate64(file, size); }

/* As NFS does, it finds the disk full only now, at call number $FULL_AT_SYNC. */
int fsync(int file)
{
    static int calls;
    if (getenv("FULL_AT_SYNC") && ++calls == atoi(getenv("FULL_AT_SYNC")))
        return errno = ENOSPC, -1;
    return syscall(SYS_fsync, file);
}

int open_as_nfs(const char *path, int flags, int mode) __asm__("open64");
int open_as_nfs(const char *path, int flags, int mode)
{
    if ((flags & O_TMPFILE) == O_TMPFILE && getenv("AS_NFS"))
        return errno = EOPNOTSUPP, -1;
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
"""


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return build_preload(tmp_path_factory, SHIM)


@pytest.fixture
def shimmed(drx, shim):
    sanitizer = drx.environment.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    drx.environment |= {"LD_PRELOAD": str(shim), "ASAN_OPTIONS": sanitizer}
    # The drivers' own caches would meet the limit first.
    drx.environment |= {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}


@pytest.fixture
def late_full_disk(drx, shimmed):
    def run(*arguments, call=1):
        environment = drx.environment | {"FULL_AT_SYNC": str(call)}
        assert "No space left" in drx(*arguments, status=1, env=environment).stderr

    return run


@pytest.fixture(params=["full disk", "kill"])
def cut(request, drx, shimmed):
    """Runs the command under the limit, and checks how it ends."""
    kills = request.param == "kill"

    def run(*arguments, limit=LIMIT, status=1, reason="File too large"):
        def restrict():
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL if kills else signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))

        result = drx(*arguments, status=-signal.SIGXFSZ if kills else status, preexec_fn=restrict)
        assert kills or reason in result.stderr
        return result

    return run


def assert_keeps_files(drx, cut, *arguments, whole_status=0, **options):
    """Runs a command whole, and then cuts it with one of its results old and the rest absent."""
    inputs = files(drx.folder)
    drx(*arguments, status=whole_status)
    old, *others = sorted(files(drx.folder).keys() - inputs.keys())
    old.write_text("old")
    for path in others:
        path.unlink()
    cut(*arguments, **options)
    assert files(drx.folder) == inputs | {old: b"old"}


def save_texture_job(drx, side, command):
    pixels = np.random.default_rng(1).integers(0, 256, (side, side, 4), np.uint8)
    write_png(drx.folder / "in.png", pixels)
    work = job({"T": {"texture": {}, **from_file("in.png")}}, command)
    (drx.folder / "job.json").write_text(json.dumps(work))


# A small file fails when it is closed, and a large one while it is written.
@pytest.mark.parametrize(
    ("name", "side"), [("a.npy", 16), ("a.bin", 128), ("a.png", 128), ("a.jpg", 128)]
)
def test_write_file(drx, cut, name, side):
    save_texture_job(drx, side, write("T", f"new/{name}"))
    assert_keeps_files(drx, cut, "run", "job.json")


def test_image_of_differences(drx, cut):
    save_texture_job(drx, 16, expect("T", sourcePath="want.png"))
    write_png(drx.folder / "want.png", np.zeros((16, 16, 4), np.uint8))
    assert_keeps_files(drx, cut, "run", "job.json", whole_status=1, limit=40)


def test_a_file_system_without_unnamed_files(drx, cut):
    drx.environment["AS_NFS"] = "1"
    (drx.folder / "s.hlsl").write_text(SHADER)
    drx("compile", "s.hlsl", "-o", "s.spv")
    before = files(drx.folder)
    result = cut("compile", "s.hlsl", "-o", "s.spv")
    after = files(drx.folder)
    assert before.items() <= after.items()
    left = [path.name[:5] for path in after.keys() - before.keys()]
    assert left == ([".drx-"] if result.returncode < 0 else [])

    # What a kill left goes at a later write, once it is old.
    drx("compile", "s.hlsl", "-o", "s.spv")
    assert files(drx.folder) == after
    names = ".drx-notes.tmp", ".drx-2026-12-31 notes.tmp", ".drx-1-2-3.tmp.kept"
    mine = {drx.folder / name: b"mine" for name in names}
    for path, data in mine.items():
        path.write_bytes(data)
    for path in files(drx.folder):
        os.utime(path, (0, 0))
    drx("compile", "s.hlsl", "-o", "s.spv")
    assert files(drx.folder) == before | mine


@pytest.mark.parametrize(
    "line",
    [
        "run s.hlsl --out Y=y.npy:1000",
        "compile s.hlsl -o s.spv --depfile s.d",
        "compile s.hlsl -o s.dxil --target dxil --pdb s.pdb --depfile s.d",
        "compile s.hlsl -o s.i --preprocess",
    ],
)
def test_outputs_of_a_shader(drx, cut, line):
    (drx.folder / "s.hlsl").write_text(SHADER)
    assert_keeps_files(drx, cut, *line.split(), limit=40)  # which the rule in s.d fits


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("run s.hlsl --out Y=y.npy:1", 1),
        ("compile s.hlsl -o s.spv --depfile s.d", 1),
        ("compile s.hlsl -o s.spv --depfile s.d", 2),
    ],
)
def test_a_full_disk_that_shows_late(drx, late_full_disk, line, call):
    (drx.folder / "s.hlsl").write_text(SHADER)
    assert_keeps_files(drx, late_full_disk, *line.split(), call=call)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_layout(drx, cut, form):
    if not (drx.program.parents[1] / "lib/directrix/drx-layout").exists():
        pytest.skip("built without libclang")
    (drx.folder / "a.h").write_text("struct A { char first; double second; };")
    assert_keeps_files(drx, cut, "layout", "a.h", "A", "--format", form, "-o", "out")


def test_cache_entry(drx, cut):
    cache = drx.folder / "cache"
    drx.environment["DRX_CACHE_DIR"] = str(cache)
    (drx.folder / "s.hlsl").write_text('#include "body.h"')
    (drx.folder / "body.h").write_text(SHADER)
    line = ("compile", "s.hlsl", "--disassemble")
    assert "2.5" in drx(*line).stdout
    before = files(cache)

    # An edited include replaces the entry under the same key.
    (drx.folder / "body.h").write_text(SHADER.replace("2.5", "7.5"))
    result = cut(*line, status=0, reason="")
    assert result.returncode or "7.5" in result.stdout
    assert {path: data for path, data in files(cache).items() if path.suffix == ".drx"} == before
    assert "7.5" in drx(*line).stdout
    drx("run", "--clear_shader_caches")
    assert files(cache) == {}


def test_tuning_table(drx, cut, late_full_disk):
    drx.environment["DRX_CACHE_DIR"] = str(drx.folder / "cache")
    line = ("tune", "--software", "--kind", "memory")
    shown = drx(*line).stdout
    (stored,) = (drx.folder / "cache/tuning").iterdir()
    before = stored.read_bytes()
    killed = cut(*line, limit=40).returncode < 0
    assert stored.read_bytes() == before
    assert drx("tune", "--show").stdout == shown

    # What a kill left goes at the next attempt, once it is old.
    left = files(stored.parent).keys() - {stored}
    assert len(left) == killed
    for path in left:
        os.utime(path, (0, 0))
    late_full_disk(*line)
    assert files(stored.parent) == {stored: before}


def test_a_job_does_not_replace_itself(drx):
    whole = job({"A": zeros(4)}, {"type": "writeFile", "resource": "A", "targetPath": "./job.json"})
    drx.refuses(whole, "targetPath", "the job's own file")
    assert "writeFile" in (drx.folder / "job.json").read_text()
