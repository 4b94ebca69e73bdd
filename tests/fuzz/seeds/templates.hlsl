// What the rewriting of a source edits: templates, strings, barriers and reserved names.
RWStructuredBuffer<uint> Out;
template <typename T, int N> struct Row { T a[N]; };
typedef Row<uint16_t, 3> Odd;
struct Size { uint16_t2 g : SV_DispatchGrid; };
struct [NodeTrackRWInputSharing] Inner { uint low : 3; Size size; int2x3 k; };
struct Own { uint Barrier(uint a, uint b) { return a + b; } };
static uint drx_input = 4;
template <typename T> void emit(NodeOutput<T> o) { ThreadNodeOutputRecords<T> r = o.GetThreadNodeOutputRecords(1); r[0].a[0] = 'a' == 'b'; r.OutputComplete(); }
template <typename T, int N> int length(T s[N]) { return N; }

[Shader("node")] [NodeLaunch("Thread")]
void First(NodeOutput<Odd> Gather, [MaxRecordsSharedWith(Gather)] NodeOutput<Inner> Wide)
{
    emit(Gather);
    Wide.GetThreadNodeOutputRecords(1).Get().low = length("a\n\351\"");
}

[Shader("node")] [NodeMaxDispatchGrid(4, 4, 1)] [NumThreads(4, 1, 1)] [WaveSize(4, 64)]
void Wide(globallycoherent RWDispatchNodeInputRecord<Inner> i)
{
    Own own;
    Barrier(i, DEVICE_SCOPE | GROUP_SYNC);
    if (i.FinishedCrossGroupSharing())
        printf("%u", own.Barrier(i.Get().k[1][0], drx_input));
}

[Shader("node")] [NodeLaunch("coalescing")] [NumThreads(1, 1, 1)]
void Gather([MaxRecords(2)] GroupNodeInputRecords<Odd> i) { Out[0] = i[0].a[0]; }
