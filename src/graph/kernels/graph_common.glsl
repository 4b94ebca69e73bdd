// What the scheduler's three kernels share. Before it come graph_words.h and THREADS.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x = THREADS) in;

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 4) coherent buffer CoherentWords { uint at[]; };

// As drx_kernel_arguments in kernels.h.
layout(push_constant) uniform Arguments {
    uvec2 memory, report;
    uint fault, table, table_words, blocks, feed, shard_pitch;
    uint launches, edges, entries;
    uint subject; // the planner's pass, or the launch whose grids are measured
    uint zero;
};

#define MEMORY(word) Words(memory).at[word]
#define COHERENT(word) CoherentWords(memory).at[word]
#define BLOCK(launch, word) MEMORY(blocks + (launch) * DRX_BLOCK_WORDS + (word))

// 64-bit numbers are pairs, since a device need not have them.
uvec2 add64(uvec2 a, uvec2 b)
{
    uint carry, low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

uvec2 subtract64(uvec2 a, uvec2 b)
{
    uint borrow, low = usubBorrow(a.x, b.x, borrow);
    return uvec2(low, a.y - b.y - borrow);
}

uvec2 multiply64(uvec2 a, uint b)
{
    uint high, low;
    umulExtended(a.x, b, high, low);
    return uvec2(low, high + a.y * b);
}

bool less64(uvec2 a, uvec2 b)
{
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

uint divide_up(uint value, uint divisor)
{
    return value / divisor + uint(value % divisor != 0);
}

void raise(uint rule, uint node, uint part, uint value)
{
    if (atomicCompSwap(COHERENT(fault + DRX_FAULT_RULE), 0, rule) == 0) {
        COHERENT(fault + DRX_FAULT_NODE) = node;
        COHERENT(fault + DRX_FAULT_PART) = part;
        COHERENT(fault + DRX_FAULT_VALUE) = value;
    }
}
