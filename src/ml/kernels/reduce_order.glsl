// A key whose unsigned order is that of the values of the tensor x: ascending, or with LEAST
// descending. The two zeros are equal. NaN is the greatest value, or with NAN_WINS has the greatest
// key either way.

#if x_BITS == 64
#define Key uint64_t
#else
#define Key uint
#endif

Key key_of(x_t value)
{
#if x_IS_FLOAT
    uint magnitude = floatBitsToUint(value) & 0x7fffffffu;
    Key key = floatBitsToInt(value) < 0 ? 0x80000000u - magnitude : 0x80000000u + magnitude;
    if (is_nan(value))
        key = LEAST == 1 && NAN_WINS == 1 ? 0u : ~0u;
#elif x_IS_SIGNED
    Key key = Key(value) ^ ~(~Key(0) >> 1);
#else
    Key key = value;
#endif
    return LEAST == 1 ? ~key : key;
}
