"""Textures and samplers."""

import directrix as drx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(1)
INVERT = """Texture2D<float4> In; RWTexture2D<float4> Out;
[numthreads(4, 4, 1)] void main(uint2 p : SV_DispatchThreadID) { Out[p] = 1 - In[p]; }"""


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
def test_images_are_bound_as_they_are(channels):
    photo = RANDOM.integers(0, 256, (5, 7, *channels), np.uint8)
    out = np.zeros_like(photo)
    drx.Kernel(source=INVERT)(In=photo[::-1], Out=out, threads=(7, 5))
    assert_array_equal(out, 255 - photo[::-1])


@pytest.mark.parametrize("dtype", ["f8", "i4"])
def test_a_wrong_dtype_is_an_error(dtype):
    with pytest.raises(drx.DTypeError, match="In"):
        drx.Kernel(source=INVERT)(In=np.zeros((2, 2), dtype), Out=None, threads=1)


@pytest.mark.parametrize(
    ("shape", "dtype", "options", "size", "format"),
    [
        ((2, 3, 4), "u1", {}, (3, 2), "R8G8B8A8_UNORM"),
        ((2, 3), "i4", {}, (3, 2), "R32_SINT"),
        ((2, 3, 4), "f2", {"dimension": "3d"}, (4, 3, 2), "R16_FLOAT"),
        ((5, 2), "u1", {"dimension": "1d", "format": "r8g8_uint"}, (5,), "R8G8_UINT"),
        ((2, 3, 4), "f4", {"slices": 2}, (4, 3), "R32_FLOAT"),
        ((6, 2, 2), "f4", {"dimension": "cube"}, (2, 2), "R32_FLOAT"),
        ((2, 3), "u4", {"format": "R10G10B10A2_UNORM"}, (3, 2), "R10G10B10A2_UNORM"),
        ((1, 2, 8), "u1", {"format": "BC1_UNORM", "size": (8, 4)}, (8, 4), "BC1_UNORM"),
    ],
)
def test_round_trip(shape, dtype, options, size, format):
    texels = RANDOM.integers(0, 99, shape).astype(dtype)
    texture = drx.Texture(texels, **options)
    assert (texture.size, texture.format) == (size, format)
    assert_array_equal(texture.numpy(), texels, strict=True)


def test_mips_and_clearing():
    texture = drx.Texture(size=(4, 2), format="R32_FLOAT", mips="all")
    texture.clear(0.25)
    drx.Kernel(source=INVERT)(
        In=drx.View(texture, mip_count=1), Out=drx.View(texture, mip=1), threads=(2, 1)
    )
    assert [texture.numpy(mip).tolist() for mip in (1, 2)] == [[[0.75, 0.75]], [[0.25]]]
    with pytest.raises(drx.InvalidArgumentError, match="shape"):
        texture.write(np.zeros((4, 2), np.float32))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [1, 3]),
        ({"filter": "linear"}, [1.5, 3]),
        ({"address": "wrap"}, [1, 1]),
        ({"address": "border", "border_color": (1, 1, 1, 1)}, [1, 1]),
    ],
)
def test_samplers(options, expected):
    source = """Texture2D<float> In; SamplerState S; RWStructuredBuffer<float> Out;
    [numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID)
    { Out[i] = In.SampleLevel(S, float2(i ? 1.25 : 0.375, 0.5), 0); }"""
    out = np.zeros(2, np.float32)
    drx.Kernel(source=source)(In=np.float32([[1, 3]]), S=drx.Sampler(**options), Out=out, groups=1)
    assert_allclose(out, expected, atol=2 / 256)  # D3D filters with 8 bits of fraction
