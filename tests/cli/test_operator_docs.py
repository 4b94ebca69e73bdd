"""docs/operators.md is what the operator table gives."""

import subprocess
import sys

from jobs import ROOT


def test_the_page_is_current(drx):
    page = drx.folder / "operators.md"
    subprocess.run(
        [sys.executable, ROOT / "scripts/operator_docs.py", drx.program, page], check=True
    )
    is_current = page.read_bytes() == (ROOT / "docs/operators.md").read_bytes()
    assert is_current, "run `make operator-docs`"
