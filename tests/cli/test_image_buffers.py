"""Image files as the values of buffers."""

import numpy as np
import pytest
from images import read_png, write_png
from jobs import buffer, job, tensor, write, zeros


def picture(size, data_type="FLOAT32", **more):
    return buffer({"sourcePath": "in.png"}, data_type, resampleSize=size, **more)


def load(drx, pixels, size):
    write_png(drx.folder / "in.png", pixels)
    result = drx.run(job({"A": picture(size)}, write("A", "out.npy", dimensions=size)))
    assert "warning" not in result.stderr
    return np.load(drx.folder / "out.npy")[0]


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def test_channels_become_planes(drx):
    pixels = noise(5, 7, 3)
    planes = pixels.transpose(2, 0, 1) / 255
    np.testing.assert_allclose(load(drx, pixels, [1, 3, 5, 7]), planes, atol=1e-7)
    np.testing.assert_array_equal(load(drx, pixels, [1, 4, 5, 7])[3], 1)
    luma = pixels @ [0.299, 0.587, 0.114] / 255
    np.testing.assert_allclose(load(drx, pixels, [1, 1, 5, 7])[0], luma, atol=1e-6)


def test_scaling_keeps_a_ramp_straight(drx):
    rows, columns = np.mgrid[:16, :64]
    found = load(drx, (4 * rows + 2 * columns).astype(np.uint8)[..., None], [1, 1, 32, 16])[0]
    rows, columns = np.mgrid[:32, :16] + 0.5
    ramp = (4 * (rows / 2 - 0.5) + 2 * (columns * 4 - 0.5)) / 255
    np.testing.assert_allclose(found[4:-4, 2:-2], ramp[4:-4, 2:-2], atol=1e-5)


def test_shrinking_does_not_alias(drx):
    stripes = np.tile(np.array([0, 0, 255], np.uint8), (2, 30))[..., None]
    np.testing.assert_allclose(load(drx, stripes, [1, 1, 2, 10])[0, :, 2:-2], 1 / 3, atol=1e-3)


@pytest.mark.parametrize(
    ("channels", "data_type"), [(1, "FLOAT32"), (3, "FLOAT16"), (4, "FLOAT32")]
)
def test_an_image_comes_back_the_same(drx, channels, data_type):
    pixels, size = noise(5, 7, channels), [1, channels, 5, 7]
    write_png(drx.folder / "in.png", pixels)
    drx.run(job({"A": picture(size, data_type)}, write("A", "out.png", dimensions=size)))
    np.testing.assert_array_equal(read_png(drx.folder / "out.png"), pixels)


def test_samples_clamp(drx):
    drx.run(job({"A": buffer([-1, 0.2, 2, "NaN"])}, write("A", "a.png", dimensions=[1, 1, 2, 2])))
    assert read_png(drx.folder / "a.png").ravel().tolist() == [0, 51, 255, 0]


def test_a_convolution_turns_a_photo_grey(drx):
    pixels, weights = noise(6, 8, 3), [0.25, 0.5, 0.125]
    write_png(drx.folder / "in.png", pixels)
    grey = {
        "type": "CONVOLUTION",
        "InputTensor": tensor(1, 3, 6, 8),
        "FilterTensor": tensor(1, 3, 1, 1),
        "OutputTensor": tensor(1, 1, 6, 8),
        "Mode": "CROSS_CORRELATION",
        "Direction": "FORWARD",
        "DimensionCount": 2,
        "GroupCount": 1,
        **dict.fromkeys(["Strides", "Dilations"], (1, 1)),
        **dict.fromkeys(["StartPadding", "EndPadding", "OutputPadding"], (0, 0)),
    }
    bindings = {"InputTensor": "In", "FilterTensor": "W", "OutputTensor": "Out"}
    drx.run(
        job(
            {"In": picture([1, 3, 6, 8]), "W": buffer(weights), "Out": zeros(3 * 6 * 8)},
            {"type": "dispatch", "dispatchable": "grey", "bindings": bindings},
            write("Out", "out.png", dimensions=[1, 1, 6, 8]),
            grey=grey,
        )
    )
    assert np.abs(read_png(drx.folder / "out.png")[..., 0] - pixels @ weights).max() <= 0.501


@pytest.mark.parametrize(
    ("resource", "command", "words"),
    [
        (picture([2, 3, 4, 4]), None, "resampleSize: must be [1, channels, height, width]"),
        (picture([1, 3, 0, 4]), None, "sides from 1 to 32768"),
        (picture([1, 3, 4, 4], "UINT8"), None, "initialValuesDataType is UINT8"),
        (picture([1, 3, 4, 4], resampleMode="crop"), None, 'resampleMode: must be "scale"'),
        (zeros(16), write("A", "a.png", dimensions=[1, 3, 4, 4]), "more than the 16 values"),
        (zeros(16), write("A", "a.jpg", dimensions=[1, 4, 2, 2]), "1 or 3 channels, not 4"),
    ],
)
def test_refusals(drx, resource, command, words):
    drx.refuses(job({"A": resource}, *filter(None, [command])), words)
