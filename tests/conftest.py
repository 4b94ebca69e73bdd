"""Finds the Python package in build/, unless PYTHONPATH names another, and knows of profiles."""

import os
import re
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "build/python"))

FEATURE = r"(?:needs|lacks) the feature '\w+'|needs \w+, which the device lacks|lacks timestamps"
FEATURE_OR_LIMIT = FEATURE + r"|\((?:max|min)[A-Z]\w+\)"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Under a profile, work may be refused by name. An operator must still fit any limits."""
    try:
        return (yield)
    except Exception as error:
        rule = FEATURE if item.path.parent.name == "operators" else FEATURE_OR_LIMIT
        if os.environ.get("DRX_PROFILE") and (named := re.search(rule, str(error))):
            pytest.skip(f"refused: {named[0]}")
        raise


pytest_runtest_setup = pytest_runtest_call
