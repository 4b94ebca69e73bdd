"""Writes docs/operators.md from the operator table, as `drx ops --json` gives it.

The page depends on nothing else, so after a merge it is written again and never merged by hand.
"""

import argparse
import itertools
import json
import re
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]

INTRODUCTION = """# Operators

<!-- Written by `make operator-docs` from the rows in src/ml. Change those, not this page. -->

These are the {count} DirectML operators that Directrix runs. [DirectML](directml.md) shows how to
call them, and has the rules that hold for all. `drx ops NAME` prints the same facts. Where
Microsoft's page for an operator is silent, the notes here give our choice.

"Floats" are `FLOAT32` and `FLOAT16`. "Integers" have 8, 16, 32 or 64 bits, signed or unsigned.
"""
GROUPS = {
    "floats": {"FLOAT32", "FLOAT16"},
    "integers": {f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)},
}
KINDS = {"size_2d": "`DML_SIZE_2D`", "scale_bias": "`DML_SCALE_BIAS`"}


def escape(text: str) -> str:
    """Plain text as Markdown. What stands between backticks is left alone."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([*<\[\]\\])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def type_list(types: list[str]) -> str:
    groups = [name for name, members in GROUPS.items() if members <= set(types)]
    rest = set(types).difference(*(GROUPS[name] for name in groups))
    in_order = sorted(rest, key=lambda name: (name.rstrip("0123456789"), len(name), name))
    return ", ".join(groups + [f"`{name}`" for name in in_order])


def describe(field: Json) -> tuple[str, str]:
    """What a field holds, and the values that it takes."""
    kind = "optional " * field["optional"] + KINDS.get(field["kind"], field["kind"])
    if "count_field" in field:
        kind += f" array of `{field['count_field']}`"
    if "type_field" in field:
        kind += f" of type `{field['type_field']}`"
    if "data_types" in field:
        least, most = field["min_rank"], field["max_rank"]
        ranks = f"{least} to {most}" if least < most else str(most)
        return kind, f"rank {ranks}; {type_list(field['data_types'])}"
    if field.get("enum") == "DML_TENSOR_DATA_TYPE":
        return "data type", ""
    return kind, ", ".join(f"`{value}`" for value in field.get("values", []))


def section(op: Json) -> str:
    rows = ["| Field | Holds | Takes |", "|---|---|---|"]
    for (kind, takes), fields in itertools.groupby(op["fields"], describe):
        names = ", ".join(f"`{field['name']}`" for field in fields)
        rows.append(f"| {names} | {kind} | {takes} |")
    facts = [f"Result: {escape(op['summary'])}."]
    facts += ["It can run in place."] * op["in_place"]
    facts += ["It can be a `FusedActivation`."] * op["fusable"]
    parts = [f"### {op['name']}", " ".join(facts), "\n".join(rows), escape(op["notes"])]
    return "\n\n".join(filter(None, parts))


def page(operators: list[Json]) -> str:
    families: dict[str, list[Json]] = {}
    for op in operators:
        families.setdefault(op["family"].capitalize(), []).append(op)
    index = ["| Family | Operators |", "|---|---|"]
    sections = []
    for family, members in families.items():
        links = ", ".join(f"[{op['name']}](#{op['name'].lower()})" for op in members)
        index.append(f"| {family} | {links} |")
        sections += [f"## {family} operators", *map(section, members)]
    introduction = INTRODUCTION.format(count=len(operators)).rstrip()
    return "\n\n".join([introduction, "\n".join(index), *sections]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drx", type=Path, help="the command")
    parser.add_argument("page", type=Path, help="the file to write")
    options = parser.parse_args()
    listing = subprocess.check_output([options.drx.absolute(), "ops", "--json"])
    options.page.write_text(page(json.loads(listing)), encoding="utf-8")


if __name__ == "__main__":
    main()
