import logging

import pytest


@pytest.fixture(autouse=True)
def no_validation_errors(caplog):
    yield
    assert not [r.message for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
