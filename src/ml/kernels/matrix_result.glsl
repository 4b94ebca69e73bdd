// From a finished sum to the output's value. The planner defines ALPHA and BETA.

float c_value(uint batch, uint m, uint n)
{
#if c_PRESENT
    return float(c_load(c_at(batch, m, n)));
#else
    return 0.0;
#endif
}

// The value that the activation and the epilogue are given.
y_t unfinished(SUM sum, float c, uint batch, uint m, uint n)
{
    if (is_output_padding(n))
        sum = SUM(0);
    Line row = a_line(batch, m);
    float scale = ALPHA * a_factor(row) * b_factor(b_line(batch, n));
    float addend = c_PRESENT == 1 ? BETA * c : 0.0;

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
    return value;
}

y_t result(SUM sum, uint batch, uint m, uint n)
{
    return y_finish(unfinished(sum, c_value(batch, m, n), batch, m, n), y_index(batch, m, n));
}
