// What element-wise expressions may use. The planner defines:
//   VALUE        the type that elements are computed in
//   REAL         float, or double where a float could not hold every VALUE
//   IS_FLOAT     whether VALUE is a floating type; if not, LOWEST and HIGHEST bound an element
//
// Vulkan's log has only an absolute error bound near 1, and its tanh may overflow, so neither is
// used.

// Integers are rounded toward zero and saturate; NaN gives 0.
VALUE to_value(REAL x)
{
#if IS_FLOAT
    return x;
#else
    const REAL past_highest = REAL(HIGHEST / 2 + 1) * 2; // a power of two, so exact
    return is_nan(float(x)) ? VALUE(0)
         : x >= past_highest ? HIGHEST
         : x <= REAL(LOWEST) ? LOWEST
         : VALUE(x);
#endif
}

// A bound that is NaN does not bind. Integers are compared as integers.
VALUE clip(VALUE x, float low, float high)
{
    VALUE raised = is_nan(low) ? x : max(x, to_value(low));
    return is_nan(high) ? raised : min(raised, to_value(high));
}

// exp(-|x|), which has reached 0 by 104.
float decay(float x)
{
    return exp(-min(abs(x), 104.0));
}

// exp(x) - 1; by Taylor's series where the subtraction would cancel.
float expm1(float x)
{
    float series = 1.0 / 40320.0;
    series = series * x + 1.0 / 5040.0;
    series = series * x + 1.0 / 720.0;
    series = series * x + 1.0 / 120.0;
    series = series * x + 1.0 / 24.0;
    series = series * x + 1.0 / 6.0;
    series = series * x + 0.5;
    series = series * x + 1.0;
    return abs(x) < 0.5 ? series * x : exp(max(x, -104.0)) - 1.0;
}

float stable_tanh(float x)
{
    float m = expm1(-2.0 * min(abs(x), 20.0));
    float size = abs(m / (2.0 + m));
    return x < 0.0 ? -size : size;
}

// ln(1 + exp(x)) - max(x, 0), as ln(1 + e) = 2 atanh(e / (2 + e)) for e = exp(-|x|).
float softplus_excess(float x)
{
    float e = decay(x);
    float ratio = 2.0 / (2.0 + e);
    float square = 0.25 * (e * ratio) * (e * ratio); // at most 1/9
    float series = 1.0 / 13.0;
    [[unroll]] for (int k = 11; k > 0; k -= 2)
        series = series * square + 1.0 / float(k);
    return e * (ratio * series);
}

float gelu(float x)
{
    // The normal distribution's tail beyond a is exp(-a^2 / 2) t P(t), where P is a least-squares
    // fit with a relative error below 3e-7. By 14.5 the tail is too small for a float.
    float a = min(abs(x), 14.5);
    float t = 1.0 / (1.0 + 0.3 * a);
    float p = 0.03600391;
    p = p * t - 0.158423662;
    p = p * t + 0.208185643;
    p = p * t - 0.0551124178;
    p = p * t + 0.129178867;
    p = p * t + 0.0997683778;
    p = p * t + 0.12077067;
    p = p * t + 0.119628608;
    float density = exp(-0.5 * a * a);
    return x < 0.0 ? -a * t * p * density : x * (1.0 - t * p * density);
}
