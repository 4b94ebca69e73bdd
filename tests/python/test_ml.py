"""Operators through directrix.ml. NumPy is the oracle."""

import inspect

import directrix as drx
import numpy as np
import pytest
from directrix import ml
from numpy.testing import assert_array_equal

X = np.arange(24, dtype=np.float32).reshape(4, 6) - 9


def test_exclusive_sum():
    y = ml.cumulative_summation(X, axis=1, exclusive=True).numpy()
    assert_array_equal(y, np.cumsum(X, 1) - X, strict=True)


def test_enums_and_negative_axes():
    y = ml.cumulative_summation(X, axis=-2, axis_direction="decreasing")
    assert_array_equal(y, np.cumsum(X[::-1], 0)[::-1])
    with pytest.raises(drx.InvalidArgumentError, match="increasing, decreasing"):
        ml.cumulative_summation(X, axis=0, axis_direction="up")


def test_results_stay_on_the_device():
    y = ml.activation_relu(ml.element_wise_add(drx.array(X), X))
    assert isinstance(y, drx.Array)
    assert_array_equal(y, np.maximum(2 * X, 0))


@pytest.mark.parametrize("other", [X[0], X[:, :1], X[::-1, ::-1], 3, [1, 2, 3, 4, 5, 6]])
def test_broadcasting(other):
    assert_array_equal(ml.element_wise_add(X, other), X + np.float32(other), strict=True)


def test_zero_dimensions():
    assert_array_equal(ml.activation_relu(np.float32(2)), np.float32(2), strict=True)


def test_mixed_types_are_refused():
    with pytest.raises(drx.InvalidArgumentError, match="BTensor"):
        ml.element_wise_add(X, X.astype(np.int32))
    with pytest.raises(drx.DTypeError):
        ml.element_wise_add(X.astype(np.int32), 0.5)
    with pytest.raises(drx.DTypeError, match="complex"):
        ml.activation_relu(X.astype(np.complex64))


def test_fused_activation_and_scale_bias():
    leaky = ml.activation("leaky_relu", alpha=0.25)
    y = ml.element_wise_add1(X, X, fused_activation=leaky)
    assert_array_equal(y, np.where(X < 0, X / 2, 2 * X))
    assert_array_equal(ml.element_wise_add1(X, X, fused_activation="relu"), np.maximum(2 * X, 0))
    assert_array_equal(ml.element_wise_identity(X, scale_bias=(2, 1)), 2 * X + 1)


def test_the_cache_tells_arguments_apart():
    x = drx.array(X)
    for limit in (1.0, 2.0, 1.0):
        assert_array_equal(ml.element_wise_clip(x, min=-limit, max=limit), X.clip(-limit, limit))
    assert_array_equal(ml.element_wise_clip(x, max=2.0, min=-1.0), X.clip(-1, 2))


def test_out_on_the_device_and_the_host():
    x = drx.array(X)
    assert ml.activation_relu(x, out=x) is x
    assert_array_equal(x, np.maximum(X, 0))
    host = np.zeros((6, 4), np.float32)
    ml.activation_relu(X, out=host.T)
    assert_array_equal(host.T, np.maximum(X, 0))
    with pytest.raises(drx.InvalidArgumentError, match="OutputTensor"):
        ml.activation_relu(X, out=drx.zeros(3))


def test_an_unaligned_slice():
    assert_array_equal(ml.activation_relu(drx.array(X)[1:]), np.maximum(X[1:], 0))


def test_a_slice_that_ends_within_a_word():
    given, out = drx.array(np.float16([-1, 2, -3, 4])), drx.array(np.float16([7, 7, 7, 7]))
    ml.activation_relu(given[:3], out=out[:3])
    assert_array_equal(out, [0, 2, 0, 7])
    four = ml.Tensor("float16", (4,))
    function = ml.Function(ml.Desc("ACTIVATION_RELU", InputTensor=four, OutputTensor=four))
    with pytest.raises(drx.InvalidArgumentError, match="OutputTensor: 6 bytes"):
        function(InputTensor=given, OutputTensor=out[:3])


def test_wrong_arguments():
    for call in (
        ml.activation_relu,
        lambda: ml.activation_relu(X, X),
        lambda: ml.activation_relu(X, input=X),
        lambda: ml.activation_relu(X, alpha=1),
        lambda: ml.activation_relu(X, dtype=np.int32),
    ):
        with pytest.raises(TypeError):
            call()
    with pytest.raises(drx.InvalidArgumentError, match="Axis"):
        ml.cumulative_summation(X, axis=2)


def test_every_operator_has_a_documented_function():
    for op in ml.operators():
        function = getattr(ml, op.name.lower())
        assert f"DML_OPERATOR_{op.name}" in function.__doc__
        parameters = inspect.signature(function).parameters
        assert {field.parameter for field in op.inputs} <= set(parameters)


def test_a_desc_with_strides_an_offset_and_an_owned_tensor():
    desc = ml.Desc(
        "ELEMENT_WISE_ADD",
        ATensor=ml.Tensor("float32", (6, 3), (1, 6)),
        BTensor=ml.Tensor("float32", (6, 3), (0, 1), owned=True),
    )
    assert desc.infer("OutputTensor") == ml.Tensor(np.float32, (6, 3))
    add = ml.Function(desc.with_outputs(), {"BTensor": np.float32([1, 2, 3])})
    out = drx.zeros((6, 3))
    add(ATensor=drx.array(X).reshape(-1)[4:], OutputTensor=out)
    assert_array_equal(out, X.ravel()[4:22].reshape(3, 6).T + np.float32([1, 2, 3]))
    with pytest.raises(drx.DTypeError, match="float32"):
        add(ATensor=drx.zeros(24, np.int32), OutputTensor=out)


def test_a_strided_input():
    transposed = ml.Strided(drx.array(X), ml.Tensor("float32", (6, 4), (1, 6)))
    assert_array_equal(transposed.numpy(), X.T)
    assert_array_equal(ml.element_wise_identity(transposed), X.T)


def test_four_bit_packing():
    packed = ml.pack([1, -2, 7, -8, 3], "int4")
    assert packed.array.numpy().tobytes() == bytes([0xE1, 0x87, 0x03])
    assert packed.numpy().tolist() == [1, -2, 7, -8, 3]
    assert ml.pack([15, 8], "uint4").numpy().tolist() == [15, 8]
    with pytest.raises(drx.InvalidArgumentError, match="range"):
        ml.pack([8], "int4")


def test_arrays_of_numbers_and_a_chosen_type():
    assert_array_equal(ml.reduce(X, function="sum", axes=-1), X.sum(1, keepdims=True))
    assert_array_equal(ml.reduce(X, function="max", axes=(0, 1)), [[X.max()]])
    for dtype in (np.int32, np.int64):
        found = ml.argmax(X, axes=[0], dtype=dtype)
        assert_array_equal(found, X.argmax(0, keepdims=True).astype(dtype), strict=True)


def test_several_outputs():
    values, indices = ml.top_k(X, axis=1, k=2)
    assert_array_equal(values, X[:, :-3:-1])
    assert indices.numpy().tolist() == [[5, 4]] * 4


def test_a_misspelt_keyword_is_named():
    with pytest.raises(TypeError, match="'axs'"):
        drx.ml.cumulative_summation(np.float32([1]), axs=0)
