"""What a binding's name refers to, so that its value's type can be checked.

The library resolves the name again, and explains one that is unknown or ambiguous.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ._dtypes import constant_dtype, element_dtype
from ._errors import InvalidArgumentError
from ._host import DType
from ._reflection import Member, Resource

_PLACE = re.compile(r"(binding|[btus])(\d+)(?:, *(?:space|set)(\d+))?(.*)")
_STEP = re.compile(r"\[\d+\]|\.([^.\[]*)")


@dataclass(frozen=True)
class Target:
    """A resource, the push constants, or a constant in either."""

    resource: Resource | None
    block: Member | None  # where its members are constants
    member: Member | None = None
    indexed: int = 0  # the dimensions of an array that the name has chosen in


def _is_used(target: Target) -> bool:
    return target.resource is None or target.resource.reads or target.resource.writes


def _members(structure: Member, unwrap: bool) -> Iterator[Member]:
    """With those of a base class, or of a sole member that has its buffer's name."""
    yield from structure.members
    for first in structure.members[:1]:
        wraps = unwrap and len(structure.members) == 1 and first.name == structure.name
        if not first.array_sizes and (wraps or first.name == first.type_name):
            yield from _members(first, unwrap)


def _whole(resource: Resource) -> Target:
    is_tbuffer = resource.kind == "structured_buffer" and not resource.stride
    has_constants = resource.kind == "constant_buffer" or is_tbuffer
    return Target(resource, resource.layout if has_constants else None)


def _follow(target: Target, rest: str) -> Target | None:
    for step in _STEP.finditer(rest):
        holder = target.member or target.block
        if step[1] is None:
            target = Target(target.resource, target.block, target.member, target.indexed + 1)
            continue
        member = holder and next((m for m in _members(holder, True) if m.name == step[1]), None)
        if not member:
            return None
        target = Target(target.resource, target.block, member)
    return target


class Names:
    def __init__(self, resources: Sequence[Resource], push_constants: Member | None) -> None:
        self._resources = resources
        self._known = {resource.name: _whole(resource) for resource in resources}
        blocks = list(self._known.values())
        if push_constants:
            blocks.insert(0, Target(None, push_constants))
            self._known = dict.fromkeys(["$Push", push_constants.name], blocks[0]) | self._known
        for whole in sorted(blocks, key=_is_used, reverse=True):
            for member in _members(whole.block, False) if whole.block else ():
                self._known.setdefault(member.name, Target(whole.resource, whole.block, member))

    def find(self, name: str) -> Target | None:
        for end in range(len(name), 0, -1):
            if name[end : end + 1] in ".[" and name[:end] in self._known:
                return _follow(self._known[name[:end]], name[end:])
        place = _PLACE.fullmatch(name)
        if not place:
            return None
        found = [*self._at(place[1], int(place[2]), int(place[3] or 0))]
        return _follow(max(found, key=_is_used), place[4]) if found else None

    def _at(self, kind: str, number: int, space: int) -> Iterator[Target]:
        for resource in self._resources:
            if kind == "binding":
                holds = (resource.binding, resource.set) == (number, space)
            else:
                element = number - resource.register_index
                holds = (resource.register_class, resource.register_space) == (kind, space)
                holds = holds and 0 <= element < (resource.array_size or element + 1)
            if holds:
                yield _whole(resource)

    def dtype(self, name: str, length: int) -> DType:
        target = self.find(name)
        if target is None:
            raise InvalidArgumentError(f"{name!r} is none of {', '.join(self._known)}")
        if target.member:
            return constant_dtype(target.member, target.indexed)
        dtype = element_dtype(target.resource, length) if target.resource else None
        if dtype is None and target.block:
            return target.block.dtype
        if dtype is None:
            raise InvalidArgumentError(f"{name!r} has no element type")
        return dtype
