// What any element-wise formula may use, whatever its types.
//
// Vulkan's log has only an absolute error bound near 1, and its tanh may overflow, so neither is
// used.

bool is_infinite(float x)
{
    return (floatBitsToUint(x) & 0x7fffffffu) == 0x7f800000u;
}

bool are_ordered(float a, float b)
{
    return !is_nan(a) && !is_nan(b);
}

bool is_outside(float x, float low, float high)
{
    return (are_ordered(x, low) && x <= low) || (are_ordered(x, high) && x >= high);
}

float copy_sign(float size, float source)
{
    return uintBitsToFloat(floatBitsToUint(size) & 0x7fffffffu |
                           floatBitsToUint(source) & 0x80000000u);
}

uint count_ones(uint bits)
{
    return uint(bitCount(bits));
}

uint count_ones(uvec2 bits)
{
    return uint(bitCount(bits.x) + bitCount(bits.y));
}

// Vulkan defines division only by numbers up to 2^126.
float full_quotient(float a, float b)
{
    float scale = abs(b) > 1e37 ? 0.25 : 1.0;
    precise float quotient = (a * scale) / (b * scale);
    return quotient;
}

// x / scale to the nearest whole number, halves to even; NaN gives 0. A device's division may miss
// an exact half, so the quotient is refined once.
float quantization_steps(float x, float scale)
{
    precise float rough = x / scale;
    precise float refined = rough + fma(-rough, scale, x) / scale;
    return is_nan(rough) ? 0.0 : roundEven(is_nan(refined) || abs(rough) > 1e6 ? rough : refined);
}

// Whether column - row >= diagonal, without overflow.
bool reaches_diagonal(uint row, uint column, int diagonal)
{
    return diagonal >= 0 ? column >= row && column - row >= uint(diagonal)
                         : column >= row || row - column <= 0u - uint(diagonal);
}

// Whether a 64-bit index names this place along an axis. A negative one counts from the end.
bool is_hot(uvec2 index, uint place, uint count, bool is_signed)
{
    return index == uvec2(place, 0u) || (is_signed && index == uvec2(place - count, ~0u));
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

float logistic(float x)
{
    float e = decay(x);
    return (x >= 0.0 ? 1.0 : e) / (1.0 + e);
}

// x times a gate, where a shut gate wins over an infinite x.
float gated(float x, float gate)
{
    return gate == 0.0 ? 0.0 : x * gate;
}

// Far out, the logistic is denormal while its product with x is not, so it comes in two halves.
float swish(float x, float scale)
{
    float z = scale * x;
    if (z < -80.0 && z > -170.0) {
        precise float root = exp(0.5 * z), product = x * root * root;
        return product;
    }
    return gated(x, scale == 0.0 ? 0.5 : logistic(z));
}

// The normal distribution's tail beyond a is exp(-a^2 / 2) times this, a least-squares fit with a
// relative error below 3e-7. By 14.5 the tail is too small for a float.
float normal_tail_ratio(float a)
{
    float t = 1.0 / (1.0 + 0.3 * a);
    float p = 0.03600391;
    p = p * t - 0.158423662;
    p = p * t + 0.208185643;
    p = p * t - 0.0551124178;
    p = p * t + 0.129178867;
    p = p * t + 0.0997683778;
    p = p * t + 0.12077067;
    p = p * t + 0.119628608;
    return t * p;
}

float gelu(float x)
{
    float a = min(abs(x), 14.5);
    float ratio = normal_tail_ratio(a), density = exp(-0.5 * a * a);
    return x < 0.0 ? -a * ratio * density : x * (1.0 - ratio * density);
}
