// The shared memory of matrix_waves.glsl: first both operands' tiles, and at the end the sums on
// their way out. It is counted in chunks of 16 bytes, of which it has SHARED_CHUNKS.

const uint THREADS = WAVE_SIZE * WAVES_DOWN * WAVES_ACROSS * SLICES;
layout(local_size_x = THREADS) in;

#if BYTES
#define ELEMENT int8_t
const uint LANES = 16u;
#else
#define ELEMENT float16_t
const uint LANES = 8u;
#endif

// A fragment must start at an element of the array, and some devices' are only 8 bytes wide.
#if NARROW
const uint CELLS = 2u;
shared uvec2 cells[SHARED_CHUNKS * CELLS];

void put_chunk(uint at, uvec4 chunk)
{
    cells[2u * at] = chunk.xy;
    cells[2u * at + 1u] = chunk.zw;
}

#define get_chunk(at) uvec4(cells[2u * (at)], cells[2u * (at) + 1u])
#else
const uint CELLS = 1u;
shared uvec4 cells[SHARED_CHUNKS];

#define put_chunk(at, chunk) cells[at] = (chunk)
#define get_chunk(at) cells[at]
#endif

// It is not readonly, which would let NVIDIA's compiler move the loads down to their use.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Chunk { uvec4 bits; };

uint thread;
