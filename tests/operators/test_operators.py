"""Every operator against its oracle. harness.py says how a family registers its cases."""

import directrix
import pytest
from directrix import ml
from harness import REGISTRY, Draw
from running import check


def test_case(entry, pytestconfig):
    draw = Draw(entry.name, entry.key, entry.number, pytestconfig.option.seed)
    check(entry.name, entry.make(draw), draw.rng, entry.random, pytestconfig.option.large)


def test_refusal(refused):
    name, message, fields = refused
    with pytest.raises(directrix.Error) as caught:
        ml.Desc(name, **fields).with_outputs().check()
    assert str(caught.value).startswith(f"{name}: ")
    assert message in str(caught.value)


def test_every_operator_has_an_oracle_and_cases(every_family):
    listed = {op.name for op in ml.operators()}
    assert listed - set(REGISTRY.oracles) == set()
    assert listed - {entry.name for entry in REGISTRY.entries if entry.quick} == set()
    assert listed - {entry.name for entry in REGISTRY.entries if entry.random} == set()
