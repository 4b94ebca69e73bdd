import importlib
import logging
import os
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
sys.path.append(str(FOLDER.parents[1] / "build/python"))
# The oracles' tensors are small, and the sweep runs a process on each core.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="every case, not the quick sample")
    parser.addoption("--family", default="*", help="load only oracles_FAMILY.py; a pattern")
    parser.addoption("--seed", type=int, default=0, help="other random cases")
    parser.addoption("--large", type=int, help="run on tensors that hold or span this many")
    parser.addoption("--shard", default="0/1", help="I/N runs every Nth test from the Ith")


def load_families(config):
    """Registers the families' cases, and returns the files that need an absent PyTorch."""
    lacking = []
    for path in sorted(FOLDER.glob(f"oracles_{config.option.family}.py")):
        try:
            importlib.import_module(path.stem)
        except ModuleNotFoundError as error:
            if error.name != "torch":
                raise
            lacking.append(path.name)
    return lacking


@pytest.fixture
def every_family(pytestconfig):
    if pytestconfig.option.family != "*":
        pytest.skip("--family leaves the others out")
    if lacking := load_families(pytestconfig):
        pytest.skip(f"PyTorch is absent, so these did not run: {', '.join(lacking)}")


def pytest_generate_tests(metafunc):
    load_families(metafunc.config)
    registry = importlib.import_module("harness").REGISTRY
    if "entry" in metafunc.fixturenames:
        entries = [e for e in registry.entries if e.quick or metafunc.config.option.full]
        names = [f"{e.name}-{e.key}" + f"-{e.number}" * e.random for e in entries]
        metafunc.parametrize("entry", entries, ids=names)
    if "refused" in metafunc.fixturenames:
        metafunc.parametrize("refused", registry.refusals, ids=lambda r: f"{r[0]}-{r[1]}")


def pytest_collection_modifyitems(config, items):
    if not config.option.large:
        items[:] = [item for item in items if "large" not in item.fixturenames]
    first, step = map(int, config.option.shard.split("/"))
    items[:] = items[first::step]


@pytest.fixture(autouse=True)
def no_validation_errors(caplog):
    yield
    assert not [r.message for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
