import logging
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples/python"))


@pytest.fixture(autouse=True)
def no_validation_errors(caplog):
    yield
    assert not [r.message for r in caplog.get_records("call") if r.levelno >= logging.ERROR]


@pytest.fixture(scope="session")
def download():
    """Gives the folder that has a model's files, or skips the test."""
    from huggingface_hub import errors, hf_hub_download

    def fetch(model, *files):
        try:
            paths = [Path(hf_hub_download(model, file)) for file in files]
        except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
            pytest.skip(f"the hub does not serve {model}: {type(error).__name__}")
        return paths[0].parent

    return fetch
