"""Image files and textures, through `drx run SHADER`."""

import struct

import numpy as np
import pytest
from images import read_png, write_png
from jobs import ROOT

COPY = """
Texture2D<T> In; RWTexture2D<T> Out;
[numthreads(8, 8, 1)] void main(uint2 p : SV_DispatchThreadID) { Out[p] = In[p]; }
"""


def noise(channels, dtype=np.uint8, shape=(11, 13)):
    top = np.iinfo(dtype).max
    return np.random.default_rng(1).integers(0, top, (*shape, channels), dtype, endpoint=True)


def copy(drx, source, *words, element="float4", status=0):
    (drx.folder / "copy.hlsl").write_text(COPY)
    return drx("run", "copy.hlsl", f"-DT={element}", f"In={source}", *words, status=status)


def as_rgba(pixels):
    channels = pixels.shape[2]
    colour = pixels[..., :3] if channels > 2 else np.repeat(pixels[..., :1], 3, 2)
    opaque = np.full_like(pixels[..., :1], np.iinfo(pixels.dtype).max)
    return np.dstack([colour, opaque if channels % 2 else pixels[..., -1:]])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_keeps_its_samples(drx, channels, dtype):
    pixels = noise(channels, dtype)
    write_png(drx.folder / "in.png", pixels, interlaced=channels > 2)
    copy(drx, "in.png", "--out", "Out=out.png")
    assert np.array_equal(read_png(drx.folder / "out.png"), as_rgba(pixels))


def test_palette_with_transparency(drx):
    palette, indices = noise(4, shape=(256,)), noise(1)
    write_png(drx.folder / "in.png", indices, palette=palette)
    copy(drx, "in.png", "--out", "Out=out.npy")
    assert np.allclose(np.load(drx.folder / "out.npy"), palette[indices[..., 0]] / 255, 0, 1e-6)


@pytest.mark.parametrize("bits", [1, 2, 4])
@pytest.mark.parametrize("has_palette", [False, True])
def test_png_of_few_bits(drx, bits, has_palette):
    levels = noise(1) >> (8 - bits)
    palette = noise(4, shape=(2**bits,)) if has_palette else None
    write_png(drx.folder / "in.png", levels, (bits == 2) != has_palette, palette, bits)
    copy(drx, "in.png", "--out", "Out=out.png")
    expected = palette[levels[..., 0]] if has_palette else as_rgba(levels * (255 // (2**bits - 1)))
    assert np.array_equal(read_png(drx.folder / "out.png"), expected)


def test_big_endian_and_fortran_arrays_as_textures(drx):
    values = noise(4).astype(">f4")
    np.save(drx.folder / "in.npy", values)
    copy(drx, "in.npy", "--out", "Out=out.npy", "--expect", "Out=in.npy")
    assert np.array_equal(np.load(drx.folder / "out.npy"), values)
    np.save(drx.folder / "in.npy", np.asfortranarray(values))
    assert "Fortran order" in copy(drx, "in.npy", "--out", "Out=out.npy", status=1).stderr


def test_integer_texture_sees_levels(drx):
    write_png(drx.folder / "in.png", noise(1, np.uint16))
    copy(drx, "in.png", "--out", "Out=out.npy", element="uint")
    assert np.array_equal(np.load(drx.folder / "out.npy"), noise(1, np.uint16)[..., 0])


def test_integer_too_large_for_an_image(drx):
    result = copy(drx, "1,70000:2x1", "--out", "Out=out.png", element="uint", status=1)
    assert "holds 70000" in result.stderr
    assert not (drx.folder / "out.png").exists()


def test_floats_clamp_into_an_image(drx):
    np.save(drx.folder / "in.npy", np.array([[-1, 0.2, 7, np.nan]]))
    copy(drx, "in.npy", "--out", "Out=out.png::R32_FLOAT", element="float")
    assert read_png(drx.folder / "out.png").ravel().tolist() == [0, 13107, 65535, 0]


def test_three_channels_stay_three(drx):
    values = noise(3).astype(np.float32)
    np.save(drx.folder / "in.npy", values)
    copy(drx, "in.npy", "--out", "Out=out.npy", element="float3")
    assert np.array_equal(np.load(drx.folder / "out.npy"), values)


def test_raw_texels_take_a_size_and_format(drx):
    noise(4).tofile(drx.folder / "in.bin")
    copy(drx, "in.bin:13x11:B8G8R8A8_UNORM", "--out", "Out=out.png")
    assert np.array_equal(read_png(drx.folder / "out.png"), noise(4)[..., [2, 1, 0, 3]])
    assert "need a size" in copy(drx, "in.bin", status=1).stderr


UPRIGHT = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a, -1),
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: np.rot90,
}


@pytest.mark.parametrize("orientation", UPRIGHT)
def test_jpeg_is_close_and_turned_upright(drx, orientation):
    y, x = np.mgrid[:16, :24]
    pixels = np.dstack([10 * x, 15 * y, 255 - 5 * x]).astype(np.uint8)
    write_png(drx.folder / "in.png", pixels)
    copy(drx, "in.png", "--out", "Out=photo.jpg")
    order, mark = ("<", b"II") if orientation % 2 else (">", b"MM")
    fields = struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)
    exif = b"Exif\0\0" + mark + fields
    data = (drx.folder / "photo.jpg").read_bytes()
    tagged = data[:2] + struct.pack(">HH", 0xFFE1, len(exif) + 2) + exif + data[2:]
    (drx.folder / "PHOTO.JPEG").write_bytes(tagged)
    copy(drx, "PHOTO.JPEG", "--out", "Out=out.png")
    result = read_png(drx.folder / "out.png")[..., :3].astype(int)
    assert np.abs(result - UPRIGHT[orientation](pixels)).max() <= 4


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg"])
def test_damaged_image_leaves_the_output_alone(drx, name):
    write_png(drx.folder / "in.png", noise(3, shape=(32, 32)))
    copy(drx, "in.png", "--out", f"Out={name}")
    (drx.folder / name).write_bytes((drx.folder / name).read_bytes()[:-200])
    (drx.folder / "out.png").write_text("old")
    assert f"cannot read '{name}'" in copy(drx, name, "--out", "Out=out.png", status=1).stderr
    assert (drx.folder / "out.png").read_text() == "old"


def test_jpeg_may_have_spare_bytes_and_a_later_version_but_no_gap(drx):
    write_png(drx.folder / "in.png", noise(3, shape=(32, 32)))
    copy(drx, "in.png", "--out", "Out=whole.jpg")
    copy(drx, "whole.jpg", "--out", "Out=whole.png")
    data = (drx.folder / "whole.jpg").read_bytes()
    spare = data.replace(b"\xff\xda", b"\0\0\xff\xda", 1)
    (drx.folder / "spare.jpg").write_bytes(spare.replace(b"JFIF\0\1", b"JFIF\0\2", 1))
    (drx.folder / "short.jpg").write_bytes(data[:-500] + b"\xff\xd9")
    refusal = copy(drx, "short.jpg", "--out", "Out=out.png", status=1)
    assert "premature end of data" in refusal.stderr
    copy(drx, "spare.jpg", "--expect", "Out=whole.png")


def test_expect_shows_and_draws_mismatches(drx):
    pixels = noise(3) // 2
    write_png(drx.folder / "in.png", pixels)
    assert "as expected" in copy(drx, "in.png", "--expect", "Out=in.png").stdout
    pixels[4, 7, 1] += 3
    write_png(drx.folder / "want.png", pixels)
    copy(drx, "in.png", "--expect", "Out=want.png", "--absolute", "3")
    assert not (drx.folder / "Out.diff.png").exists()
    result = copy(drx, "in.png", "--expect", "Out=want.png", "--absolute", "2", status=1)
    assert f"(7, 4).g is {pixels[4, 7, 1] - 3}, expected {pixels[4, 7, 1]}" in result.stderr
    assert np.argwhere(read_png(drx.folder / "Out.diff.png")).tolist() == [[4, 7, 0]]


def test_blur_example(drx):
    pixels = noise(4)
    write_png(drx.folder / "photo.png", pixels)
    shader = ROOT / "examples/shaders/blur.hlsl"
    drx("run", shader, "Source=photo.png", "Radius=4", "--out", "Result=blurred.png")
    line = np.exp(-(np.arange(-4, 5) ** 2) / 8)
    weights = np.outer(line, line) / line.sum() ** 2
    padded = np.pad(pixels, [(4, 4), (4, 4), (0, 0)], "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (9, 9), (0, 1))
    # D3D allows 0.6 of a level in the conversion to UNORM.
    assert (
        np.abs(read_png(drx.folder / "blurred.png") - (windows * weights).sum((3, 4))).max() < 0.61
    )


def test_julia_example_has_the_sets_symmetry(drx):
    drx("run", ROOT / "examples/shaders/julia.hlsl", "C=-0.79,0.15", "-o", "Picture=j.png:64x32")
    picture = read_png(drx.folder / "j.png")[..., 0].astype(float)
    assert picture.shape == (32, 64)
    assert np.corrcoef(picture.ravel(), np.rot90(picture, 2).ravel())[0, 1] > 0.9


@pytest.mark.parametrize("kind", ["3D", "2DArray"])
def test_volumes_and_arrays(drx, kind):
    values = noise(5, shape=(3, 4)).astype(np.int32)
    np.save(drx.folder / "in.npy", values)
    (drx.folder / "s.hlsl").write_text(COPY.replace("2D", kind).replace("uint2", "uint3"))
    drx("run", "s.hlsl", "-D", "T=int", "In=in.npy", "--out", "Out=out.npy")
    assert np.array_equal(np.load(drx.folder / "out.npy"), values)
