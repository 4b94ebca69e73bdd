"""Arrays on their way to the device and back."""

import array
import copy
import pickle

import directrix as drx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

GRID = np.arange(60, dtype=np.float32).reshape(3, 4, 5)


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__
        self.__dlpack_device__ = values.__dlpack_device__


@pytest.mark.parametrize(
    "host",
    [
        GRID,
        GRID.T,
        GRID[::-1, 1:, ::2],
        GRID[:0],
        np.broadcast_to(GRID[0, 0], (2, 5)),
        np.array(7, np.int64),
        np.arange(5, dtype=np.uint8),
        np.array([True, False]),
        np.array([(1, 2.5)], [("a", "u1"), ("b", "f8")]),
    ],
)
def test_round_trip(host):
    assert_array_equal(drx.array(host).numpy(), host, strict=True)


def test_other_kinds_of_array():
    assert_array_equal(drx.array(GRID.astype(">f4")).numpy(), GRID, strict=True)
    assert_array_equal(drx.array(OnlyDLPack(GRID.T)), GRID.T, strict=True)
    assert_array_equal(np.from_dlpack(drx.array(GRID)), GRID, strict=True)
    assert_array_equal(drx.array(array.array("h", [1, -2])), np.int16([1, -2]), strict=True)
    assert_array_equal(drx.array(memoryview(GRID)[::2]), GRID[::2], strict=True)
    assert drx.array(b"\1\0\0\0", np.uint32).numpy().tolist() == [1]
    assert (drx.array([1.5]).dtype, drx.array([1]).dtype) == (np.float32, np.int32)


def test_views_share_memory():
    values = drx.array(GRID)
    values[1][2:] = -1
    values.reshape(-1)[:2] = np.float32([8, 9])
    expected = GRID.copy()
    expected[1, 2:], expected[0, 0, :2] = -1, (8, 9)
    assert_array_equal(values, expected)
    assert_array_equal(values[-1].view(np.uint8), expected[-1].view(np.uint8), strict=True)
    assert len(list(values)) == 3


def test_what_is_refused():
    with pytest.raises(drx.DTypeError, match="object"):
        drx.array(np.array([None]))
    with pytest.raises(drx.DTypeError, match="float64"):
        drx.zeros(3).write(np.zeros(3))
    with pytest.raises(drx.InvalidArgumentError, match="range"):
        drx.array([1 << 40])
    with pytest.raises(drx.InvalidArgumentError, match="negative"):
        drx.zeros((-1, -1))
    with pytest.raises(drx.InvalidArgumentError, match="step"):
        drx.zeros(4)[::2]
    with pytest.raises(drx.Error, match=r"limit|at most"):
        drx.empty(1 << 50)


def test_a_list_records_replays_and_times():
    first, second = drx.array(np.uint32([1, 2])), drx.zeros(2, np.uint32)
    with drx.CommandList() as commands:
        with commands.label("both"):
            commands.copy(second, first)
            commands.fill(first, 7)
        with pytest.raises(drx.InvalidArgumentError, match="not run yet"):
            second.numpy()
    assert second.numpy().tolist() == [1, 2]
    commands.submit().wait()
    assert second.numpy().tolist() == [7, 7]
    assert commands.info.transfers == 2
    assert commands.seconds("both") > 0


def test_a_list_whose_block_fails_is_not_submitted():
    values = drx.zeros(1, np.uint32)
    with pytest.raises(KeyError), drx.CommandList() as commands:
        commands.fill(values, 7)
        raise KeyError
    assert values.numpy().tolist() == [0]


@pytest.mark.parametrize("index", [..., (1, 2), (-1, slice(1, 3)), (2, 3, 4), (1, ...), ()])
def test_contiguous_indices_are_numpys(index):
    device, host = drx.array(GRID), GRID.copy()
    assert_array_equal(device[index].numpy(), host[index], strict=True)
    device[index] = host[index] = -1
    assert_array_equal(device.numpy(), host)


def test_other_indices_are_refused():
    device = drx.array(GRID)
    with pytest.raises(drx.InvalidArgumentError, match="at most one slice"):
        device[:, 1]
    with pytest.raises(IndexError, match="axis 1 with size 4"):
        device[0, 4]


@pytest.mark.parametrize("how", [copy.copy, copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))])
def test_a_copy_has_its_own_memory(how):
    original = drx.array(np.arange(7, dtype=np.uint8))[1:]
    made = how(original)
    original.write(0)
    assert made.numpy().tolist() == [1, 2, 3, 4, 5, 6]


def test_comparisons_and_numbers_are_by_value():
    values = drx.array([1.5, 2.0])
    assert (values == drx.array([1.5, 3.0])).tolist() == [True, False]
    assert (values != 2).tolist() == [True, False]
    assert (float(values[0]), int(values[1])) == (1.5, 2)


def test_bytes_take_the_shape_of_a_vector_dtype():
    assert_array_equal(drx.array(GRID.tobytes(), ("f4", 5)).numpy(), GRID.reshape(-1, 5))
