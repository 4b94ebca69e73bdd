// Philox 4x32-10 (Salmon and others, 2011). Each of BLOCKS threads gives four elements of y.

layout(local_size_x = THREADS) in;

uvec4 advanced(uvec4 counter, uint steps)
{
    [[unroll]] for (int word = 0; word < 4; word++) {
        uint carry;
        counter[word] = uaddCarry(counter[word], steps, carry);
        steps = carry;
    }
    return counter;
}

uvec4 philox(uvec4 block, uvec2 key)
{
    [[unroll]] for (int turn = 0; turn < 10; turn++) {
        uvec2 high, low;
        umulExtended(uvec2(0xd2511f53u, 0xcd9e8d57u), block.xz, high, low);
        block = uvec4(high.y ^ block.y ^ key.x, low.y, high.x ^ block.w ^ key.y, low.x);
        key += uvec2(0x9e3779b9u, 0xbb67ae85u);
    }
    return block;
}

#define STATE(word) state_load(state_offset(word))

void main()
{
    uint number = group_number() * THREADS + gl_LocalInvocationID.x;
    if (number >= BLOCKS)
        return;
    uvec4 counter = uvec4(STATE(0u), STATE(1u), STATE(2u), STATE(3u));
    uvec2 key = uvec2(STATE(4u), STATE(5u));
    uvec4 block = philox(advanced(counter, number), key);
    if (y_IS_PACKED != 0 && number < y_COUNT / 4u) {
        y_store4(number * 4u, block);
    } else {
        [[unroll]] for (uint word = 0u; word < 4u; word++)
            if (number * 4u + word < y_COUNT)
                y_store(y_offset(number * 4u + word), block[word]);
    }
#if next_PRESENT
    if (number == 0u) {
        counter = advanced(counter, BLOCKS);
        [[unroll]] for (uint word = 0u; word < 6u; word++)
            next_store(next_offset(word), word < 4u ? counter[word % 4u] : key[word % 2u]);
    }
#endif
}
