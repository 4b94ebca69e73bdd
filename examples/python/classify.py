"""Says what a photo shows, with ResNet-50."""

import argparse
import sys
from typing import Any

import hub
import numpy as np
import resnet
from PIL import Image, ImageOps

MODEL = "timm/resnet50.a1_in1k"
# timm's files do not name ImageNet's classes, and this model's config.json does.
LABELS = "microsoft/resnet-50"


def read_photo(path: str, recipe: dict[str, Any]) -> np.ndarray:
    """The photo's centre as [1, 3, size, size], scaled and normalised as the model expects."""
    with Image.open(path) as stored:
        photo = ImageOps.exif_transpose(stored).convert("RGB")
    size = recipe["input_size"][-1]
    shorter = int(size / recipe["crop_pct"])
    width, height = (side * shorter // min(photo.size) for side in photo.size)
    photo = photo.resize((width, height), Image.Resampling[recipe["interpolation"].upper()])
    left, top = round((width - size) / 2), round((height - size) / 2)
    pixels = np.asarray(photo.crop((left, top, left + size, top + size))) / 255
    normalised: np.ndarray = (pixels - recipe["mean"]) / recipe["std"]
    return normalised.transpose(2, 0, 1)[None]


def logits(path: str, model: str, dtype: str) -> np.ndarray:
    image = read_photo(path, hub.config(model, architecture="resnet50")["pretrained_cfg"])
    network = resnet.build(hub.weights(model), 1, dtype, size=image.shape[-1])
    return np.asarray(network(image.astype(dtype))[0]).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo")
    hub.add_options(parser, MODEL)
    parser.add_argument(
        "--labels",
        default=LABELS,
        help="a name or folder whose config.json has id2label (default: %(default)s)",
    )
    arguments = parser.parse_args()
    try:
        names = hub.config(arguments.labels).get("id2label", {})
        scores = logits(arguments.photo, arguments.model, arguments.dtype)
    except hub.ERRORS as error:
        sys.exit(f"error: {error}")
    if len(names) != len(scores):
        sys.exit(f"error: {arguments.labels} names {len(names)} classes; there are {len(scores)}")
    odds = np.exp(scores - scores.max())
    for index in np.argsort(-scores)[:5]:
        print(f"{odds[index] / odds.sum():6.1%}  {names[str(index)]}")


if __name__ == "__main__":
    main()
