"""Work graphs."""

import directrix as drx
import numpy as np
import pytest

TREE = """
struct Cell { uint levels; float weight; };
RWStructuredBuffer<uint> Result;
uint Scale;

[Shader("node")] [NodeLaunch("thread")] [NodeIsProgramEntry] [NodeMaxRecursionDepth(6)]
void Root(ThreadNodeInputRecord<Cell> input, [MaxRecords(2)] NodeOutput<Cell> Root)
{
    Cell cell = input.Get();
    uint count = cell.levels ? 2 : 0;
    ThreadNodeOutputRecords<Cell> parts = Root.GetThreadNodeOutputRecords(count);
    cell.levels--;
    for (uint i = 0; i < count; i++)
        parts[i] = cell;
    parts.OutputComplete();
    if (!count)
        InterlockedAdd(Result[0], uint(cell.weight) * Scale);
}

[Shader("node")] [NodeLaunch("coalescing")] [NumThreads(1, 1, 1)]
void Tick([MaxRecords(4)] EmptyNodeInput ticks) { InterlockedAdd(Result[1], ticks.Count()); }
"""


@pytest.fixture(scope="module")
def tree():
    return drx.WorkGraph(source=TREE)


@pytest.mark.parametrize("place", [np.asarray, drx.array, np.ndarray.tolist])
def test_records_and_statistics(tree, place):
    records = np.array([(3, 1), (0, 0), (5, 2)], tree.dtype("Root"))[::2]
    out = np.zeros(2, np.uint32)
    run = tree.dispatch({"Root": place(records), "Tick": 9}, Result=out, Scale=10, timed=True)
    assert out.tolist() == [(8 + 2 * 32) * 10, 9]
    stats = run.stats()
    assert (stats["Root"].records, stats["Tick"].records) == (15 + 63, 9)
    assert stats["Root"].seconds > 0


def test_the_least_memory_and_a_record_as_a_dict(tree):
    out = drx.zeros(2, np.uint32)
    tree.dispatch({"Root": {"levels": 6, "weight": 1}}, Result=out, Scale=1, memory=tree.min_memory)
    assert out.numpy().tolist() == [64, 0]


def test_nodes():
    root = drx.WorkGraph([drx.NodeLibrary(source=TREE)]).nodes["Root"]
    assert (root.launch, root.is_entry, root.outputs[0].targets) == ("thread", True, (root.index,))
    assert root.dtype == [("levels", "u4"), ("weight", "f4")]


def test_errors(tree):
    bound = {"Result": drx.zeros(2, np.uint32), "Scale": 1}
    for inputs in ({"Root": np.zeros((1, 2), np.uint32)}, {"Root": 1}, {"Tick": [1]}):
        with pytest.raises(drx.DTypeError):
            tree.dispatch(inputs, **bound)
    with pytest.raises(drx.InvalidArgumentError, match="the entries are"):
        tree.dispatch({"Leaf": 1}, **bound)
    with pytest.raises(drx.Error, match="Root"):
        tree.dispatch({"Root": [(7, 1)]}, **bound).wait()


def test_mistakes_in_a_dispatch_are_named(tree):
    with pytest.raises(TypeError, match="dict by entry"):
        tree.dispatch(np.zeros(1, tree.dtype("Root")))
    with pytest.raises(drx.InvalidArgumentError, match="memory is -1"):
        tree.dispatch({"Tick": 1}, memory=-1)
