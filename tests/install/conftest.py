import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("DRX_BIN", ROOT / "build/bin/drx")).absolute().parents[1]


@pytest.fixture(scope="session")
def run():
    def run(*command, cwd=None, **variables):
        result = subprocess.run(
            command,
            cwd=cwd,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=800,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="session")
def cmake():
    """The one that configured the build."""
    return re.search("^CMAKE_COMMAND:.*=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory, run, cmake):
    """A tree that was installed under DESTDIR and then moved."""
    folder = tmp_path_factory.mktemp("install")
    nominal = folder / "never made"
    # The manifest of the user's own install is put back.
    manifest = BUILD / "install_manifest.txt"
    earlier = manifest.rename(BUILD / "install_manifest.old") if manifest.exists() else None
    try:
        run(cmake, "--install", BUILD, "--prefix", nominal, DESTDIR=str(folder / "staged é"))
        listed = {Path(line).relative_to(nominal) for line in manifest.read_text().splitlines()}
    finally:
        earlier.replace(manifest) if earlier else manifest.unlink(missing_ok=True)
    assert not nominal.exists()
    moved = Path(f"{folder}/staged é{nominal}").rename(folder / "moved")
    assert listed == {path.relative_to(moved) for path in moved.rglob("*") if not path.is_dir()}
    yield moved
    shutil.rmtree(moved)  # hundreds of megabytes
