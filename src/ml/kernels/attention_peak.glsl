// A row's weights are relative to that of its peak, the greatest score so far.

#define MINUS_INFINITY uintBitsToFloat(0xff800000u)

// What to subtract from scores. While every one is minus infinity, the weights are 0 and not NaN.
float origin_of(float peak)
{
    return floatBitsToUint(peak) == 0xff800000u ? 0.0 : peak;
}
