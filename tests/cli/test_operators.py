"""Jobs that run DirectML's operators."""

import numpy as np
import pytest
from jobs import ROOT, buffer, dispatch, from_file, job, printed, scan, show, tensor, write, zeros

MODELS = ROOT.parent / "shared/data/dxdispatch"
ABSENT = pytest.mark.skip(reason="DxDispatch's jobs are not in ../shared/data/dxdispatch")
MODEL_NAMES = sorted(path.name for path in MODELS.glob("*.json"))


def rnn_result():
    """One step from a zero state. Every sum is positive, so ELU leaves it alone."""
    inputs, weights = np.arange(1, 33).reshape(8, 4), 1 + 0.4 * np.arange(40).reshape(2, 5, 4)
    return inputs @ weights.transpose(0, 2, 1)


# Microsoft gives no output for these.
WORKED_OUT = {
    "dml_gemm.json": np.outer([1, 2, 3], [4, 5, 6]) + 2,
    "dml_gemm_graph.json": np.ones((32, 32)) @ np.ones((32, 32)),
    "dml_rnn.json": rnn_result(),
}


@pytest.mark.parametrize("name", MODEL_NAMES or [pytest.param("", marks=ABSENT)])
def test_microsofts_jobs(drx, name):
    result = drx("run", MODELS / name)
    assert "warning" not in result.stderr
    if name in WORKED_OUT:
        found = [float(value) for value in printed(result.stdout)[0].split(", ")]
        np.testing.assert_allclose(found, WORKED_OUT[name].ravel(), rtol=1e-5)
        return
    rows = [line.split("\t") for line in (MODELS / "expected.tsv").read_text().splitlines()]
    expected = {line for job_name, line in rows if job_name == name}
    assert expected
    assert expected <= set(result.stdout.splitlines())


def fill(data_type, value):
    output = tensor(2, data_type=data_type)
    fields = {"OutputTensor": output, "ValueDataType": data_type, "Value": value}
    return {"type": "FILL_VALUE_CONSTANT", **fields}


@pytest.mark.parametrize(
    ("data_type", "value", "text"),
    [
        ("FLOAT32", {"Float32": 1.5}, "1.5"),
        ("FLOAT16", {"UInt16": 0xC000}, "-2"),
        ("FLOAT16", "-Inf", "-inf"),
        ("INT8", {"Int8": -7}, "-7"),
        ("UINT64", 2**64 - 1, str(2**64 - 1)),
    ],
)
def test_scalar_unions(drx, data_type, value, text):
    commands = dispatch("fill", OutputTensor="A"), show("A")
    result = drx.run(job({"A": zeros(2, data_type)}, *commands, fill=fill(data_type, value)))
    assert printed(result.stdout) == [f"{text}, {text}"]


def test_signed_arrays(drx):
    backwards = {
        "type": "SLICE1",
        "InputTensor": tensor(4),
        "OutputTensor": tensor(4),
        "DimensionCount": 1,
        "InputWindowOffsets": [0],
        "InputWindowSizes": [4],
        "InputWindowStrides": [-1],
    }
    resources = {"A": buffer([1, 2, 3, 4]), "B": zeros(4)}
    commands = dispatch("slice", InputTensor="A", OutputTensor="B"), show("B")
    assert printed(drx.run(job(resources, *commands, slice=backwards)).stdout) == ["4, 3, 2, 1"]


def join_job(inputs, count=2, **more):
    tensors = [tensor(1, Flags="OWNED_BY_DML"), tensor(2)]
    join = {"type": "JOIN", "InputCount": count, "InputTensors": tensors, "Axis": 0, **more}
    return job(
        {"A": buffer([1]), "B": buffer([2, 3]), "Out": zeros(3)},
        dispatch("join", OutputTensor="Out", **inputs),
        show("Out"),
        join={"OutputTensor": tensor(3), "bindings": {"InputTensors": ["A"]}, **join},
    )


@pytest.mark.parametrize("inputs", [{"InputTensors[1]": "B"}, {"InputTensors": [None, "B"]}])
def test_an_array_of_tensors_is_bound_in_parts(drx, inputs):
    assert printed(drx.run(join_job(inputs)).stdout) == ["1, 2, 3"]


def test_arrays_and_unions_are_checked(drx):
    drx.refuses(join_job({}), "its bindings lack InputTensors[1]")
    drx.refuses(join_job({}, count=3), "InputTensors: has 2 entries, but InputCount is 3")
    drx.refuses(join_job({"InputTensors": [None, "B", "B"]}), "InputTensors[2]", "no such tensor")
    drx.refuses(job({}, fill=fill("INT8", 200)), "Value", "from -128 to 127")
    drx.refuses(job({}, fill=fill("INT8", {"Float32": 1})), "Value.Int8")


@pytest.mark.parametrize(
    ("dtype", "shape", "axis", "backward"),
    [("uint32", (1_200_003,), 0, False), ("float32", (37, 301, 5), 1, True)],
)
def test_scan_of_a_npy_file(drx, dtype, shape, axis, backward):
    # Whole numbers, so that the order of float additions cannot matter.
    values = np.random.default_rng(1).integers(0, 10_000, shape).astype(dtype)
    np.save(drx.folder / "in.npy", values)
    direction = "DECREASING" if backward else "DML_AXIS_DIRECTION_INCREASING"
    drx.run(
        job(
            {"In": from_file("in.npy"), "Out": zeros(values.size, dtype.upper())},
            dispatch("sum", InputTensor="In", OutputTensor="Out"),
            write("Out", "out.npy", dimensions=shape),
            sum=scan(*shape, data_type=dtype.upper(), Axis=axis, AxisDirection=direction),
        )
    )
    flip = (lambda array: np.flip(array, axis)) if backward else (lambda array: array)
    expected = flip(np.cumsum(flip(values), axis, dtype))
    np.testing.assert_array_equal(np.load(drx.folder / "out.npy"), expected, strict=True)


def test_deterministic_compiles_another_kernel(drx):
    cache = drx.folder / "cache"
    drx.environment["DRX_CACHE_DIR"] = str(cache)

    def entries_after(**keys):
        drx.run(job({}, sum={**scan(2**22), **keys}))
        return set(cache.rglob("*"))

    assert entries_after() == entries_after(deterministic=False) < entries_after(deterministic=True)


def test_print_plan(drx):
    plan = drx.run(job({}, sum=scan(8)), "--print_plan").stdout.split("Plan 'sum':\n")[1]
    assert "InputTensor" in plan


def test_long_and_short_forms_mean_the_same(drx):
    long_tensor = {
        "Type": "DML_TENSOR_TYPE_BUFFER",
        "Desc": {
            "DataType": "DML_TENSOR_DATA_TYPE_FLOAT32",
            "Flags": ["DML_TENSOR_FLAG_NONE"],
            "DimensionCount": 2,
            "Sizes": [2, 2],
            "Strides": [2, 1],
            "TotalTensorSizeInBytes": 16,
            "GuaranteedBaseOffsetAlignment": 16,
        },
    }
    long = {
        "type": "DML_OPERATOR_ELEMENT_WISE_ADD1",
        "dmlCompileType": "DmlCompileOp",
        "executionFlags": ["DML_EXECUTION_FLAG_NONE", "DISABLE_META_COMMANDS"],
        "Desc": {
            "ATensor": long_tensor,
            "BTensor": tensor(2, 2, Strides=[0, 1]),
            "OutputTensor": long_tensor,
            "FusedActivation": {"Type": "DML_OPERATOR_ACTIVATION_ELU", "Desc": {"Alpha": 2}},
        },
    }
    short = {
        "type": "ELEMENT_WISE_ADD1",
        "executionFlags": "NONE",
        "ATensor": tensor(2, 2),
        "BTensor": tensor(2, 2, Strides=[0, 1], Flags="OWNED_BY_DML"),
        "OutputTensor": tensor(2, 2),
        "FusedActivation": {"type": "ACTIVATION_ELU", "Alpha": 2},
        "bindings": {"BTensor": "B"},
    }
    result = drx.run(
        job(
            {"A": buffer([1, 2, -99, 4]), "B": buffer([10, 20]), "X": zeros(4), "Y": zeros(4)},
            dispatch("long", ATensor=["A"], BTensor={"name": "B"}, OutputTensor=[{"name": "X"}]),
            dispatch("short", ATensor="A", OutputTensor="Y"),
            show("X"),
            show("Y"),
            long=long,
            short=short,
        )
    )
    assert printed(result.stdout) == ["11, 22, -2, 24"] * 2
    assert "warning" not in result.stderr


def test_tensors_share_a_resource_and_commands_run_in_order(drx):
    second_half = {"name": "A", "elementOffset": 2, "elementSizeInBytes": 8}
    result = drx.run(
        job(
            {"A": buffer([1, 2, 3, 4, 0, 0, 0, 0, 9])},
            show("A"),
            dispatch("sum", InputTensor="A", OutputTensor=second_half),
            dispatch("sum", InputTensor={"name": "A", "elementOffset": 4}, OutputTensor="A"),
            show("A"),
            sum=scan(4),
        )
    )
    assert printed(result.stdout) == ["1, 2, 3, 4, 0, 0, 0, 0, 9", "1, 4, 10, 20, 1, 3, 6, 10, 9"]
