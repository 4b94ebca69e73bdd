RWStructuredBuffer<uint> Solutions;
struct Board { uint down, left, right; };
[Shader("node")] [NodeLaunch("thread")] [NodeIsProgramEntry] [NodeMaxRecursionDepth(8)]
void Place(ThreadNodeInputRecord<Board> input, [MaxRecords(8)] NodeOutput<Board> Place)
{
    Board board = input.Get();
    if (board.down == 0xFF)
        InterlockedAdd(Solutions[0], 1);
    uint safe = ~(board.down | board.left | board.right) & 0xFF;
    ThreadNodeOutputRecords<Board> next = Place.GetThreadNodeOutputRecords(countbits(safe));
    for (uint i = 0; safe != 0; i++, safe &= safe - 1) {
        uint queen = 1u << firstbitlow(safe);
        next[i].down = board.down | queen;
        next[i].left = (board.left | queen) << 1;
        next[i].right = (board.right | queen) >> 1;
    }
    next.OutputComplete();
}
