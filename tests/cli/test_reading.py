"""Job files as people save them, and what is said about bad ones."""

import json

import numpy as np
import pytest
from jobs import buffer, dispatch, expect, from_file, job, printed, scan, show, tensor, write, zeros

INCLUDES = '#include "sub földer\\scale ü.h"\n#include "offset.h"\n'
BODY = "void main() { Y[0] = Y[0] * SCALE + OFFSET; }\n"
SHADERS = {
    "hlsl": INCLUDES + "RWStructuredBuffer<float> Y; [numthreads(1, 1, 1)] " + BODY,
    "glsl": "#version 450\n" + INCLUDES + "layout(binding = 0) buffer B { float Y[]; };\n" + BODY,
}


def test_a_file_saved_on_windows(drx):
    (drx.folder / "données").mkdir()
    np.save(drx.folder / "données/値 1.npy", np.array([1, 2], np.int32))
    text = r"""/** Don't "lose": {what follows} **/ {
        "$schema": "./schema.json", // it's a /* comment
        "resources": {
            "é//*": { "initialValues": { "sourcePath": "données\\値 1.npy", }, },
            /* two stars **/ "B": { "initialValuesDataType": "INT8", "initialValues": [3, 4,] },
        },
        "dispatchables": {}, /* one */
        "commands": [
            { "type": "print", "resource": "\u00e9//*" },
            { "type": "Print", "resource": "B" },
            { "type": "writeFile", "resource": "B", "targetPath": "résultats\\%s.bin" },
        ],
    } Notes: { "a": 1, "a": 2
    """
    result = drx.run(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert printed(result.stdout) == ["1, 2", "3, 4"]
    assert (drx.folder / "résultats/%s.bin").read_bytes() == b"\3\4"
    assert "warning" not in result.stderr


@pytest.mark.parametrize("language", SHADERS)
def test_shaders_saved_on_windows(drx, language):
    folder = drx.folder / "mes travaux é"
    texts = {
        f"着色 器/my shader.{language}": SHADERS[language],
        "着色 器/sub földer/scale ü.h": "#define SCALE \\\n  2.5\n",
        "other ñ/offset.h": "#define OFFSET 0.25\n",
    }
    work = {
        "type": language,
        "sourcePath": f".\\着色 器\\my shader.{language}",
        "compilerArgs": ["-I", "mes travaux é\\other ñ"],
    }
    commands = dispatch("s", **{"Y" if language == "hlsl" else "B": "Y"}), show("Y")
    texts["my job.json"] = json.dumps(job({"Y": buffer([2])}, *commands, s=work), indent=1)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8-sig", newline="\r\n")
    assert printed(drx("run", "mes travaux é/my job.json").stdout) == ["5.25"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\ufeff{\r\n/* é */ "é": 1 2}'.encode(), "job.json:2:16: "),
        (b'{"resources": {\n"A": 1,\n "\\u0041": 2}}', "job.json:3:2: the key 'A' appears twice"),
        (b'{"resources": {', "job.json:1:16: the file ends"),
        (b'{"a": "data\\in.npy"}', "write a backslash as"),
        ('{"é": 1}'.encode("latin-1"), "not UTF-8"),
        ("{}".encode("utf-16"), "not UTF-8"),
        ("{“a”: 1}".encode(), "job.json:1:2: only ASCII may stand outside a string"),
        ('{"é":\u00a01}'.encode(), "job.json:1:6: only ASCII"),
        ('{"a": \u22121}'.encode(), "job.json:1:7: only ASCII"),
        (b"```json\n{}\n```", "job.json:1:1: unexpected character, at '`'"),
        (b"", "empty"),
        (b" // nothing\n", "empty"),
        (b"[]", "must hold a JSON object"),
        (b"[" * 100 + b"]" * 100, "too deep"),
        (b'{"Resources": {}}', "resources: is missing (is 'Resources' meant to be it?)"),
    ],
)
def test_bad_json(drx, text, message):
    drx.refuses(text, message)


def test_a_job_that_is_no_file(drx):
    assert "'absent.json': No such file" in drx("run", "absent.json", status=1).stderr
    assert "Is a directory" in drx("run", ".", status=1).stderr
    assert "ONNX" in drx("run", "model.onnx", status=1).stderr


@pytest.mark.parametrize(
    ("resource", "path", "rule"),
    [
        (buffer([0, 256], "UINT8"), "initialValues[1]", "from 0 to 255 (UINT8), not 256"),
        (buffer([-129], "INT8"), "initialValues[0]", "from -128 to 127"),
        (buffer([-1], "UINT64"), "initialValues[0]", "not -1"),
        (buffer([2**64], "UINT64"), "initialValues[0]", f"not {2**64}"),
        (buffer([2**63], "INT64"), "initialValues[0]", f"not {2**63}"),
        (buffer([-(2**63) - 1], "INT64"), "initialValues[0]", f"not {-(2**63) - 1}"),
        (buffer([1.5], "INT32"), "initialValues[0]", "whole number"),
        (buffer([65520], "FLOAT16"), "initialValues[0]", "65520 is too large for FLOAT16"),
        (buffer([1e39]), "initialValues[0]", "too large for FLOAT32"),
        (buffer([10**400], "FLOAT64"), "initialValues[0]", "too large for FLOAT64"),
        (buffer(["1"]), "initialValues[0]", 'not "1"'),
        (buffer([None]), "initialValues[0]", "not null"),
        (buffer([]), "initialValues", "at least one value"),
        (buffer([1], "FLOAT"), "initialValuesDataType", "FLOAT32"),
        (buffer([1], "UINT4"), "initialValuesDataType", "as UINT8"),
        (buffer([1, 2], sizeInBytes=4), "sizeInBytes", "less than the 8 bytes"),
        (buffer({"value": 1}), "initialValues.valueCount", "is missing"),
        (buffer({"value": 1, "valueStart": 1}), "initialValues", "exactly one of"),
        (buffer("deferred"), "initialValues", '"deferred" resources are not supported'),
        ({"initialValues": [1]}, "initialValues[0]", "initialValuesDataType"),
        (from_file("job.json"), "initialValues.sourcePath", "initialValuesDataType"),
        (from_file("absent.npy"), "initialValues.sourcePath", "no file 'absent.npy'"),
        (from_file("photo.PNG"), "resampleSize", "[1, channels, height, width]"),
        (from_file("data\new.npy"), "initialValues.sourcePath", "write a backslash as"),
    ],
)
def test_bad_resource(drx, resource, path, rule):
    drx.refuses(job({"A": resource}), f"job.json: resources.A.{path}: ", rule)


@pytest.mark.parametrize(
    ("dispatchable", "path", "rule"),
    [
        ({"type": "onnx"}, ".type", "'onnx' dispatchables are not supported"),
        ({"type": "dmlSerializedGraph"}, ".type", "'dmlSerializedGraph'"),
        ({"type": "hlls"}, ".type", "did you mean 'hlsl'?"),
        ({"type": "ELEMENT_WISE_AD"}, ".type", "did you mean 'ELEMENT_WISE_ADD'?"),
        ({"type": "hlsl", "sourcePath": "absent.hlsl"}, ".sourcePath", "no file"),
        ({"type": "hlsl", "compiler": "fxc"}, ".compiler", '"dxc"'),
        ({**scan(4), "dmlCompileType": "Graph"}, ".dmlCompileType", "or DmlCompileGraph"),
        ({**scan(4), "executionFlags": ["FAST"]}, ".executionFlags[0]", "DISABLE_META_COMMANDS"),
        ({**scan(4), "deterministic": 1}, ".deterministic", "true or false"),
        (scan(4, Axis=1), "", "Axis"),
        (scan(4, Axis=-1), ".desc.Axis", "not -1"),
        (scan(4, AxisDirection="UP"), ".desc.AxisDirection", "INCREASING, DECREASING"),
        (scan(4, InputTensor=None), ".desc.InputTensor", "must be an object"),
        (scan(4, InputTensor=tensor(4, Strides=[1, 1])), ".desc.InputTensor.Strides", "2 entries"),
        (scan(4, InputTensor=tensor(4, Flags="OWNED_BY_DML")), "", "lack InputTensor"),
    ],
)
def test_bad_dispatchable(drx, dispatchable, path, rule):
    drx.refuses(job({}, op=dispatchable), f"job.json: dispatchables.op{path}: ", rule)


def bound_to(output):
    return dispatch("sum", InputTensor="Data", OutputTensor=output)


@pytest.mark.parametrize(
    ("command", "path", "rule"),
    [
        ({"type": "save"}, ".type", "dispatch, print, writeFile, expect"),
        (show("data"), ".resource", "did you mean 'Data'?"),
        (dispatch("sun"), ".dispatchable", "did you mean 'sum'?"),
        (dispatch("sum", InputTensor="Data"), "", "lack OutputTensor"),
        (dispatch("sum", Input="Data"), ".bindings.Input", "it has InputTensor, OutputTensor"),
        (bound_to("Short"), ".bindings.OutputTensor", "needs 32 bytes, but 'Short' gives 4"),
        (bound_to(["Data", "Data"]), ".bindings.OutputTensor", "one resource, not 2"),
        (bound_to({"name": "Data", "elementOffset": 2**63}), ".bindings.OutputTensor", "past"),
        (bound_to({"name": "Data", "counter": "Short"}), ".bindings.OutputTensor", "no counter"),
        (bound_to({"name": "Data", "elementOffset": 4}), "", "overlap"),
        (write("Data", "a.npy", dimensions=[5, 5]), ".dimensions", "more than the 12 values"),
        (write("Data", "a.jpg"), ".dimensions", "[1, channels, height, width]"),
        (write("Data", "."), ".targetPath", "is a folder"),
        (write("Data", "job.json/a.bin"), ".targetPath", "Not a directory"),
        (write("Data", "C:\\out\\a.bin"), ".targetPath", "Windows drive"),
        (expect("Data", values=[1]), ".values", "has 1 values, but 'Data' has 12"),
        (expect("Short"), ".values", "is missing"),
        (expect("Short", values=[0], absolute=-1), ".absolute", "0 or more"),
    ],
)
def test_bad_command_stops_the_ones_before_it(drx, command, path, rule):
    resources = {"Data": zeros(12), "Short": zeros(1)}
    work = job(resources, write("Data", "early.bin"), command, sum=scan(8))
    drx.refuses(work, f"job.json: commands[1]{path}: ", rule)
    assert not (drx.folder / "early.bin").exists()


def test_keys_without_effect_get_one_warning_each(drx):
    work = job(
        {"A": buffer([1, 2], sizeInByte=64, initialValuesOffsetInBytes=4)},
        dispatch("sum", InputTensor={"name": "A", "elementStride": 4}, OutputTensor="A"),
        show("A", Verbose=True),
        sum=scan(2, InputTensor=tensor(2, Strids=[0])),
    )
    result = drx.run({**work, "notes": {"by": "me"}})
    assert printed(result.stdout) == ["1, 3"]
    lines = [line.split(": ", 3) for line in result.stderr.splitlines() if "warning" in line]
    assert sorted((path, text.partition("did you mean ")[2]) for _, path, _, text in lines) == [
        ("commands[0].bindings.InputTensor.elementStride", ""),
        ("commands[1].Verbose", "'verbose'?"),
        ("dispatchables.sum.desc.InputTensor.Strids", "'Strides'?"),
        ("notes", ""),
        ("resources.A.initialValuesOffsetInBytes", ""),
        ("resources.A.sizeInByte", "'sizeInBytes'?"),
    ]
