// A window of Penrose's rhombs in stained glass, by a recursive work graph.
//
//   drx run penrose.hlsl --entry Wheel --out Picture=penrose.png:800x400 --stats
//
// Wheel lays ten triangles round the centre. Split cuts each into smaller ones, and those again,
// dropping any that leave the picture. One of the two Paint nodes fills each that is small enough.

RWTexture2D<float3> Picture;

static const float Golden = 1.61803399;
static const float Pi = 3.14159265;
static const uint GroupSide = 8;

// Half of a rhomb, in pixels: `a` is a corner, and the line from `b` to `c` is the cut.
struct Half {
    float2 a, b, c;
};

struct Piece {
    Half corners;
    bool isThick;
};

struct Pane {
    Half corners;
    uint2 groups : SV_DispatchGrid;
};

float2 pictureSize()
{
    float2 size;
    Picture.GetDimensions(size.x, size.y);
    return size;
}

float2 topLeft(Half h)
{
    return max(floor(min(h.a, min(h.b, h.c))), 0);
}

float2 bottomRight(Half h)
{
    return min(ceil(max(h.a, max(h.b, h.c))), pictureSize());
}

Piece piece(bool isThick, float2 a, float2 b, float2 c)
{
    Piece result = {{a, b, c}, isThick};
    return result;
}

[Shader("node")]
[NodeLaunch("broadcasting")]
[NodeDispatchGrid(1, 1, 1)]
[NumThreads(10, 1, 1)]
void Wheel(uint i : SV_GroupIndex, [MaxRecords(10)] NodeOutput<Piece> Split)
{
    float2 centre = pictureSize() / 2;
    float radius = 1.06 * length(centre);
    float2 angles = (i + (i % 2 ? float2(0, 1) : float2(1, 0))) * Pi / 5;
    GroupNodeOutputRecords<Piece> pieces = Split.GetGroupNodeOutputRecords(10);
    pieces[i] = piece(false, centre, centre + radius * float2(sin(angles.x), cos(angles.x)),
                      centre + radius * float2(sin(angles.y), cos(angles.y)));
    pieces.OutputComplete();
}

[Shader("node")]
[NodeLaunch("thread")]
[NodeMaxRecursionDepth(6)]
void Split(ThreadNodeInputRecord<Piece> input,
           [MaxRecords(3)] NodeOutput<Piece> Split,
           [MaxRecords(1)] [NodeArraySize(2)] NodeOutputArray<Pane> Paint)
{
    Half h = input.Get().corners;
    bool isThick = input.Get().isThick;
    float2 extent = bottomRight(h) - topLeft(h);
    bool isSeen = all(extent > 0);
    bool splits = isSeen && GetRemainingRecursionLevels() > 0;

    ThreadNodeOutputRecords<Piece> pieces = Split.GetThreadNodeOutputRecords(splits ? 2 + isThick : 0);
    if (splits && isThick) {
        float2 q = lerp(h.b, h.a, 1 / Golden), r = lerp(h.b, h.c, 1 / Golden);
        pieces[0] = piece(true, r, h.c, h.a);
        pieces[1] = piece(true, q, r, h.b);
        pieces[2] = piece(false, r, q, h.a);
    } else if (splits) {
        float2 p = lerp(h.a, h.b, 1 / Golden);
        pieces[0] = piece(false, h.c, p, h.b);
        pieces[1] = piece(true, p, h.c, h.a);
    }
    pieces.OutputComplete();

    ThreadNodeOutputRecords<Pane> pane = Paint[isThick].GetThreadNodeOutputRecords(isSeen && !splits);
    if (isSeen && !splits) {
        pane.Get().corners = h;
        pane.Get().groups = ceil(extent / GroupSide);
    }
    pane.OutputComplete();
}

// The unit normal of the line through `from` and `to`, on the side where `inside` lies.
float2 inward(float2 from, float2 to, float2 inside)
{
    float2 normal = normalize(float2(to.y - from.y, from.x - to.x));
    return dot(normal, inside - from) < 0 ? -normal : normal;
}

// The glass has the first colour at the picture's centre and the last at its corners.
void paint(Half h, uint2 place, float3 first, float3 middle, float3 last)
{
    float2 pixel = topLeft(h) + place, p = pixel + 0.5, size = pictureSize();
    float2 normalB = inward(h.a, h.b, h.c), normalC = inward(h.a, h.c, h.b);
    float gapB = dot(p - h.a, normalB), gapC = dot(p - h.a, normalC);
    float gap = min(gapB, gapC);
    if (gap < 0 || dot(p - h.b, inward(h.b, h.c, h.a)) < -0.01 || any(pixel >= size))
        return;

    float2 centre = (h.b + h.c) / 2;
    float side = distance(h.a, h.b);
    float far = distance(centre, size / 2) / length(size / 2);
    float3 glass = lerp(lerp(first, middle, smoothstep(0.0, 0.4, far)), last, smoothstep(0.35, 0.95, far));
    float2 axis = normalize(h.c - h.b);
    glass *= 0.8 + 0.35 * dot(axis, float2(0.6, -0.8)) + 0.3 * dot(p - centre, axis) / side;

    float lead = 0.035 * side, rim = 0.13 * side;
    float facing = dot(lerp(normalC, normalB, saturate(gapC - gapB + 0.5)), float2(0.6, 0.8));
    glass += saturate(rim - gap + 0.5) * (0.7 * facing * glass + 0.12 * pow(saturate(facing), 4));
    Picture[uint2(pixel)] = pow(saturate(glass * saturate(gap - lead + 0.5)), 1 / 2.2);
}

[Shader("node")]
[NodeID("Paint", 0)]
[NodeLaunch("broadcasting")]
[NodeMaxDispatchGrid(1024, 1024, 1)]
[NumThreads(GroupSide, GroupSide, 1)]
void PaintThin(DispatchNodeInputRecord<Pane> input, uint2 place : SV_DispatchThreadID)
{
    paint(input.Get().corners, place, float3(1.0, 0.85, 0.5), float3(1.0, 0.45, 0.05), float3(0.5, 0.03, 0.1));
}

[Shader("node")]
[NodeID("Paint", 1)]
[NodeLaunch("broadcasting")]
[NodeMaxDispatchGrid(1024, 1024, 1)]
[NumThreads(GroupSide, GroupSide, 1)]
void PaintThick(DispatchNodeInputRecord<Pane> input, uint2 place : SV_DispatchThreadID)
{
    paint(input.Get().corners, place, float3(0.35, 0.85, 0.75), float3(0.01, 0.25, 0.48), float3(0.015, 0.015, 0.13));
}
