"""Lets pytest find the Python package in build/, unless PYTHONPATH names another."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "build/python"))
