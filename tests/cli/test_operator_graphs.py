"""Graphs of operators in job files."""

import pytest
from jobs import buffer, dispatch, job, printed, scan, show, tensor, zeros


def binary(name, a, b, result, **of_b):
    desc = {"ATensor": tensor(4), "BTensor": tensor(4, **of_b), "OutputTensor": tensor(4)}
    ports = {"inputs": {"ATensor": a, "BTensor": b}, "outputs": {"OutputTensor": result}}
    return {"type": f"ELEMENT_WISE_{name}", "desc": desc, **ports}


def graph(nodes=None, **more):
    """y = cumsum(x * w + c)."""
    usual = {
        "scan": {**scan(4), "inputs": {"InputTensor": "sum"}, "outputs": {"OutputTensor": "y"}},
        "scale": binary("MULTIPLY", "x", "w", "product", Flags="OWNED_BY_DML"),
        "shift": binary("ADD", "product", "c", "sum"),
    }
    rest = {"constants": {"c": buffer([1, 0, 0, 1])}, "bindings": {"w": "W"}, **more}
    return {"type": "dmlGraph", "nodes": usual | (nodes or {}), **rest}


def run(drx, dispatchable, *flags, status=0, **bindings):
    resources = {"X": buffer([1, 2, 3, 4]), "W": buffer([2, 2, 3, 3]), "Y": zeros(4), "Z": zeros(4)}
    commands = dispatch("g", **(bindings or {"x": "X", "y": "Y"})), show("Y"), show("Z")
    return drx.run(job(resources, *commands, g=dispatchable), *flags, status=status)


@pytest.mark.parametrize("unfused", [False, True])
def test_a_graph_runs(drx, unfused):
    result = run(drx, graph(unfused=unfused), "--print_plan")
    assert printed(result.stdout)[0] == "3, 7, 16, 29"
    assert ("one kernel: scale, shift" in result.stdout) != unfused
    assert "warning" not in result.stderr


def test_outputs_can_be_listed(drx):
    result = run(drx, graph(outputs=["y", "product"]), x="X", y="Y", product="Z")
    assert printed(result.stdout) == ["3, 7, 16, 29", "2, 4, 9, 12"]


def test_arrays_of_tensors_take_arrays_of_names(drx):
    halves = [tensor(2), tensor(2)]
    split = {"InputTensor": tensor(4), "OutputCount": 2, "OutputTensors": halves, "Axis": 0}
    join = {"InputCount": 2, "InputTensors": halves, "OutputTensor": tensor(4), "Axis": 0}
    split |= {
        "type": "SPLIT",
        "inputs": {"InputTensor": "x"},
        "outputs": {"OutputTensors": ["a", "b"]},
    }
    join |= {
        "type": "JOIN",
        "inputs": {"InputTensors": ["b", "a"]},
        "outputs": {"OutputTensor": "y"},
    }
    result = run(drx, {"type": "dmlGraph", "nodes": {"split": split, "join": join}})
    assert printed(result.stdout)[0] == "3, 4, 1, 2"


def test_one_operator_compiles_as_a_graph(drx):
    one = {**scan(4), "dmlCompileType": "DmlCompileGraph"}
    result = run(drx, one, "--print_plan", InputTensor="X", OutputTensor="Y")
    assert printed(result.stdout)[0] == "1, 3, 6, 10"
    assert "in each run:" in result.stdout


@pytest.mark.parametrize(
    ("dispatchable", "message"),
    [
        ({"type": "dmlGraph", "nodes": {}}, "g.nodes: "),
        (
            graph({"more": binary("ADD", "x", "x", "sum")}),
            "more.outputs.OutputTensor: 'sum' is already",
        ),
        (
            graph({"shift": binary("ADD", "product", "y", "sum")}, outputs=["y"]),
            "may have no cycle",
        ),
        (graph({"shift": binary("ADD", "prodcut", "c", "sum")}), "its bindings lack prodcut"),
        (
            graph({"scan": {**scan(4), "outputs": {"OutputTensor": "y"}}}),
            "its inputs lack InputTensor",
        ),
        (graph({"scan": {**scan(4), "inputs": {"X": "sum"}}}), "no such input; it has InputTensor"),
        (graph({"scan": scan(4, Axis=1)}), "nodes.scan: CUMULATIVE_SUMMATION: Axis is 1"),
        (graph(outputs=["y", "x"]), "outputs[1]: no node writes 'x'"),
        (graph(constants={"c": buffer([1])}), "c has a DataSize of 4"),
        (graph(bindings={}), "its bindings lack w"),
    ],
)
def test_mistakes_are_placed(drx, dispatchable, message):
    assert message in run(drx, dispatchable, status=1).stderr
