// Transcendental functions to within a few units in the last place, and an exact remainder. Vulkan
// promises far less of its own, and nothing for large arguments. The series are Taylor's.

const float REAL_PI = 3.14159265359, REAL_LN2 = 0.69314718056, REAL_LOG2E = 1.44269504089;
#define REAL_NAN uintBitsToFloat(0x7fc00000u)
#define REAL_INFINITY uintBitsToFloat(0x7f800000u)

// x 2^n for |n| up to 252, in two steps, so that it overflows or vanishes as it should.
float times_power_of_two(float x, int n)
{
    int part = n >> 1;
    precise float scaled =
        x * intBitsToFloat((part + 127) << 23) * intBitsToFloat((n - part + 127) << 23);
    return scaled;
}

// exp(x) 2^shift. The first part of ln 2 is short enough for its product to be exact.
float shifted_exp(float x, int shift)
{
    x = clamp(x, -110.0, 100.0);
    // Adding 1.5 * 2^23 rounds, and leaves the integer in the low bits, with no slow conversion.
    precise float biased = x * REAL_LOG2E + 12582912.0;
    precise float n = biased - 12582912.0;
    precise float rest = (x - n * 0.693359375) + n * 2.12194440e-4;
    return times_power_of_two(exp2(rest * REAL_LOG2E), floatBitsToInt(biased) - 0x4b400000 + shift);
}

// ln((1 + s) / (1 - s)), for |s| below 0.18.
float log_of_ratio(float s)
{
    float q = s * s;
    return s * (2.0 + q * (2.0 / 3.0 + q * (2.0 / 5.0 + q * (2.0 / 7.0 + q * (2.0 / 9.0)))));
}

// ln(m), where a positive x is m 2^exponent and m lies between sqrt(1/2) and sqrt(2).
float log_of_mantissa(float x, out float exponent)
{
    int bits = floatBitsToInt(x);
    bool subnormal = bits < 0x00800000;
    bits = subnormal ? floatBitsToInt(float(bits)) : bits;
    int e = (bits - 0x3f3504f3) >> 23;
    exponent = float(subnormal ? e - 149 : e);
    float m = intBitsToFloat(bits - (e << 23));
    return log_of_ratio((m - 1.0) / (m + 1.0));
}

float real_log(float x)
{
    float exponent, rest = log_of_mantissa(x, exponent);
    float y = is_infinite(x) ? x : exponent * REAL_LN2 + rest;
    return floatBitsToUint(x) << 1 == 0u ? -REAL_INFINITY : floatBitsToInt(x) < 0 ? REAL_NAN : y;
}

// ln(1 + x), for x >= 0. Halving the least x would flush it to 0.
float real_log1p(float x)
{
    return x < 1e-9 ? x : x < 0.4 ? log_of_ratio(x / (2.0 + x)) : real_log(1.0 + x);
}

// x^y, for x >= 0.
float positive_power(float x, float y)
{
    if (y == trunc(y) && abs(y) < 16.0) {
        float power = 1.0;
        [[unroll]] for (int bit = 0; bit < 4; bit++, x *= x)
            power *= (int(abs(y)) >> bit & 1) != 0 ? x : 1.0;
        return y < 0.0 ? 1.0 / power : power;
    }
    if (floatBitsToUint(x) == 0u || is_infinite(x))
        return is_infinite(x) == y > 0.0 ? REAL_INFINITY : 0.0;
    y = clamp(y, -4e9, 4e9);
    float exponent, rest = log_of_mantissa(x, exponent) * REAL_LOG2E;
    // y is split so that its products with the exponent are exact.
    float high = uintBitsToFloat(floatBitsToUint(y) & 0xfffff000u);
    float n = roundEven(high * exponent);
    precise float f = (high * exponent - n) + (y - high) * exponent + y * rest;
    return times_power_of_two(exp2(f - roundEven(f)), int(clamp(n + roundEven(f), -252.0, 252.0)));
}

float signed_power(float x, float y, bool odd)
{
    float size = positive_power(abs(x), y);
    bool undefined = !are_ordered(x, y) || (x < 0.0 && !is_infinite(x) && y != trunc(y));
    bool one = floatBitsToUint(y) << 1 == 0u || floatBitsToUint(x) == 0x3f800000u;
    return one ? 1.0 : undefined ? REAL_NAN : odd ? copy_sign(size, x) : size;
}

float real_power(float x, float y)
{
    return signed_power(x, y, abs(y) < 2e7 && fract(0.5 * y) == 0.5);
}

float real_power(float x, int y)
{
    return signed_power(x, float(y), (y & 1) != 0);
}

float real_power(float x, uint y)
{
    return signed_power(x, float(y), (y & 1u) != 0u);
}

// Whether an exponent can be taken as an integer, and that integer.
bool is_whole(float y) { return !is_nan(y) && y == trunc(y) && abs(y) < 2147483648.0; }
bool is_whole(int y) { return true; }
bool is_whole(uint y) { return true; }
int as_whole(float y) { return int(y); }
int as_whole(int y) { return y; }
uint as_whole(uint y) { return y; }

// 1 - x^y for x from 0 to 1, without cancellation.
float power_complement(float x, float y)
{
    return y == 0.0 ? 0.0 : x == 0.0 ? 1.0 : -expm1(y * real_log(x));
}

// What is left of a >= 0 after the nearest whole number of quarter turns.
float less_quarter_turns(float a, out uint turns)
{
    if (a < 128.0) {
        float n = roundEven(a * (2.0 / REAL_PI));
        turns = uint(n);
        precise float rest = a - n * 1.5703125 - n * 4.837512969970703125e-4 -
                             n * 7.549533620476723e-8 - n * 2.5633440682570896e-12;
        return rest;
    }
    // The mantissa times those 96 bits of 2 / pi that decide the turns and their fraction.
    const uint digits[] = {0u,          0xa2f9836eu, 0x4e441529u, 0xfc2757d1u,
                           0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu};
    uint bits = floatBitsToUint(a) & 0x7fffffffu, mantissa = bits & 0x7fffffu | 0x800000u;
    uint place = (bits >> 23) - 120u;
    uvec3 window, high, low;
    [[unroll]] for (uint k = 0u; k < 3u; k++)
        window[k] = digits[place / 32u + k] << place % 32u |
                    digits[place / 32u + k + 1u] >> 1 >> (31u - place % 32u);
    umulExtended(uvec3(mantissa), window, high, low);
    uint carry, fine = uaddCarry(low.y, high.z, carry), coarse = low.x + high.y + carry;
    turns = (coarse + 0x20000000u) >> 30;
    return (float(int(coarse - (turns << 30))) + float(fine) / 4294967296.0) *
           (REAL_PI / 2147483648.0);
}

vec2 sine_and_cosine(float x)
{
    uint turns;
    float r = less_quarter_turns(abs(x), turns), q = r * r;
    float s = r + r * q * (-1.0 / 6.0 + q * (1.0 / 120.0 + q * (-1.0 / 5040.0 + q / 362880.0)));
    float c = 1.0 + q * (-0.5 + q * (1.0 / 24.0 + q * (-1.0 / 720.0 + q / 40320.0)));
    vec2 both = (turns & 1u) != 0u ? vec2(c, -s) : vec2(s, c);
    both = (turns & 2u) != 0u ? -both : both;
    return is_infinite(x) ? vec2(REAL_NAN) : vec2(floatBitsToInt(x) < 0 ? -both.x : both.x, both.y);
}

float real_tan(float x)
{
    vec2 both = sine_and_cosine(x);
    return both.x / both.y;
}

float real_atan2(float y, float x)
{
    float low = min(abs(x), abs(y)), high = max(abs(x), abs(y));
    float t = high == 0.0 ? 0.0 : low == high ? 1.0 : full_quotient(low, high);
    bool folded = t > 0.41421356;
    t = folded ? (t - 1.0) / (t + 1.0) : t;
    float series = 1.0 / 17.0;
    [[unroll]] for (int k = 15; k > 0; k -= 2)
        series = 1.0 / float(k) - series * (t * t);
    float angle = t * series + (folded ? REAL_PI / 4.0 : 0.0);
    angle = abs(y) > abs(x) ? REAL_PI / 2.0 - angle : angle;
    angle = floatBitsToInt(x) < 0 ? REAL_PI - angle : angle;
    return are_ordered(x, y) ? copy_sign(angle, y) : REAL_NAN;
}

float real_sqrt(float x)
{
    return x < 0.0 ? REAL_NAN : sqrt(x);
}

// sqrt(1 - x^2)
float other_leg(float x)
{
    precise float square = (1.0 - x) * (1.0 + x);
    return real_sqrt(square);
}

float real_sinh(float x)
{
    float a = abs(x), m = expm1(min(a, 0.5)), h = shifted_exp(a, -1);
    return copy_sign(a < 0.5 ? 0.5 * (m + m / (m + 1.0)) : h - 0.25 / min(h, 1e30), x);
}

float real_cosh(float x)
{
    float h = shifted_exp(abs(x), -1);
    return h + 0.25 / min(h, 1e30);
}

float real_asinh(float x)
{
    float a = abs(x);
    if (a < 1e-4) // half of the least normal numbers would be flushed to 0
        return x;
    return copy_sign(
        a > 1e9 ? real_log(a) + REAL_LN2 : real_log1p(a + a * a / (1.0 + sqrt(1.0 + a * a))), x);
}

float real_acosh(float x)
{
    precise float t = x - 1.0;
    return x < 1.0 ? REAL_NAN
         : x > 1e9 ? real_log(x) + REAL_LN2
         : real_log1p(t + sqrt(t * (t + 2.0)));
}

float real_atanh(float x)
{
    float a = abs(x);
    return a > 1.0 ? REAL_NAN : copy_sign(0.5 * real_log1p(2.0 * a / (1.0 - a)), x);
}

float real_erf(float x)
{
    float a = min(abs(x), 10.0), q = a * a;
    float series = 1.0 / 216.0 + q * (-1.0 / 1320.0 + q / 9360.0);
    series = 1.0 + q * (-1.0 / 3.0 + q * (1.0 / 10.0 + q * (-1.0 / 42.0 + q * series)));
    float far = 1.0 - 2.0 * exp(-q) * normal_tail_ratio(a * 1.41421356237);
    return copy_sign(a < 0.6 ? 1.12837916710 * a * series : far, x);
}

// With the sign of a: long division of the mantissas, 8 bits at a time.
float real_remainder(float a, float b)
{
    uvec2 bits = floatBitsToUint(vec2(a, b)) & 0x7fffffffu;
    if (bits.x >= 0x7f800000u || bits.y > 0x7f800000u || bits.y == 0u)
        return REAL_NAN;
    if (bits.x < bits.y)
        return a;
    uvec2 exponents = max(bits >> 23, 1u), mantissas = bits - ((exponents - 1u) << 23);
    uint rest = mantissas.x % mantissas.y;
    for (int left = int(exponents.x - exponents.y); left > 0; left -= 8)
        rest = (rest << min(left, 8)) % mantissas.y;
    return copy_sign(times_power_of_two(float(rest), int(exponents.y) - 150), a);
}

// With the sign of b.
float real_modulus(float a, float b)
{
    float rest = real_remainder(a, b);
    return rest != 0.0 && rest < 0.0 != b < 0.0 ? rest + b : rest;
}
