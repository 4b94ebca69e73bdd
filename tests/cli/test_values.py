"""Initial values, files, print, writeFile and expect. NumPy is the oracle."""

import struct

import numpy as np
import pytest
from jobs import buffer, expect, from_file, job, printed, show, write, zeros

INTEGERS = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]


def load_all(drx, resources):
    """What each resource holds, by way of writeFile."""
    drx.run(job(resources, *(write(name, f"out/{name}.npy") for name in resources)))
    return {name: np.load(drx.folder / f"out/{name}.npy") for name in resources}


def assert_same(actual, expected):
    assert actual.dtype == expected.dtype
    assert actual.tobytes() == expected.tobytes()


def test_every_type_keeps_its_extremes(drx):
    lists = {name: [np.iinfo(name).min, 1, np.iinfo(name).max] for name in INTEGERS}
    for name in FLOATS:
        limits = np.finfo(name)
        lists[name] = [float(limits.min), float(limits.smallest_subnormal), -0.0, 0.1, 1234.5678]
    resources = {name: buffer(values, name.upper()) for name, values in lists.items()}
    for name, array in load_all(drx, resources).items():
        assert_same(array, np.array(lists[name], name))

    lines = printed(drx.run(job(resources, *map(show, resources))).stdout)
    for name, line in zip(resources, lines, strict=True):
        style = "g" if name in FLOATS else "d"
        assert line == ", ".join(format(x, style) for x in np.array(lists[name], name).tolist())


def test_float16_rounds_to_nearest_even(drx):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float64)
    ties = (halves[:-1] + halves[1:]) / 2
    values = np.concatenate([-halves, ties, np.nextafter(ties, 0), np.nextafter(ties, 1e9)])
    result = load_all(drx, {"A": buffer(values.tolist(), "FLOAT16")})
    assert_same(result["A"], values.astype(np.float16))


def test_generators(drx):
    count = 2**20 + 3  # more than one chunk
    sequence = {"valueStart": 0.5, "valueDelta": 0.1, "valueCount": 3000}
    result = load_all(
        drx,
        {
            "constant": buffer({"value": -7, "valueCount": count}, "INT32"),
            "negative_zero": buffer({"value": -0.0, "valueCount": 2}),
            "falling": buffer({"valueStart": 9, "valueDelta": -2, "valueCount": count}, "INT64"),
            "longer": buffer([1, 2.0, 3e2], "UINT16", sizeInBytes=10),
            "special": buffer(["inf", "-INF", "NaN", float("inf"), 10**30]),
            **{name: buffer(sequence, name.upper()) for name in FLOATS},
        },
    )
    assert_same(result["constant"], np.full(count, -7, np.int32))
    assert_same(result["negative_zero"], np.full(2, -0.0, np.float32))
    assert_same(result["falling"], 9 - 2 * np.arange(count, dtype=np.int64))
    assert_same(result["longer"], np.array([1, 2, 300, 0, 0], np.uint16))
    assert_same(result["special"], np.array([np.inf, -np.inf, np.nan, np.inf, 1e30], np.float32))
    for name in FLOATS:
        assert_same(result[name], np.add.accumulate(np.array([0.5] + [0.1] * 2999, name)))


def test_a_sequence_that_wraps_gets_a_warning(drx):
    resources = {
        "A": buffer({"valueStart": 253, "valueDelta": 1, "valueCount": 3}, "UINT8"),
        "B": buffer({"valueStart": -127, "valueDelta": -1, "valueCount": 3}, "INT8"),
    }
    result = drx.run(job(resources, show("A"), show("B")))
    assert printed(result.stdout) == ["253, 254, 255", "-127, -128, 127"]
    assert result.stderr.count("wraps") == 1
    assert "resources.B.initialValues: warning" in result.stderr


def test_typed_fields_and_verbose_print(drx):
    fields = [("UINT8", 7), ("FLOAT32", 1.5), ("INT64", -2), ("FLOAT16", 0.25)]
    resources = {
        "C": buffer([{"name": "x", "type": t, "value": v} for t, v in fields], "UNKNOWN"),
        "V": buffer([1.5, 0] + [-2] * 8),
    }
    result = drx.run(job(resources, write("C", "c.bin"), show("V", verbose=True)))
    assert (drx.folder / "c.bin").read_bytes() == struct.pack("<Bfqe", 7, 1.5, -2, 0.25)
    assert "Resource 'V':\n[ 0] 1.5 (0x3FC00000)\n[ 1] 0 (0x       0)\n" in result.stdout
    assert result.stdout.endswith("[ 9] -2 (0xC0000000)\n\n")
    assert "warning" not in result.stderr


def test_npy_as_numpy_saves_it(drx):
    arrays = {name: np.arange(15).reshape(3, 5).astype(name) for name in INTEGERS + FLOATS}
    arrays |= {f"big{size}": np.linspace(-3, 9, 7).astype(f">f{size}") for size in (2, 4, 8)}
    arrays |= {"scalar": np.array(3.5), "large": np.arange(2**21 + 1, dtype=">i4")}
    arrays["mask"] = np.array([True, False, True])
    for index, (name, array) in enumerate(arrays.items()):
        with open(drx.folder / f"{name}.NPY", "wb") as file:
            np.lib.format.write_array(file, array, version=(index % 3 + 1, 0))

    for name, array in load_all(drx, {name: from_file(f"{name}.NPY") for name in arrays}).items():
        dtype = np.uint8 if name == "mask" else arrays[name].dtype.newbyteorder("<")
        assert_same(array, arrays[name].astype(dtype).ravel())


@pytest.mark.parametrize(
    ("array", "keep", "message"),
    [
        (np.ones((2, 3), np.float32, order="F"), None, "Fortran order"),
        (np.ones(2, np.complex64), None, "dtype '<c8'"),
        (np.ones(2, "f4,i4"), None, "records"),
        (np.ones(2, np.float64), None, "holds FLOAT64, where FLOAT32 is needed"),
        (np.ones((2, 0), np.float32), None, "holds no values"),
        (np.ones(4, np.float32), -1, "needs 16 bytes of values, and it has 15"),
        (np.ones(4, np.float32), 20, "cut short"),
        (np.ones(4, np.float32), 0, "not a .npy file"),
    ],
)
def test_bad_npy(drx, array, keep, message):
    path = drx.folder / "a.npy"
    np.save(path, array)
    path.write_bytes(path.read_bytes()[:keep])
    work = job({"A": buffer({"sourcePath": "a.npy"})})
    drx.refuses(work, "resources.A.initialValues.sourcePath", "a.npy", message)


def test_write_file_shapes_and_links(drx):
    (drx.folder / "link.npy").symlink_to("real.npy")
    (drx.folder / "real.npy").write_text("old")
    resources = {"A": buffer([1, 2, 3, 4, 5, 6], "INT8")}
    drx.run(job(resources, write("A", "link.npy", dimensions=[2, 1, 3])))
    assert (drx.folder / "link.npy").is_symlink()
    assert np.load(drx.folder / "real.npy").tolist() == [[[1, 2, 3]], [[4, 5, 6]]]


def test_a_link_to_a_file_that_is_yet_to_be_written(drx):
    (drx.folder / "links").mkdir()
    (drx.folder / "first.bin").symlink_to("links/second.bin")
    (drx.folder / "links/second.bin").symlink_to("../results/real.bin")
    drx.run(job({"A": buffer([1, 2], "INT8")}, write("A", "first.bin")))
    assert (drx.folder / "first.bin").is_symlink()
    assert (drx.folder / "results/real.bin").read_bytes() == b"\1\2"


def test_a_file_is_replaced_and_never_rewritten(drx):
    target = drx.folder / "a.bin"
    target.write_text("old")
    target.chmod(0o600)
    with open(target) as old:
        drx.run(job({"A": zeros(2)}, write("A", "a.bin")))
        assert old.read() == "old"
    assert target.read_bytes() == bytes(8)
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_fails_the_job(drx):
    result = drx.run(job({"A": zeros(2)}, write("A", "a"), write("A", "a/b")), status=1)
    assert "job.json: commands[1]: cannot write" in result.stderr
    assert sorted(path.name for path in drx.folder.iterdir()) == ["a", "job.json"]


def test_expect_passes_within_a_tolerance(drx):
    np.save(drx.folder / "a.npy", np.array([100, -0.0, np.nan, np.inf], np.float32))
    result = drx.run(
        job(
            {"A": buffer([100, 0, "NaN", "Inf"]), "I": buffer([-1, -1], "INT64")},
            expect("A", sourcePath="a.npy"),
            expect("A", values=[100.5, -0.5, "NaN", "Inf"], absolute=0.5),
            expect("A", values=[101, 0, "NaN", "Inf"], relative=0.01),
            expect("A", values=[100 + 2 * 2**-17, -(2**-148), "NaN", "Inf"], ulp=2),
            expect("I", values={"value": 1, "valueCount": 2}, absolute=2),
        )
    )
    assert result.stdout.count("is as expected") == 5


@pytest.mark.parametrize(
    ("data_type", "actual", "expected", "tolerance", "message"),
    [
        ("FLOAT32", 1 + 2**-22, 1, {"ulp": 1}, "[1] is 1.00000024, expected 1"),
        ("FLOAT32", 102, 100, {"absolute": 0.5, "relative": 0.01}, "[1] is 102, expected 100"),
        ("FLOAT16", "NaN", 1, {"ulp": 10**9}, "[1] is nan, expected 1"),
        ("FLOAT16", 65504, "Inf", {"relative": 1, "ulp": 1}, "[1] is 65504, expected inf"),
        ("UINT64", 2**64 - 1, 2**64 - 2, {}, f"[1] is {2**64 - 1}, expected {2**64 - 2}"),
    ],
)
def test_expect_fails_outside_it(drx, data_type, actual, expected, tolerance, message):
    check = expect("A", values=[0, expected], **tolerance)
    result = drx.run(job({"A": buffer([0, actual], data_type)}, check, show("A")), status=1)
    assert f"job.json: commands[0]: 'A' differs in 1 of 2 values:\n  {message}\n" in result.stderr
    assert printed(result.stdout) == []


def test_expect_shows_only_the_first_mismatches(drx):
    wanted = np.zeros(2**20 + 30, np.float32)
    wanted[-25:] = 1
    wanted.tofile(drx.folder / "a.bin")
    result = drx.run(job({"A": zeros(wanted.size)}, expect("A", sourcePath="a.bin")), status=1)
    assert f"differs in 25 of {wanted.size} values:\n  [{2**20 + 5}] is 0" in result.stderr
    assert result.stderr.count("expected 1") == 10
