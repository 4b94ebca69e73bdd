// What a formula may use that depends on its types. The planner puts the stage's name for each
// TENSOR, and defines:
//   RESULT       the type that the result is computed in, with its _BITS, _IS_FLOAT and _IS_SIGNED
//   RESULT_MAX   the greatest element, for integers
//   REAL         float, or double where a float could not hold the first argument

#define to_result TENSOR_to_result
#define at_least TENSOR_at_least
#define at_most TENSOR_at_most

#if RESULT_IS_FLOAT
RESULT to_result(REAL x)
{
#if REAL_IS_DOUBLE && RESULT_BITS == 16
    // Rounded to odd, so that rounding again to float16 gives the nearest.
    uvec2 bits = unpackDouble2x32(x);
    bits.x = bits.x & 0xe0000000u | (bits.x << 3 != 0u ? 0x20000000u : 0u);
    return float(packDouble2x32(bits));
#else
    return RESULT(x);
#endif
}
#else
#if RESULT_IS_SIGNED
#define RESULT_MIN (-RESULT_MAX - 1)
#else
#define RESULT_MIN RESULT(0)
#endif
#define RESULT_END (REAL(RESULT_MAX / 2 + 1) * 2) // past the greatest: a power of two, so exact
#define whole_quotient TENSOR_whole_quotient
#define whole_modulus TENSOR_whole_modulus
#define whole_power TENSOR_whole_power

// Rounds toward zero and saturates; NaN gives 0.
RESULT to_result(REAL x)
{
    return is_nan(float(x)) ? RESULT(0)
         : x >= RESULT_END ? RESULT_MAX
         : x <= REAL(RESULT_MIN) ? RESULT_MIN
         : RESULT(x);
}

// Rounds toward zero. The divisions that Vulkan leaves undefined are not made.
RESULT whole_quotient(RESULT a, RESULT b)
{
    bool negates = RESULT_IS_SIGNED != 0 && b == RESULT(-1);
    RESULT quotient = a / (b == 0 || negates ? RESULT(1) : b);
    return b == 0 ? RESULT(0) : negates ? -a : quotient;
}

// With the sign of b.
RESULT whole_modulus(RESULT a, RESULT b)
{
    RESULT rest = a - whole_quotient(a, b) * b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

RESULT whole_power(RESULT base, uint exponent)
{
    RESULT power = RESULT(1);
    for (; exponent != 0u; exponent >>= 1, base *= base)
        power *= (exponent & 1u) != 0u ? base : RESULT(1);
    return power;
}

RESULT whole_power(RESULT base, int exponent)
{
    bool is_unit = base == 1 || (RESULT_IS_SIGNED != 0 && base == RESULT(-1));
    return exponent >= 0 || is_unit ? whole_power(base, uint(exponent)) : RESULT(0);
}
#endif

// A bound that is NaN does not bind. Integers are compared as integers.
RESULT at_least(RESULT x, float bound)
{
    return is_nan(bound) ? x : max(x, to_result(bound));
}

RESULT at_most(RESULT x, float bound)
{
    return is_nan(bound) ? x : min(x, to_result(bound));
}
