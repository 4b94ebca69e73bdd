"""Fills a wheel from a build folder.

main   the package, the library, DXC and the shared libraries that they need
cpu    lavapipe, and what it needs besides; pip puts these in the same folder
whole  both, for an install from source, which has no second wheel to ask for
"""

import argparse
import shutil
from pathlib import Path

from dist import BUNDLE, Stage
from licences import collect_licences


def add_library(stage: Stage, build: Path) -> None:
    stage.install(build, "library")
    shutil.rmtree(stage.folder / "share")
    # A wheel holds no links, so the library takes the name that the package opens.
    for link in (stage.folder / "lib").iterdir():
        if link.is_symlink():
            link.resolve().replace(link)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=["main", "cpu", "whole"])
    parser.add_argument("build", type=Path)
    parser.add_argument("site", type=Path, help="the folder that becomes site-packages")
    parser.add_argument("licences", type=Path, help="the folder for licence texts")
    options = parser.parse_args()

    stage = Stage(options.site / "directrix")
    add_library(stage, options.build)
    in_main = [path for path in stage.folder.rglob("*") if path.is_file()]
    if options.kind != "main":
        stage.install(options.build, "lavapipe")
    if options.kind == "cpu":
        for path in in_main:
            path.unlink()
    else:
        stage.add_package(options.build, ".")
    collect_licences(stage.folder / BUNDLE, options.licences)


if __name__ == "__main__":
    main()
