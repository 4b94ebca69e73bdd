"""The graph builder, and that the plan shows each optimisation. NumPy gives the results."""

import directrix
import numpy as np
import pytest
from directrix import ml
from graph_support import check, random, start, steps, temporary_bytes


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_a_chain_is_one_kernel_with_the_same_bits(dtype):
    a = random(5, 37, dtype=dtype)
    g, x = start(a)
    y = g.element_wise_abs(g.activation_relu(x * 3 - 0.5) - x)
    fused, unfused = g.compile(y), g.compile(y, fuse=False)
    assert (len(steps(fused)), temporary_bytes(fused), len(steps(unfused))) == (1, 0, 5)
    assert "one kernel" in fused.plan
    wanted = np.abs(np.maximum(a * dtype(3) - dtype(0.5), 0) - a)
    np.testing.assert_array_equal(unfused(a).numpy(), wanted)
    np.testing.assert_array_equal(fused(a).numpy(), wanted)


def test_a_fused_cast_still_rounds():
    g, x = start(random(2))
    compiled = g.compile(g.cast(g.cast(x, dtype=np.float16), dtype=np.float32))
    assert len(steps(compiled)) == 1
    assert compiled([2049, 1e6]).numpy().tolist() == [2048, np.inf]


def test_a_chain_stores_what_others_need():
    a = random(4, 8)
    g, x = start(a)
    square = x * x
    shifted = square + x
    compiled = g.compile(square, g.cumulative_summation(shifted, axis=1) * square)
    assert len(steps(compiled)) == 3
    first, second = compiled(a)
    check(first, a * a)
    check(second, (a * a + a).cumsum(1) * a * a)


def test_a_chain_crosses_a_transpose_but_not_a_broadcast():
    a = random(6, 10)
    g, x = start(a)
    crossing = g.compile(g.element_wise_exp(x).transpose() + 1)
    assert len(steps(crossing)) == 1
    check(crossing(a), np.exp(a).T + 1)
    spreading = g.compile(g.element_wise_exp(x) + random(3, 6, 10))
    assert len(steps(spreading)) == 2
    check(spreading(a), np.exp(a) + random(3, 6, 10))


def test_a_long_chain_is_cut_where_a_kernel_is_full():
    a = np.arange(8, dtype=np.int32)
    g, y = start(a)
    for number in range(60):
        y = y + number
    compiled = g.compile(y)
    assert len(steps(compiled)) <= 5
    np.testing.assert_array_equal(compiled(a).numpy(), a + sum(range(60)))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_epilogue_joins_a_product(order):
    a, w = random(12, 20), random(20, 8)
    bias = random(12, 8).transpose(order)
    g, x = start(a)
    product = g.gemm(x, w, name="dense")
    compiled = g.compile(g.activation_relu(product.transpose(*order) + bias))
    assert "epilogue of dense" in compiled.plan
    assert len(steps(compiled)) == len(steps(g.compile(product)))
    check(compiled(a), np.maximum((a @ w).transpose(order) + bias, 0))


def test_a_result_that_is_an_output_takes_no_epilogue():
    a, w = random(12, 20), random(20, 8)
    g, x = start(a)
    product = g.gemm(x, w)
    for found, wanted in zip(g.compile(product, product * 2)(a), [a @ w, a @ w * 2], strict=True):
        check(found, wanted)


@pytest.mark.parametrize("hold", [np.asarray, directrix.array])
def test_constant_work_runs_once(hold):
    a, w = random(16), random(4, 16)
    g, x = start(a)
    sums = g.reduce(g.element_wise_exp(hold(w), name="exp"), function="sum", axes=[0], name="sum")
    compiled = g.compile(x * sums, sums)
    assert "folded: exp\nfolded: sum\n" in compiled.plan
    assert len(steps(compiled)) == 2
    scaled, kept = compiled(a)
    check(scaled, a * np.exp(w).sum(0, keepdims=True))
    check(kept, np.exp(w).sum(0, keepdims=True))


def test_a_result_far_larger_than_its_source_is_not_kept():
    g = ml.Graph()
    compiled = g.compile(g.cast(np.ones(1 << 19, np.int8), dtype=np.float32))
    assert "folded" not in compiled.plan
    check(compiled(), np.ones(1 << 19))


def test_a_device_array_is_copied_when_compiling():
    weights = directrix.array([1.0, 2.0])
    g, x = start(random(2))
    compiled = g.compile(x + weights)
    ml.element_wise_negate(weights, out=weights)
    check(compiled([10, 20]), np.array([11, 22]))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float16, 1e-2)])
@pytest.mark.parametrize("hold", [np.asarray, directrix.array])
def test_batch_normalisation_goes_into_the_weights(hold, dtype, tolerance):
    a, w = random(2, 4, 5, 5, dtype=dtype), random(6, 2, 1, 1, dtype=dtype)
    parts = mean, variance, scale, bias = random(4, 1, 6, 1, 1, dtype=dtype, low=0.25)
    g, x = start(a)
    features = g.convolution(x, hold(w), group_count=2, name="conv")
    y = g.batch_normalization(features, *map(hold, parts), fused_activation="relu", name="norm")
    compiled = g.compile(y)
    assert "folded into the weights of conv: norm" in compiled.plan
    assert len(steps(compiled)) == len(steps(g.compile(features)))
    grouped = a.astype(float).reshape(2, 2, 2, 5, 5), w.astype(float).reshape(2, 3, 2)
    wanted = np.einsum("ngchw,gfc->ngfhw", *grouped).reshape(2, 6, 5, 5)
    wanted = np.maximum(scale * (wanted - mean) / np.sqrt(variance + 1e-5) + bias, 0)
    check(compiled(a), wanted, tolerance)


def test_transposes_slices_and_splits_become_strides():
    a = random(8, 12)
    g, x = start(a)
    flipped = g.element_wise_identity(x.transpose(), name="flip")
    rows = g.slice(flipped, offsets=[4, 0], sizes=[4, 8], strides=[2, 1], name="rows")
    _, right = g.split(rows, axis=1, shape=[(4, 3), (4, 5)], name="halves")
    compiled = g.compile(g.cumulative_summation(right, axis=1))
    assert "as strides: flip\nas strides: rows\nas strides: halves\n" in compiled.plan
    assert (len(steps(compiled)), temporary_bytes(compiled)) == (1, 0)
    check(compiled(a), a.T[4::2, 3:].cumsum(1))


def test_what_strides_cannot_say_is_copied():
    a = random(8, 12)
    g, x = start(a)
    flat = g.cumulative_summation(x.transpose().reshape(-1), axis=0)
    odd = g.cumulative_summation(g.slice(x, offsets=[0, 1], sizes=[8, 5]), axis=0)
    compiled = g.compile(flat, odd)
    assert "as strides" not in compiled.plan
    check(compiled(a)[0], a.T.reshape(-1).cumsum())
    check(compiled(a)[1], a[:, 1:6].cumsum(0))


def test_an_edge_may_change_the_type():
    a = random(8)
    g, x = start(a)
    bits = g.element_wise_identity(x * 2).view(32, dtype=np.uint8)
    found = g.compile(g.element_wise_bit_not(bits))(a)
    np.testing.assert_array_equal(found.numpy(), ~(a * 2).view(np.uint8))


def test_temporary_memory_is_reused():
    wanted = a = np.arange(64 * 64, dtype=np.uint32).reshape(64, 64)
    g, y = start(a)
    for _ in range(20):
        y, wanted = g.cumulative_summation(y, axis=1), wanted.cumsum(1, np.uint32)
    compiled = g.compile(y)
    assert temporary_bytes(compiled) == compiled.function.temporary_bytes == 2 * a.nbytes
    np.testing.assert_array_equal(compiled(a).numpy(), wanted)


def test_outputs_may_repeat_and_be_inputs_or_constants():
    a = random(3, 5)
    g, x = start(a)
    g.input("unused", np.int8, 3)
    y = x + 1
    found = g.compile(y, y, x, y.transpose(), g.constant([1, 2]))(unused=[0, 0, 0], x=a)
    for one, wanted in zip(found, [a + 1, a + 1, a, a.T + 1, np.array([1, 2])], strict=True):
        check(one, wanted)


def test_an_operator_with_several_outputs_and_out():
    a, out = random(2, 9), np.zeros((2, 3), np.uint32)
    g, x = start(a)
    _, positions = g.top_k(x, axis=1, k=3)
    assert g.compile(positions)(directrix.array(a), out=out) is out
    np.testing.assert_array_equal(out, np.argsort(-a)[:, :3])


def test_mistakes_are_named():
    g, x = start(random(4))
    compiled = g.compile(x + x)
    for mistake, message in [
        (compiled, r"takes \['x'\]"),
        (lambda: compiled(random(5)), r"x has shape \(4,\)"),
        (lambda: compiled(random(4, dtype=np.float64)), "x holds float32"),
        (lambda: g.input("x", np.float32, 4), "of its own"),
        (lambda: x + start(random(4))[1], "no value of this graph"),
        (lambda: g.activation_relu(x, out=x), "takes no `out`"),
        (lambda: g.cumulative_summation(x, axis=3), "Axis is 3"),
        (lambda: x.view(5) + 1, "TotalTensorSizeInBytes is 16"),
        (lambda: x.reshape(3), "cannot reshape"),
        (g.compile, "OutputCount is 0"),
    ]:
        with pytest.raises(directrix.Error, match=message):
            mistake()
