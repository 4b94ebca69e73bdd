import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from jobs import ROOT

PROGRAM = Path(os.environ.get("DRX_BIN", ROOT / "build/bin/drx")).absolute()
LACKING_FEATURE = r".*: warning: .* the device (?:lacks|does not offer) shader\w+\n"


def is_sanitized():
    return b"__asan_init" in PROGRAM.read_bytes()


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def build_preload(tmp_path_factory, source):
    """A library for LD_PRELOAD."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    path = tmp_path_factory.mktemp("preload") / "preload.so"
    command = ["cc", "-O2", "-fno-builtin", "-shared", "-fPIC", "-xc", "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return path


class Drx:
    """Runs the command in a test's own folder, under Vulkan validation."""

    def __init__(self, folder, cache):
        self.program = PROGRAM
        self.folder = folder
        self.environment = {**os.environ, "DRX_VALIDATE": "1", "DRX_CACHE_DIR": str(cache)}
        layers = ROOT / ".deps/build/share/vulkan/explicit_layer.d"
        if layers.is_dir():
            self.environment.setdefault("VK_ADD_LAYER_PATH", str(layers))

    def __call__(self, *arguments, status=0, **options):
        options.setdefault("env", self.environment)
        result = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **options,
        )
        if os.environ.get("DRX_PROFILE"):
            result.stderr = re.sub(LACKING_FEATURE, "", result.stderr)
        assert result.returncode == status, result.stdout + result.stderr
        # These end with status 1 too, as a refusal does.
        for fault in ("Vulkan validation gave", "Sanitizer", "runtime error"):
            assert fault not in result.stderr, result.stderr
        return result

    def run(self, job, *flags, **options):
        """Runs a job given as a dict or as the file's bytes."""
        text = job if isinstance(job, bytes) else json.dumps(job, ensure_ascii=False).encode()
        (self.folder / "job.json").write_bytes(text)
        return self("run", "job.json", *flags, **options)

    def refuses(self, job, *words):
        """Checks that a job fails before it prints anything, and what the message holds."""
        result = self.run(job, status=1)
        assert result.stdout == ""
        assert result.stderr.startswith("job.json")
        for word in words:
            assert word in result.stderr


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def drx(tmp_path, cache):
    return Drx(tmp_path, cache)


@pytest.fixture
def timestamps(drx):
    if "timestamps" not in json.loads(drx("devices", "--json").stdout)["devices"][0]["features"]:
        pytest.skip("the device lacks timestamps")
