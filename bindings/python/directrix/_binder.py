"""Turns a call's keywords into a desc with bindings."""

from collections.abc import Mapping
from typing import Any

from ._commands import Staging
from ._device import Device
from ._names import Names, Target
from ._native import bindings_desc
from ._slots import slot_for


class Call:
    """A desc for one set of names. It serves one call at a time, and is then used again."""

    def __init__(self, kind: str, names: tuple[str, ...], known: Names, device: Device) -> None:
        self.names = names
        self.desc, bindings, self._keeper = bindings_desc(kind, names)
        targets = [known.find(name) for name in names]
        self.setters = [
            slot_for(name, target, binding, device).set
            for name, target, binding in zip(names, targets, bindings, strict=True)
        ]
        self.composite = {
            name: target
            for name, target in zip(names, targets, strict=True)
            if target and _is_composite(target)
        }
        self.grid: object = None  # what the desc's thread and group counts were last set from


def _is_composite(target: Target) -> bool:
    many = target.resource is not None and target.resource.array_size != 1 and not target.indexed
    return not target.member and (many or target.block is not None)


def _parts(name: str, target: Target, value: Any) -> dict[str, Any] | None:
    """A dict's members, or a list's elements, each under a name of its own."""
    if isinstance(value, Mapping) and target.block:
        return {f"{name}.{member}": part for member, part in value.items()}
    many = target.resource and target.resource.array_size != 1 and not target.indexed
    if isinstance(value, list | tuple) and many:
        return {f"{name}[{index}]": part for index, part in enumerate(value)}
    return None


class Binder:
    def __init__(self, kind: str, known: Names, device: Device) -> None:
        self._kind, self._known, self._device = kind, known, device
        self.spare: dict[tuple[str, ...], Call] = {}

    def bind(self, values: dict[str, Any], staging: Staging) -> Call:
        """The caller puts the result back in `spare` once it is recorded."""
        names = tuple(values)
        call = self.spare.pop(names, None) or Call(self._kind, names, self._known, self._device)
        for name in call.composite:
            parts = _parts(name, call.composite[name], values[name])
            if parts is not None:
                self.spare[names] = call
                others = {key: value for key, value in values.items() if key != name}
                return self.bind(merge(others, parts), staging)
        for setter, value in zip(call.setters, values.values()):  # noqa: B905
            setter(value, staging)
        return call


def merge(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    if not hasattr(first, "keys"):
        raise TypeError(f"give resources by name or in a dict, not as a {type(first).__name__}")
    merged = {**first, **second}
    if len(merged) != len(first) + len(second):
        raise TypeError(f"bound twice: {', '.join(first.keys() & second.keys())}")
    return merged
