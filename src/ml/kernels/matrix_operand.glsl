// Reading a or b, less its zero point. The planner puts the operand's name for each TENSOR.

TENSOR_t TENSOR_zero_point(Line line)
{
#if TENSOR_zero_PRESENT
    return TENSOR_zero_load(TENSOR_zero_offset(channel_of(TENSOR_zero_COUNT, line)));
#else
    return TENSOR_t(0);
#endif
}

float TENSOR_factor(Line line)
{
#if TENSOR_scale_PRESENT
    return TENSOR_scale_load(TENSOR_scale_offset(channel_of(TENSOR_scale_COUNT, line)));
#else
    return 1.0;
#endif
}

SUM TENSOR_centre(TENSOR_t value, TENSOR_t zero)
{
#if !TENSOR_zero_PRESENT
    return SUM(value);
#elif TENSOR_BITS < 32
    return SUM(int(value) - int(zero));
#else
    // The difference needs 33 bits.
    return value < zero ? -SUM(uint(zero - value)) : SUM(uint(value - zero));
#endif
}

SUM TENSOR_fetch(Line line, TENSOR_t zero, uint k)
{
    uint at;
    return TENSOR_find(line, k, at) ? TENSOR_centre(TENSOR_load(at), zero) : SUM(0);
}

// Four neighbours in memory, of which all or none are padding.
SUM4 TENSOR_fetch4(Line line, TENSOR_t zero, uint k)
{
    uint at;
    if (!TENSOR_find(line, k, at))
        return SUM4(0);
    TENSOR_vec4 values = TENSOR_load4(at);
    return SUM4(TENSOR_centre(values.x, zero), TENSOR_centre(values.y, zero),
                TENSOR_centre(values.z, zero), TENSOR_centre(values.w, zero));
}
