"""examples/python/classify.py beside timm's own model and preprocessing, in float32."""

import shutil
import sys
from importlib.resources import files

import numpy as np
import pytest

timm = pytest.importorskip("timm")

import classify  # noqa: E402
import hub  # noqa: E402
import torch  # noqa: E402
from PIL import ExifTags, Image  # noqa: E402

PHOTO = str(files("sklearn") / "datasets/images/flower.jpg")
# Of the largest logit's size.
TOLERANCES = {"float32": 1e-4, "float16": 1e-2}


@pytest.fixture(scope="module")
def folder(download):
    download(classify.LABELS, "config.json")
    return download(classify.MODEL, "config.json", "model.safetensors")


@pytest.fixture(scope="module")
def oracle(folder):
    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    return model, transform


@pytest.fixture(scope="module")
def wanted(oracle):
    model, transform = oracle
    with torch.inference_mode():
        return model(transform(Image.open(PHOTO))[None])[0]


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_logits_match_timm(wanted, dtype):
    found = classify.logits(PHOTO, classify.MODEL, dtype)
    limit = TOLERANCES[dtype] * float(wanted.abs().max())
    np.testing.assert_allclose(found, wanted.numpy(), rtol=0, atol=limit)


def test_the_program_names_the_class_with_a_model_in_a_folder(
    folder, wanted, tmp_path, monkeypatch, capsys
):
    copy = shutil.copytree(folder, tmp_path / "mon modèle")
    monkeypatch.setattr(sys, "argv", ["classify.py", PHOTO, "--model", str(copy)])
    classify.main()
    lines = capsys.readouterr().out.splitlines()
    share, name = lines[0].split(maxsplit=1)
    assert len(lines) == 5
    assert (
        name
        == timm.data.ImageNetInfo()
        .index_to_description(int(wanted.argmax()), True)
        .partition(":")[0]
    )
    assert float(share.rstrip("%")) == pytest.approx(100 * float(wanted.softmax(0).max()), abs=1)


def test_a_photo_that_is_stored_on_its_side_is_read_upright(oracle, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # to be shown turned a quarter clockwise
    upright = Image.open(PHOTO)
    upright.transpose(Image.Transpose.ROTATE_90).convert("RGBA").save(tmp_path / "a.png", exif=exif)
    found = classify.read_photo(tmp_path / "a.png", hub.config(classify.MODEL)["pretrained_cfg"])
    np.testing.assert_allclose(found[0], oracle[1](upright).numpy(), atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.jpg"], "No such file or directory: 'absent.jpg'"),
        ([__file__], "cannot identify image file"),
        ([PHOTO, "--model", classify.LABELS], "has architecture None; it must be 'resnet50'"),
        ([PHOTO, "--model", "./absent"], "absent is no folder, and the hub gave no config.json"),
    ],
    ids=["no photo", "not a photo", "another model", "no folder"],
)
def test_bad_input_is_named(folder, monkeypatch, arguments, message):
    monkeypatch.setattr(sys, "argv", ["classify.py", *arguments])
    with pytest.raises(SystemExit, match=message):
        classify.main()
