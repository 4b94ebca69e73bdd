"""A model's files, from the Hugging Face Hub by its name, or from a folder."""

import argparse
import json
from pathlib import Path
from typing import Any

import directrix as drx
import numpy as np
import safetensors.numpy
from huggingface_hub import hf_hub_download

# What a wrong name, a missing or damaged file, or an unfit device raises.
ERRORS = (OSError, ValueError, safetensors.SafetensorError, drx.Error)


def add_options(parser: argparse.ArgumentParser, model: str) -> None:
    parser.add_argument(
        "--model", default=model, help="a name on the hub, or a folder (default: %(default)s)"
    )
    parser.add_argument("--dtype", choices=["float16", "float32"], default="float16")


def find(model: str, file: str) -> Path:
    if Path(model).is_dir():
        return Path(model, file)
    try:
        return Path(hf_hub_download(model, file))
    except (OSError, ValueError) as error:
        raise OSError(f"{model} is no folder, and the hub gave no {file} for it: {error}") from None


def config(model: str, file: str = "config.json", /, **required: str) -> Any:
    """Refuses a model whose settings are not the `required` ones."""
    found = json.loads(find(model, file).read_bytes())
    for key, value in required.items():
        if found.get(key) != value:
            raise ValueError(f"{model}: {file} has {key} {found.get(key)!r}; it must be {value!r}")
    return found


def weights(model: str) -> dict[str, np.ndarray]:
    return dict(safetensors.numpy.load_file(find(model, "model.safetensors")))
