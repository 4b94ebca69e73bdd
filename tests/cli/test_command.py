"""The subcommands, their flags and their exit statuses."""

import json
import re

import pytest
from jobs import ROOT, buffer, job, printed, show, write

EXAMPLES = ROOT / "examples/jobs"
SAXPY = EXAMPLES / "saxpy.json"


def test_version(drx):
    header = (ROOT / "include/directrix/core.h").read_text()
    version = ".".join(re.findall(r"#define DRX_VERSION_\w+ (\d+)", header))
    assert drx("--version").stdout == f"drx {version}\n"


@pytest.mark.parametrize("command", [[], ["devices"], ["ops"], ["run"], ["tune"]])
def test_help_has_an_example(drx, command):
    result = drx(*command, "--help")
    assert " ".join(["Example:\n  drx", *command]) in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Usage: drx"),
        ("rnu", "did you mean 'run'?"),
        ("devices extra", "takes no argument"),
        ("run", "needs a shader or a job file"),
        ("run a.json b.json", "'a.json' and 'b.json'"),
        ("run a.json -m b.json", "'a.json' and 'b.json'"),
        ("run a.json --print-commands", "did you mean '--print_commands'?"),
        ("run a.json -i", "needs a value"),
        ("run a.json -i -1", "not '-1'"),
        ("run a.json -i 4294967296", "not '4294967296'"),
        ("run a.json -r 0", "at least 1"),
        ("run a.json -v 3", "0, 1 or 2"),
        ("run a.json --debug=maybe", "true or false"),
        ("run a.json -q compute", "--queue_type (-q) is not supported"),
        ("run a.json --post_dispatch_barriers=none", "--post_dispatch_barriers is not supported"),
        ("run a.json -f batch:1", "ONNX"),
    ],
)
def test_wrong_usage(drx, arguments, message):
    result = drx(*arguments.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_devices(drx):
    report = json.loads(drx("devices", "--json").stdout)
    text = drx("devices").stdout
    assert report["devices"]
    for index, device in enumerate(report["devices"]):
        assert f"{index}: {device['name']}\n" in text
    assert ("runs on the CPU" in text) == any(d["kind"] == "software" for d in report["devices"])
    assert f"DXC: {report['dxc']['version']} at {report['dxc']['path']}" in text

    best = report["devices"][0]
    result = drx.run(job({}), "-a", 0, "-sS")
    assert result.stdout.startswith("Directrix: ")
    assert f"0: {best['name']}\n" in result.stdout
    assert result.stdout.endswith(f"Running on '{best['name']}'\n")
    assert ("software device" in result.stderr) == (best["kind"] == "software")


def test_missing_device_and_compiler(drx):
    assert "no such card" in drx.run(job({}), "--adapter=no such card", status=1).stderr
    result = drx("devices", env={**drx.environment, "DRX_DXC": str(drx.folder / "absent.so")})
    assert re.search(r"DXC: none.*absent\.so", result.stdout)


def test_ops(drx):
    everything = json.loads(drx("ops", "--json").stdout)
    names = [line.split()[0] for line in drx("ops").stdout.splitlines()]
    assert names == [op["name"] for op in everything]

    op = json.loads(drx("ops", "dml_operator_cumulative_summation", "--json").stdout)
    fields = {field["name"]: field for field in op["fields"]}
    assert " ".join(fields) == "InputTensor OutputTensor Axis AxisDirection HasExclusiveSum"
    assert fields["AxisDirection"]["values"] == ["INCREASING", "DECREASING"]
    types = {"FLOAT32", "FLOAT16", "INT32", "UINT32", "INT64", "UINT64"}
    assert set(fields["InputTensor"]["data_types"]) == types
    assert "enum: INCREASING, DECREASING" in drx("ops", "CUMULATIVE_SUMMATION").stdout


@pytest.mark.parametrize("name", ["cumulative_sumation", "cumsum"])
def test_ops_suggests_a_name(drx, name):
    assert "did you mean 'CUMULATIVE_SUMMATION'?" in drx("ops", name, status=1).stderr


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.json")), ids=lambda path: path.name)
def test_examples(drx, path):
    result = drx("run", path)
    assert "is as expected" in result.stdout
    assert "warning" not in result.stderr


def test_iterations_and_repeats_all_run(drx, timestamps):
    result = drx("run", "--model", SAXPY, "-i3", "--dispatch_repeat=2", "-d", status=1)
    line = r"^Dispatch 'saxpy': 3 iterations, \d+\.\d{4} ms median \(CPU\), "
    assert re.search(line + r"\d+\.\d{6} ms median \(GPU\)$", result.stdout, re.MULTILINE)
    assert printed(result.stdout) == ["25, 40, 55, 70, 85, 100"]


def test_verbose_timings(drx, timestamps):
    flags = "-i 5 -w 2 -v 2 --max_gpu_time_measurements 4"
    lines = drx("run", SAXPY, *flags.split(), status=1).stdout.splitlines()
    statistics = "samples, T ms average, T ms min, T ms median, T ms max"
    assert [re.sub(r"\d+\.\d{4}\b", "T", line) for line in lines[1:-1]] == [
        "Initialize 'saxpy': T ms",
        "Dispatch 'saxpy': 5 iterations",
        f"CPU Timings (Cold) : 2 {statistics}",
        f"GPU Timings (Cold) : 1 {statistics}",
        f"CPU Timings (Hot)  : 3 {statistics}",
        f"GPU Timings (Hot)  : 3 {statistics}",
        "GPU samples buffer has 1 samples overwritten.",
        "The timings of each iteration: ",
        "iteration 0: T ms (CPU)",
        *(f"iteration {i}: T ms (CPU), T ms (GPU)" for i in range(1, 5)),
    ]
    hot = sorted((line.split()[2] for line in lines[-4:-1]), key=float)
    assert lines[5].endswith("{} ms min, {} ms median, {} ms max".format(*hot))


def test_a_duration_replaces_the_iterations(drx):
    # The interval puts a second iteration past the end, however fast the first is.
    flags = "-i 9 -t 1000 -I 5000 --max_gpu_time_measurements=0"
    result = drx("run", SAXPY, *flags.split())
    assert re.search(r"'saxpy': 1 iterations, [\d.]+ ms median \(CPU\)\n", result.stdout)


def test_print_commands_and_folders(drx):
    (drx.folder / "in").mkdir()
    (drx.folder / "in/a.bin").write_bytes(b"\1\2\3")
    work = job({"A": buffer({"sourcePath": "a.bin"}, "UINT8")}, show("A"), write("A", "b/c.bin"))
    (drx.folder / "in/work.json").write_text(json.dumps(work))
    result = drx("run", "work.json", "--input_path", "in", "--output_path=out", "--print_commands")
    assert result.stdout.splitlines()[1:5] == [
        '[StartCmd][0000]\t: {"type":"print","resource":"A"}',
        "Resource 'A': 1, 2, 3",
        "[EndCmd][0000]\t: hr=0x00000000 ",
        "",
    ]
    target = drx.folder.resolve() / "out/b/c.bin"
    assert f"Resource 'A' written to '{target}'\n" in result.stdout
    assert target.read_bytes() == b"\1\2\3"


def test_clear_shader_caches(drx):
    cache = drx.folder / "cache"
    drx.environment["DRX_CACHE_DIR"] = str(cache)
    drx("run", SAXPY)
    assert any(path.is_file() for path in cache.rglob("*"))
    drx("run", "--clear_shader_caches")
    assert not any(path.is_file() for path in cache.rglob("*"))
