"""The harness notices what it is there to notice."""

import numpy as np
import pytest
from harness import BITS, EXACT, Near, Tolerance
from memory import TIGHT, Placed
from running import compare

LOOSE = Tolerance(relative=1e-3)


@pytest.mark.parametrize(
    ("found", "wanted", "tolerance"),
    [
        (np.float32(1.0000001), 1.0, EXACT),
        (np.float32(-0.0), 0.0, BITS),
        (np.float32(1.002), 1.0, LOOSE),
        (np.float32("nan"), 1.0, LOOSE),
        (np.float32(1), np.nan, LOOSE),
        (np.float32(1), np.inf, LOOSE),
        (np.float32("-inf"), np.inf, LOOSE),
        (np.float16("inf"), 60000.0, LOOSE),
        (np.uint64(2**63), np.uint64(2**63 + 1), LOOSE),
        (np.uint8(255), 0, Tolerance(integer=1)),
    ],
)
def test_a_wrong_value_fails(found, wanted, tolerance):
    with pytest.raises(AssertionError, match="1 of 1 are wrong"):
        compare("x", np.array([found]), Near(np.array([wanted]), None), tolerance)


@pytest.mark.parametrize(
    ("dtype", "byte", "bits"), [("float32", -1, 1), ("float32", 4, 1), ("uint4", 0, 0x10)]
)
def test_a_stray_write_fails(dtype, byte, bits):
    if TIGHT and byte < 0:
        pytest.skip("GPU-assisted validation takes the place of the guard bytes")
    placed = Placed(dtype, (3,), (2,), np.random.default_rng(0))
    placed.put([1, 2, 3])
    placed.upload()
    assert placed.result("x").tolist() == [1, 2, 3]
    spoilt = placed.before.copy()
    spoilt[placed.start + byte] ^= bits
    placed.array.write(spoilt)
    with pytest.raises(AssertionError, match="outside its elements"):
        placed.result("x")
