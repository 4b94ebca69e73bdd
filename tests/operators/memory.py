"""A tensor's place in a buffer, between guard bytes."""

import functools
import os

import directrix
import numpy as np
from directrix import ml
from harness import WIDENED

# GPU-assisted validation reports what leaves a buffer, reads too, so a tensor then fills its own.
TIGHT = bool(os.environ.get("VK_LAYER_GPUAV_ENABLE"))
GUARD = 256
FAR_BYTES = (1 << 33) + (1 << 28)  # float32's indices then pass 2^31


@functools.cache
def far_buffer(size):
    return directrix.empty(size, np.uint8)


def strides_for(shape, rng, repeated=()):
    """Packed strides, or with `rng` any mix of another order, padded rows and gaps."""
    order, step, padded = list(range(len(shape))), 1, False
    if rng and rng.random() < 0.5:
        order = rng.permutation(order) if rng.random() < 0.5 else order
        step, padded = int(rng.choice([1, 1, 1, 2])), rng.random() < 0.6
    strides = [0] * len(shape)
    for axis in reversed(order):
        if axis not in repeated:
            strides[axis] = step
            step *= shape[axis]
            if padded and rng.random() < 0.5:
                step += int(rng.choice([1, 3, -step % 16]))
    return tuple(strides)


class Placed:
    """The bytes of a buffer that holds one tensor. All the others are `fill`, or else random."""

    def __init__(self, dtype, shape, strides, rng, *, fill=None, owned=False):
        is_packed = strides == strides_for(shape, None)
        self.tensor = ml.Tensor(dtype, shape, None if is_packed else strides, owned=owned)
        self.layout = self.tensor  # of `before`
        self.start = GUARD + 16 * int(rng.integers(4))
        size = self.start + -(-self.tensor.total_bytes // 16) * 16 + GUARD
        if TIGHT:
            self.start, size = 0, self.tensor.total_bytes
        self.before = rng.integers(0, 256, size, np.uint8)
        if fill is not None:
            self.before[:] = fill
        self.array, self.far, self.rows = None, None, []

    def _cells(self, data):
        """A copy of the bytes with a cell for each element's room, and the tensor's view of it."""
        tensor = self.layout
        dtype = np.dtype(WIDENED.get(tensor.dtype, tensor.dtype))
        if tensor.dtype in WIDENED:
            cells, start = np.stack([data << 4, data], 1).view(dtype).ravel() >> 4, 2 * self.start
        else:
            cells, start = data.copy(), self.start
        strides = [step * dtype.itemsize for step in tensor.steps]
        return cells, np.ndarray(tensor.shape, dtype, cells, start, strides)

    def _with(self, data, values):
        cells, view = self._cells(data)
        view[...] = values
        if self.tensor.dtype not in WIDENED:
            return cells
        nibbles = cells.view(np.uint8) & 15
        return nibbles[::2] | nibbles[1::2] << 4

    def put(self, values):
        self.before = self._with(self.before, values)

    def spread(self, elements):
        """Moves the outermost axis's rows apart on the device, to span that many elements."""
        tensor = self.layout
        bits = 4 if tensor.dtype in WIDENED else 8 * np.dtype(tensor.dtype).itemsize
        sizes, steps = tensor.shape, list(tensor.steps)
        step, axis = max((step * (sizes[a] > 1), a) for a, step in enumerate(steps))
        inner = sum((size - 1) * steps[a] for a, size in enumerate(sizes) if a != axis)
        room = min(elements, FAR_BYTES * 8 // bits) - 8 - step * sizes[axis]
        if tensor.owned or inner >= step or sizes[axis] > 512 or step * bits % 8 or room < 0:
            return False
        steps[axis] += room // (sizes[axis] - 1) // 64 * 64
        self.tensor = ml.Tensor(tensor.dtype, sizes, steps)
        near, far = step * bits // 8, steps[axis] * bits // 8
        self.rows = [
            (self.start + i * near, i * far, min(near, tensor.total_bytes - i * near))
            for i in range(sizes[axis])
        ]
        self.far = far_buffer(min(FAR_BYTES, 8 * elements))
        return True

    def upload(self):
        """Makes the buffer afresh, and gives the range to bind."""
        self.array = directrix.array(self.before)
        if not self.rows:
            return self.array[self.start : self.start + self.tensor.total_bytes]
        with directrix.CommandList() as commands:
            for near, far, size in self.rows:
                commands.copy(self.far[far : far + size], self.array[near : near + size])
        return self.far[: self.tensor.total_bytes]

    def _download(self):
        if self.rows:
            with directrix.CommandList() as commands:
                for near, far, size in self.rows:
                    commands.copy(self.array[near : near + size], self.far[far : far + size])
        return self.array.numpy()

    def check_unchanged(self, name):
        assert np.array_equal(self._download(), self.before), f"the input {name} was written"

    def result(self, name):
        """The elements, having checked that nothing else was written."""
        after = self._download()
        strays = np.flatnonzero(self._with(after, 0) != self._with(self.before, 0)) - self.start
        assert not strays.size, f"{name}: bytes outside its elements were written: {strays[:8]}"
        return self._cells(after)[1].copy()
