"""Unit tests of a shader. They need no GPU: without one, the shader runs on lavapipe.

pytest examples/python
"""

from pathlib import Path

import directrix as drx
import numpy as np
import pytest

SHADER = Path(__file__).parents[1] / "shaders/blur.hlsl"


def blur(image: drx.Texture | np.ndarray, radius: int) -> np.ndarray:
    result = np.empty(image.shape, np.float32)
    height, width = image.shape[:2]
    drx.Kernel(SHADER)(Source=image, Result=result, Radius=radius, threads=(width, height))
    return result


def test_a_flat_image_stays_flat() -> None:
    grey = np.full((20, 30, 4), 0.5, np.float32)
    np.testing.assert_allclose(blur(grey, 3), grey, rtol=1e-5)


@pytest.mark.parametrize("radius", [1, 2, 4])
def test_a_point_spreads_into_a_gaussian(radius: int) -> None:
    point = np.zeros((2 * radius + 3, 2 * radius + 3, 4), np.float32)
    point[radius + 1, radius + 1] = 1
    bell = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * (radius / 2) ** 2))
    expected = np.pad(np.outer(bell, bell) / bell.sum() ** 2, 1)
    np.testing.assert_allclose(blur(point, radius)[..., 0], expected, rtol=1e-4)
