// Where element number `at` of a tensor lies. A tensor may pass 4 GiB, which indexing an array
// cannot. 64-bit integers make the sum shorter, but it does not need them.

#if HAS_INT64
uint64_t address(uvec2 base, uint at, uint element_bytes)
{
    return packUint2x32(base) + uint64_t(at) * element_bytes;
}
#else
uvec2 address(uvec2 base, uint at, uint element_bytes)
{
    uint high, low, carry;
    umulExtended(at, element_bytes, high, low);
    low = uaddCarry(base.x, low, carry);
    return uvec2(low, base.y + high + carry);
}
#endif

// Vulkan lets a compiler assume that there are no NaNs, so they are found by their bits.
bool is_nan(float x)
{
    return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

// A step's groups are folded into X and Y. A macro, as built-ins must follow the local size.
#define group_number() (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
