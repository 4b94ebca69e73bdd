"""Channels last, repacked weights, and the waves that a graph's steps run in."""

import re

import directrix
import numpy as np
import pytest
from directrix import ml
from graph_support import check, random, start, steps, temporary_bytes


def convolved(images, filters):
    size = filters.shape[-1]
    padded = np.pad(images, [(0, 0)] * 2 + [(size // 2, size // 2)] * 2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), (2, 3))
    return np.einsum("nchwij,fcij->nfhw", windows, filters)


def convolve(g, x, filters, name=""):
    margin = filters.shape[-1] // 2
    return g.convolution(x, filters, start_padding=margin, end_padding=margin, name=name)


def noted(compiled, head):
    lines = re.findall(f"^{head}: (.*)", compiled.plan, re.MULTILINE)
    return ", ".join(lines)


def persistent_bytes(compiled):
    return max(map(int, re.findall(r"persistent\[\d+:(\d+)\]", compiled.plan)))


def counts(compiled, *arguments):
    arguments = [directrix.array(argument) for argument in arguments]
    with directrix.CommandList() as commands:
        compiled(*arguments)
    return commands.info.dispatches, commands.info.barriers


def test_channels_are_last_between_the_input_and_the_output():
    a, w, v = random(2, 8, 6, 6), random(8, 8, 3, 3), random(4, 16, 3, 3)
    g, x = start(a)
    y = g.activation_relu(convolve(g, x, w, "first"), name="relu")
    y = g.max_pooling(y, window_size=2, strides=2, name="pool")
    compiled = g.compile(convolve(g, g.join([y, y], axis=1, name="join"), v, "last"))
    assert noted(compiled, "channels last") == "first, relu, pool, join"
    assert noted(compiled, "repacked") == "FilterTensor of last"
    wanted = np.maximum(convolved(a, w), 0).reshape(2, 8, 3, 2, 3, 2).max((3, 5))
    check(compiled(a), convolved(np.concatenate([wanted] * 2, 1), v), 1e-4)


def test_a_reader_that_merges_the_channels_pins_the_layout():
    a, w = random(2, 8, 3, 3), random(8, 8, 1, 1)
    g, x = start(a)
    y = convolve(g, x, w, "first")
    pixels = g.compile(g.cumulative_summation(y.reshape(2, 8, 9), axis=2))
    flat = g.compile(g.cumulative_summation(y.reshape(2, 72), axis=1))
    assert (noted(pixels, "channels last"), noted(flat, "channels last")) == ("first", "")
    check(pixels(a), convolved(a, w).reshape(2, 8, 9).cumsum(2))
    check(flat(a), convolved(a, w).reshape(2, 72).cumsum(1))


def test_the_channels_are_followed_through_a_transpose():
    a, w = random(2, 4, 5, 8), random(8, 8, 1, 1)
    g, x = start(a)
    y = convolve(g, g.element_wise_abs(x).transpose(0, 3, 1, 2), w, "first").transpose(0, 2, 3, 1)
    y = g.activation_softmax1(y, axes=[3]).transpose(0, 3, 1, 2)
    compiled = g.compile(convolve(g, y, w))
    assert noted(compiled, "channels last") == "first"
    powers = np.exp(convolved(np.abs(a).transpose(0, 3, 1, 2), w))
    check(compiled(a), convolved(powers / powers.sum(1, keepdims=True), w))


def test_weights_are_kept_once_when_shared_folded_and_repacked():
    a, w = random(1, 16, 4, 4), random(16, 16, 3, 3) / 8
    mean, variance, scale, bias = parts = random(4, 1, 16, 1, 1, low=0.25)
    g, x = start(a)
    filters = g.constant(directrix.array(w))
    y = convolve(g, convolve(g, g.element_wise_abs(x), filters), filters)
    shared = g.compile(y)
    assert persistent_bytes(shared) == w.nbytes
    check(shared(a), convolved(convolved(np.abs(a), w), w))
    y = convolve(g, g.element_wise_abs(x), filters, "conv")
    folded = g.compile(g.batch_normalization(y, *parts, epsilon=0))
    assert noted(folded, "repacked") == "FilterTensor of conv"
    assert persistent_bytes(folded) <= w.nbytes + 256
    check(folded(a), scale * (convolved(np.abs(a), w) - mean) / np.sqrt(variance) + bias)


@pytest.mark.parametrize(("k", "n", "kept"), [(33, 7, 6 * 36 + 33), (5, 19, 4 * 20 + 19)])
def test_odd_rows_of_a_matrix_are_padded(k, n, kept):
    a, w = random(6, k), random(k, n)
    g, x = start(a)
    compiled = g.compile(g.gemm(x, directrix.array(w), name="dense"))
    assert (noted(compiled, "repacked"), persistent_bytes(compiled)) == (
        "BTensor of dense",
        4 * kept,
    )
    check(compiled(a), a @ w)


def test_a_lone_operator_repacks_what_it_owns():
    a, w = random(2, 5, 5, 8), random(4, 8, 3, 3)
    desc = ml.Desc(
        "CONVOLUTION",
        InputTensor=ml.Tensor("float32", (2, 8, 5, 5), (200, 1, 40, 8)),
        FilterTensor=ml.Tensor("float32", w.shape, owned=True),
        OutputTensor=ml.Tensor("float32", (2, 4, 5, 5)),
        StartPadding=[1, 1],
        EndPadding=[1, 1],
    )
    function, found = ml.Function(desc, {"FilterTensor": w}), directrix.array(random(2, 4, 5, 5))
    assert function.plan.startswith("repacked: FilterTensor\n")
    function(InputTensor=directrix.array(a), OutputTensor=found)
    check(found, convolved(a.transpose(0, 3, 1, 2), w))


@pytest.mark.parametrize("shortcut_first", [False, True])
def test_a_shortcut_runs_beside_the_longer_branch(shortcut_first):
    a, w = random(1, 8, 4, 4), random(8, 8, 1, 1)
    g, x = start(a)
    x = convolve(g, x, w)
    shortcut = convolve(g, x, w) if shortcut_first else None
    y = convolve(g, convolve(g, convolve(g, x, w), w), w, "deepest")
    compiled = g.compile(g.activation_relu(y + (shortcut or convolve(g, x, w))))
    assert "epilogue of deepest" in compiled.plan
    assert counts(compiled, a) == (5, 3)
    twice = convolved(convolved(a, w), w)
    check(compiled(a), np.maximum(convolved(convolved(twice, w), w) + twice, 0), 1e-4)


def scanned_branches(values, count):
    g, x = start(values)
    total = x
    for number in range(count):
        total = g.cumulative_summation(g.cumulative_summation(x + number, axis=1) + total, axis=1)
    wanted = values
    for number in range(count):
        wanted = ((values + number).cumsum(1, np.uint32) + wanted).cumsum(1, np.uint32)
    compiled = g.compile(total)
    np.testing.assert_array_equal(compiled(values).numpy(), wanted)
    return compiled


def test_branches_overlap_as_far_as_memory_allows():
    small = np.arange(64 * 64, dtype=np.uint32).reshape(-1, 64)
    compiled = scanned_branches(small, 4)
    assert counts(compiled, small) == (16, 9)
    large = np.arange(1 << 19, dtype=np.uint32).reshape(-1, 64)
    compiled = scanned_branches(large, 4)
    assert (len(steps(compiled)), temporary_bytes(compiled)) == (16, 3 * large.nbytes)
