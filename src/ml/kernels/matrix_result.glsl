// From a finished sum to the output's value. The planner defines ALPHA and BETA.

y_t result(SUM sum, uint batch, uint m, uint n)
{
    if (is_output_padding(n))
        sum = SUM(0);
    Line row = a_line(batch, m);
    float scale = ALPHA * a_factor(row) * b_factor(b_line(batch, n));
#if c_PRESENT
    float addend = BETA * float(c_load(c_at(batch, m, n)));
#else
    const float addend = 0.0;
#endif

#if y_scale_PRESENT
    // The bias is in the sum's own units.
    float real = (float(sum) + addend) * scale;
    float level = roundEven(real / y_scale_load(y_scale_offset(channel_of(y_scale_COUNT, row))));
    level = is_nan(level) ? 0.0 : level;
#if y_zero_PRESENT
    level += float(y_zero_load(y_zero_offset(channel_of(y_zero_COUNT, row))));
#endif
    y_t value = y_t(clamp(level, float(y_LOWEST), float(y_HIGHEST)));
#elif y_IS_FLOAT
    y_t value = float(sum) * scale + addend;
#else
    y_t value = sum;
#endif
    return y_finish(value, y_index(batch, m, n));
}
