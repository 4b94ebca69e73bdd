// Local response normalisation of a tensor {N, C, H, W}, a thread for each element. The region runs
// from BEFORE elements back to AFTER on, along C if CROSS_CHANNEL and else along H and W.
//
// The gradient takes two passes. With d = BIAS + ALPHA / LocalSize * sum of squares, the first
// keeps d and g x d^(-BETA - 1), and the second sums the latter over the elements whose region
// holds this one.

layout(local_size_x = THREADS) in;

#define AT(tensor, place)                                                                          \
    (place.x * tensor##_stride(0) + place.y * tensor##_stride(1) + place.z * tensor##_stride(2) +  \
     place.w * tensor##_stride(3))

const uvec4 sizes = uvec4(x_size(0), x_size(1), x_size(2), x_size(3));
const uvec4 spreads = CROSS_CHANNEL == 1 ? uvec4(0, 1, 0, 0) : uvec4(0, 0, 1, 1);

float term(uvec4 place)
{
#if defined(PASS_GATHERS)
    return weight_load(AT(weight, place));
#else
    float value = x_load(AT(x, place));
    return value * value;
#endif
}

float sum_around(uvec4 centre, uint before, uint after)
{
    uvec4 first = centre - min(centre, spreads * before);
    uvec4 last = centre + min(sizes - 1u - centre, spreads * after);
    float sum = 0.0;
    for (uint c = first.y; c <= last.y; c++)
        for (uint h = first.z; h <= last.z; h++)
            for (uint w = first.w; w <= last.w; w++)
                sum += term(uvec4(centre.x, c, h, w));
    return sum;
}

// GLSL leaves pow() undefined but for a positive base.
float power(float base, float exponent)
{
    if (exponent == 0.0)
        return 1.0;
    float size = base == 0.0 ? (exponent < 0.0 ? uintBitsToFloat(0x7f800000u) : 0.0)
                             : pow(abs(base), exponent);
    if (is_nan(base) || (base < 0.0 && exponent != floor(exponent)))
        return uintBitsToFloat(0x7fc00000u);
    return base < 0.0 && mod(exponent, 2.0) != 0.0 ? -size : size;
}

void main()
{
    uint first = group_number() * THREADS;
    if (group_number() >= GROUPS || gl_LocalInvocationIndex >= x_COUNT - first)
        return;
    uint index = first + gl_LocalInvocationIndex;
    uvec4 place = index / uvec4(sizes.y * sizes.z * sizes.w, sizes.z * sizes.w, sizes.w, 1u) % sizes;
    float value = x_load(AT(x, place));
    float share = ALPHA / (float(BEFORE) + float(AFTER) + 1.0);
#if defined(PASS_GATHERS)
    float direct = gradient_load(AT(gradient, place)) * power(divisor_load(index), -BETA);
    float result = direct - 2.0 * BETA * share * value * sum_around(place, AFTER, BEFORE);
    y_store(AT(y, place), y_finish(result, index));
#else
    float divisor = BIAS + share * sum_around(place, BEFORE, AFTER);
#if defined(PASS_WEIGHS)
    divisor_store(index, divisor);
    weight_store(index, gradient_load(AT(gradient, place)) * value * power(divisor, -BETA - 1.0));
#else
    y_store(AT(y, place), y_finish(value * power(divisor, -BETA), index));
#endif
#endif
}
