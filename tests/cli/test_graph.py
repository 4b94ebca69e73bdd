"""Work graphs: `drx graph`, `drx run --entry`, and jobs."""

import json

import numpy as np
import pytest
from images import read_png
from jobs import ROOT, buffer, dispatch, expect, job, printed, show, zeros
from test_run_shader import watching

THREAD = '[Shader("node")] [NodeLaunch("thread")]'

# A record of Spread sends its amount to Add[slot % 2] from each thread of its grid.
SUMS = f"""RWStructuredBuffer<uint> Out; uint Scale;
struct Batch {{ uint groups : SV_DispatchGrid; uint slot, amount; }};
struct Item {{ uint slot, amount; }};
[Shader("node")] [NodeLaunch("broadcasting")] [NodeMaxDispatchGrid(90, 1, 1)] [NumThreads(4, 1, 1)]
void Spread(DispatchNodeInputRecord<Batch> batch,
    [MaxRecords(4)] [NodeArraySize(2)] NodeOutputArray<Item> Add) {{
  ThreadNodeOutputRecords<Item> item = Add[batch.Get().slot % 2].GetThreadNodeOutputRecords(1);
  item.Get().slot = batch.Get().slot;
  item.Get().amount = batch.Get().amount * Scale;
  item.OutputComplete();
}}
void add(Item item) {{ InterlockedAdd(Out[item.slot], item.amount); }}
{THREAD} [NodeID("Add", 0)] void even(ThreadNodeInputRecord<Item> r) {{ add(r.Get()); }}
{THREAD} [NodeID("Add", 1)] [NodeIsProgramEntry] void odd(ThreadNodeInputRecord<Item> r)
{{ add(r.Get()); }}
{THREAD} void Tick() {{ InterlockedAdd(Out[2], 1); }}
"""


def command(drx, source, line, status=0):
    (drx.folder / "g.hlsl").write_text(source)
    subcommand, *words = line.split()
    return drx(subcommand, "g.hlsl", *words, status=status)


def sums(drx, line, status=0):
    return command(drx, SUMS, f"run Scale=1 --out Out=-:3 {line}", status)


def stats(stdout):
    """Each node's row of --stats, as words."""
    rows = stdout[stdout.index("\nNode ") + 1 :].splitlines()[1:]
    return {row.split()[0]: row.split()[1:] for row in rows if not row.startswith("Resource")}


def test_description_needs_no_device(drx):
    drx.environment["DRX_DEVICE"] = "no such device"
    text = command(drx, SUMS, "graph").stdout
    for line in [
        "g.hlsl: 4 node(s), depth 2",
        "Spread (entry): broadcasting, grid up to 90x1x1, 4x1x1 threads",
        "  output Add[2] -> Add[0], Add[1]: up to 4",
        "Add[0]: thread",
        "  shader even, g.hlsl:13",
        "Out: writable structured buffer",
    ]:
        assert line in text.splitlines()

    graph = json.loads(command(drx, SUMS, "graph --json").stdout)
    nodes = {node["shader"]: node for node in graph["nodes"]}
    targets = nodes["Spread"]["outputs"][0]["targets"]
    assert [graph["nodes"][i]["shader"] for i in targets] == ["even", "odd"]
    assert (nodes["even"]["entry_index"], nodes["even"]["record_size"]) == (None, 8)
    pools = sum(node["min_pool_bytes"] for node in graph["nodes"])
    assert 0 < pools <= graph["memory"]["min"] <= graph["memory"]["max"]


def test_dot_keeps_names_as_text(drx):
    dot = command(drx, SUMS, "graph --dot").stdout
    assert dot.startswith('digraph "g.hlsl" {') and dot.endswith("}\n")
    assert dot.count('[label="up to 4"]') == 2
    assert dot.count("peripheries=2") == 3
    (drx.folder / 'a"b.hlsl').write_text(SUMS)
    assert drx("graph", 'a"b.hlsl', "--dot").stdout.startswith('digraph "a\\"b.hlsl" {')


def test_graph_errors(drx):
    source = f"#if N\n{THREAD} void A([MaxRecords(1)] EmptyNodeOutput Gone) {{}}\n#endif"
    result = command(drx, source, "graph -D N=1", status=1)
    assert result.stdout == ""
    assert any(line.startswith("g.hlsl:2:") for line in result.stderr.splitlines())
    assert "not both" in command(drx, SUMS, "graph --dot --json", status=2).stderr
    assert "needs a file" in drx("graph", status=2).stderr


@pytest.mark.parametrize("memory", ["min", "1M", "max"])
def test_entries_take_values_and_counts(drx, memory):
    line = f"--entry Spread=90,0,1,2,1,10 --entry Add[1]=1,5 --entry Tick=7 --memory {memory}"
    assert printed(sums(drx, line).stdout) == ["360, 85, 7"]


def test_records_from_files(drx):
    records = np.array([[1 + i % 9, i % 3, i] for i in range(500)], np.uint32)
    totals = np.bincount(records[:, 1], 4 * records[:, 0] * records[:, 2]).astype(int)
    np.save(drx.folder / "r.npy", records)
    records.tofile(drx.folder / "r.bin")
    for name in ["r.npy", "r.bin"]:
        assert printed(sums(drx, f"--entry Spread={name}").stdout) == [", ".join(map(str, totals))]


def test_records_of_each_shape(drx):
    source = f"""RWStructuredBuffer<float> Out;
    struct Pair {{ uint16_t low; double high; }};
    struct R {{ bool on; Pair pairs[2]; float2x3 turn; }};
    {THREAD} void Root(ThreadNodeInputRecord<R> input) {{
      R r = input.Get();
      Out[0] = r.on; Out[1] = r.pairs[1].low; Out[2] = r.pairs[1].high; Out[3] = r.turn[0][2];
    }}"""
    line = "run -enable-16bit-types --entry Root=true,1,2,3,-4.5,5,6,7,8,9,10 --out Out=-:4"
    assert printed(command(drx, source, line).stdout) == ["1, 3, -4.5, 7"]


def test_stats_and_frames(drx):
    line = "run Scale=frame --out Out=-:3 --entry Spread=5,0,1 --frames 4 --stats"
    stdout = command(drx, SUMS, line).stdout
    assert printed(stdout) == [f"{20 * (0 + 1 + 2 + 3)}, 0, 0"]
    rows = stats(stdout)
    assert rows["Spread"][:2] == ["4", "20"]
    assert (rows["Add[0]"][0], rows["Add[0]"][2], rows["Add[1]"][0]) == ("80", "20", "0")
    assert float(rows["Add[0]"][-1]) > 0


def test_a_shader_has_frames_too(drx):
    source = (
        "RWBuffer<float> Out; float Time; [numthreads(1, 1, 1)] void main() { Out[0] += Time; }"
    )
    assert printed(command(drx, source, "run Time=frame/4 --frames 3 -o Out=-:1").stdout) == [
        "0.75"
    ]


def test_one_line_renders_and_the_rest_is_zero(drx):
    source = """RWTexture2D<float4> RenderTarget; StructuredBuffer<float> Font;
    cbuffer Constants { uint2 RenderSize; float2 Mouse; float Time; };
    [Shader("node")] [NodeLaunch("broadcasting")] [NodeDispatchGrid(2, 1, 1)] [NumThreads(2, 2, 1)]
    void Entry(uint2 at : SV_DispatchThreadID) {
      printf("at %u\\n", at.x);
      RenderTarget[at] = float4(at == RenderSize - 1, Time + Mouse.y + Font[0], 1);
    }"""
    result = command(drx, source, "run --entry Entry RenderSize=4,2 --out RenderTarget=o.png:4x2")
    assert "Mouse, Time" in result.stderr and "Font" in result.stderr
    assert result.stdout.count("at 3\n") == 2
    expected = [[[255 * (x == 3), 255 * y, 0, 255] for x in range(4)] for y in range(2)]
    assert read_png(drx.folder / "o.png").tolist() == expected


def test_the_example_tiles_its_picture(drx):
    path = ROOT / "examples/shaders/penrose.hlsl"
    stdout = drx("run", path, "--entry", "Wheel", "--stats", "-o", "Picture=p.png:400x400").stdout
    thin, thick = (int(stats(stdout)[f"Paint[{i}]"][0]) for i in range(2))
    assert thick / thin == pytest.approx((1 + 5**0.5) / 2, rel=0.1)
    lit = read_png(drx.folder / "p.png").any(axis=2)
    assert lit.reshape(10, 40, 10, 40).mean(axis=(1, 3)).min() > 0.75


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("--entry Spred", 1, "did you mean 'Spread'"),
        ("--entry Add=0,1", 1, "not an entry"),
        ("--entry Spread", 1, "uint groups, uint slot, uint amount"),
        ("--entry Spread=1,2", 1, "3 value(s) for each, and 2 are given"),
        ("--entry Spread=1,2,-3", 1, "whole number from 0"),
        ("--entry Spread=gone.npy", 1, "no file 'gone.npy'"),
        ("--entry Tick=1,2", 1, "only their count"),
        ("--entry Tick --entry Tick", 1, "twice"),
        ("--entry Spread=91,0,0", 1, "NodeMaxDispatchGrid"),
        ("--entry Tick --memory 16", 1, "minimum"),
        ("--entry Tick --frames 0", 1, "from 1 to"),
        ("--entry Tick Scael=1", 1, "did you mean 'Scale'"),
        ("", 1, "add --entry"),
        ("--entry Tick --memory lots", 2, "min, max, or bytes"),
        ("--entry Tick --groups 1", 2, "no --threads or --groups"),
        ("--stats", 2, "needs --entry"),
        ("--memory min", 2, "needs --entry"),
    ],
)
def test_mistakes(drx, line, status, message):
    result = sums(drx, line, status)
    assert message in result.stderr
    assert not printed(result.stdout)


def graph_job(records, **more):
    return job(
        {"Out": zeros(3, "UINT32"), "Batches": buffer([2, 0, 1, 3, 1, 1], "UINT32")},
        {**dispatch("g", Out="Out"), "constants": {"Scale": 10}, "records": records},
        show("Out"),
        g={"type": "workGraph", "sourcePath": "g.hlsl", "compilerArgs": ["-HV", "2021"], **more},
    )


@pytest.mark.parametrize("memory", ["min", "max", 1 << 20])
def test_jobs(drx, memory):
    (drx.folder / "g.hlsl").write_text(SUMS)
    whole = graph_job(
        {"Spread": "Batches", "Add[1]": [[0, 1], [1, 2]], "Tick": 4}, backingMemory=memory
    )
    whole["commands"].append(expect("Out", values=[81, 122, 4]))
    jsonschema = pytest.importorskip("jsonschema")  # a machine that runs the archive may lack it
    jsonschema.validate(whole, json.loads((ROOT / "docs/job.schema.json").read_text()))
    result = drx.run(whole, "--stats")
    assert result.stderr.count("warning") == 0
    assert stats(result.stdout)["Tick"][0] == "4"


def test_wrong_jobs(drx):
    (drx.folder / "g.hlsl").write_text(SUMS)
    drx.refuses(graph_job(None), "commands[0].records", "an object")
    drx.refuses(graph_job({"Tick": 1}, backingMemory=0), "backingMemory", "min, max")
    drx.refuses(graph_job({"Tock": 1}), "records.Tock", "did you mean 'Tick'")
    drx.refuses(graph_job({"Spread": "Batch"}), "did you mean 'Batches'")
    drx.refuses(graph_job({"Spread": 2}), "give their values")
    drx.refuses(graph_job({"Add[1]": "Out"}), "8 bytes", "12 bytes")


def test_watch_follows_includes_and_survives_errors(drx):
    source = f'#include "n.h"\nRWBuffer<int> Out; {THREAD} void A() {{ Out[0] = N; }}'
    (drx.folder / "s.hlsl").write_text(source)
    with watching(drx, "--entry", "A", "--out", "Out=-:1") as next_run:
        assert "does not compile" in next_run()
        assert "'Out': 1" in next_run("n.h", b"#define N 1")
        assert "oops" in next_run("n.h", b"#define N oops")
        assert "'Out': 2" in next_run("n.h", b"#define N 2")


def test_a_nodes_fault_names_its_place_once(drx):
    (drx.folder / "f.hlsl").write_text(
        f"{THREAD} void A([MaxRecords(1)] EmptyNodeOutput B)"
        "{ B.ThreadIncrementOutputCount(2); }\n"
        f"{THREAD} void B() {{}}"
    )
    result = drx("run", "f.hlsl", "--entry", "A", status=1)
    assert "\nf.hlsl:1: node 'A': output 'B': too many records" in "\n" + result.stderr


def test_a_constant_of_two_types_needs_its_buffers_name(drx):
    source = f"""struct A {{ uint x; }}; struct B {{ float x; }};
    ConstantBuffer<A> U; ConstantBuffer<B> W; RWStructuredBuffer<float> Y;
    {THREAD} void N() {{ Y[0] = U.x; }}
    {THREAD} void M() {{ Y[1] = W.x; }}"""
    line = "run --entry N --entry M --out Y=-:2"
    assert printed(command(drx, source, f"{line} U.x=2 W.x=3.5").stdout) == ["2, 3.5"]
    error = command(drx, source, f"{line} x=2", status=1).stderr
    assert "as uint in 'U'" in error
    assert "as float in 'W'" in error
