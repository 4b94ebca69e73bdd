// Moving one operand's tiles into shared memory in chunks, by way of registers, so that the next
// tile's loads are in flight while this one is multiplied. The planner puts the operand's name for
// each TENSOR, and defines:
//   TENSOR_LINES, TENSOR_TILE   M or N, and the lines of a tile
//   TENSOR_START, TENSOR_PITCH  where the tile and its rows lie, in chunks. An odd pitch spreads a
//                               fragment's rows over the banks
//   TENSOR_ALONG_K              whether neighbours in memory step along k, or from line to line
//   TENSOR_VECTORS              whether a chunk is one load; else it is gathered, along k
//   TENSOR_FOURS                whether float16 can be gathered four at a time
//   TENSOR_EVEN                 whether a thread's chunks lie at constant, rising distances
//   TENSOR_SHIFTED              for bytes: whether its zero point, as a signed byte, may not be 0
//   TENSOR_TOTALS               whether the other's may, so that each line's total is needed

#define TENSOR_K_MAJOR (TENSOR_ALONG_K == 1 || TENSOR_VECTORS == 0)

const uint TENSOR_CHUNKS = TENSOR_TILE * TILE_K / LANES;
const uint TENSOR_LOADS = (TENSOR_CHUNKS - 1u) / THREADS + 1u;

Line TENSOR_lines[TENSOR_LOADS];
uvec4 TENSOR_staged[TENSOR_LOADS];
#if TENSOR_TOTALS
int TENSOR_own_totals[TENSOR_LOADS];
shared int TENSOR_totals[TENSOR_TILE];
#endif

// The line and the k, within the tile, of one of the thread's chunks.
uvec2 TENSOR_place(uint load)
{
#if TENSOR_K_MAJOR
    const uint across = TILE_K / LANES, down = THREADS / across;
    if (TENSOR_ALONG_K == 0)
        return uvec2(thread % down + load * down, thread / down * LANES);
    // Eight neighbours write together. With four chunks to a line, lines four apart share no bank.
    uint line = thread / across;
    if (across == 4u && down % 8u == 0u)
        line = line & ~7u | (line & 1u) << 2 | line >> 1 & 3u;
    return uvec2(line + load * down, thread % across * LANES);
#else
    const uint across = TENSOR_TILE / LANES;
    if (THREADS % across == 0u)
        return uvec2(thread % across * LANES, thread / across + load * (THREADS / across));
    uint number = thread + load * THREADS;
    return uvec2(number % across * LANES, number / across);
#endif
}

bool TENSOR_has(uint load)
{
    return (load + 1u) * THREADS <= TENSOR_CHUNKS ||
           all(lessThan(TENSOR_place(load), uvec2(TENSOR_TILE, TILE_K)));
}

// Lines past the end repeat the last ones; their sums are never stored.
Line TENSOR_line_or_last(uint batch, uint line)
{
    const uint last = TENSOR_LINES - (TENSOR_K_MAJOR ? 1u : LANES);
    bool whole = TENSOR_LINES % TENSOR_TILE == 0u && TENSOR_CHUNKS % THREADS == 0u;
    return TENSOR_line(batch, whole ? line : min(line, last));
}

void TENSOR_start(uint batch, uint first)
{
    HOT for (uint load = 0u; load < TENSOR_LOADS; load++) {
        TENSOR_lines[load] = TENSOR_line_or_last(batch, first + TENSOR_place(load).x);
#if TENSOR_TOTALS
        TENSOR_own_totals[load] = 0;
#endif
    }
#if TENSOR_TOTALS
    for (uint line = thread; line < TENSOR_TILE; line += THREADS)
        TENSOR_totals[line] = 0;
#endif
}

#if TENSOR_DEQUANTIZES
uvec4 TENSOR_chunk(Line line, uint k, bool ragged)
{
    return !ragged || k < K ? TENSOR_halves(line, k) : uvec4(0u);
}
#else
// What stands for padding, and for a k past the end.
#define TENSOR_nothing(line) (BYTES == 1 ? uint(TENSOR_zero_point(line)) & 0xffu : 0u)

uint TENSOR_element(Line line, uint k, bool ragged)
{
    uint at;
    if (!TENSOR_find(line, k, at) || (ragged && k >= K))
        return TENSOR_nothing(line);
#if TENSOR_BITS == 32
    return packFloat2x16(f16vec2(TENSOR_load(at), 0.0));
#else
    return TENSOR_read(at);
#endif
}

uvec4 TENSOR_vector(uint at)
{
#if TENSOR_BITS == 32
    f16vec4 low = f16vec4(TENSOR_load4(at)), high = f16vec4(TENSOR_load4(at + 4u));
    return uvec4(packFloat2x16(low.xy), packFloat2x16(low.zw), packFloat2x16(high.xy),
                 packFloat2x16(high.zw));
#else
    return Chunk(TENSOR_address(at)).bits;
#endif
}

// Only a `ragged` chunk may pass K.
uvec4 TENSOR_chunk(Line line, uint k, bool ragged)
{
    const uint packed = LANES / 4u;
    uvec4 chunk = uvec4(0u);
#if TENSOR_VECTORS
    uint at;
    if (!ragged || !TENSOR_K_MAJOR || K % LANES == 0u || k / LANES != K / LANES)
        return TENSOR_find(line, k, at) && (!ragged || k < K)
                   ? TENSOR_vector(at)
                   : uvec4(TENSOR_nothing(line) * 0x1010101u);
    [[dont_unroll]] for (uint i = 0u; i < LANES; i++)
        chunk[i / packed] |= TENSOR_element(line, k + i, ragged) << i % packed * (32u / packed);
#elif TENSOR_FOURS
    uint at;
    if (TENSOR_find(line, k, at) && (!ragged || k < K))
        chunk.xy = TENSOR_read_run(at, 4u).xy;
    if (TENSOR_find(line, k + 4u, at) && (!ragged || k + 4u < K))
        chunk.zw = TENSOR_read_run(at, 4u).xy;
#else
    HOT for (uint i = 0u; i < LANES; i++)
        chunk[i / packed] |= TENSOR_element(line, k + i, ragged) << i % packed * (32u / packed);
#endif
    return chunk;
}
#endif

void TENSOR_stage(uint first_k, bool ragged)
{
    HOT for (uint load = 0u; load < TENSOR_LOADS; load++) {
        if (!TENSOR_has(load))
            continue;
        uint k = first_k + TENSOR_place(load).y;
#if TENSOR_EVEN && HAS_INT64
        if (!ragged) {
            // The instruction can hold its distance from the first load.
            uint at, first;
            TENSOR_find(TENSOR_lines[load], k, at);
            TENSOR_find(TENSOR_lines[0], first_k + TENSOR_place(0u).y, first);
            uint64_t distance = uint64_t(at - first) * TENSOR_BYTES;
            TENSOR_staged[load] = Chunk(TENSOR_address(first) + distance).bits;
            continue;
        }
#endif
        TENSOR_staged[load] = TENSOR_chunk(TENSOR_lines[load], k, ragged);
    }
}

void TENSOR_publish()
{
    HOT for (uint load = 0u; load < TENSOR_LOADS; load++) {
        if (!TENSOR_has(load))
            continue;
        // Tensor cores are sure to take signed bytes, so an unsigned one loses 128.
        uvec4 chunk = TENSOR_staged[load] ^ (BYTES > TENSOR_IS_SIGNED ? 0x80808080u : 0u);
        uvec2 place = TENSOR_K_MAJOR ? TENSOR_place(load) : TENSOR_place(load).yx;
        put_chunk(TENSOR_START + place.x * TENSOR_PITCH + place.y / LANES, chunk);
#if TENSOR_TOTALS
        uvec4 pairs = ((chunk ^ 0x80808080u) & 0xff00ffu) + ((chunk ^ 0x80808080u) >> 8 & 0xff00ffu);
        uint both = pairs.x + pairs.y + pairs.z + pairs.w;
        TENSOR_own_totals[load] += int((both & 0xffffu) + (both >> 16)) - 128 * 16;
#endif
    }
}

// The first cell of the fragment at this line and k of the tile.
uint TENSOR_cell(uint line, uint k)
{
    uvec2 place = TENSOR_K_MAJOR ? uvec2(line, k) : uvec2(k, line);
    return (TENSOR_START + place.x * TENSOR_PITCH) * CELLS + place.y / (LANES / CELLS);
}

// A barrier must follow.
void TENSOR_end()
{
#if TENSOR_TOTALS
    HOT for (uint load = 0u; load < TENSOR_LOADS; load++)
        if (TENSOR_has(load))
            atomicAdd(TENSOR_totals[TENSOR_place(load).x], TENSOR_own_totals[load]);
#endif
}

#if TENSOR_TOTALS
#define TENSOR_total(line) TENSOR_totals[line]
#else
#define TENSOR_total(line) 0
#endif

#if TENSOR_SHIFTED
#define TENSOR_shift(batch, line)                                                                  \
    (int(TENSOR_zero_point(TENSOR_line(batch, min(line, TENSOR_LINES - 1u)))) -                    \
     128 * (1 - TENSOR_IS_SIGNED))
#else
#define TENSOR_shift(batch, line) 0
#endif
