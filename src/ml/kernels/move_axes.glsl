// Where the outputs along one dimension of a resampling read their source.

#define SAMPLE_SAME 0
#define SAMPLE_FLOOR 1
#define SAMPLE_CEILING 2
#define SAMPLE_LINEAR 3

// Outputs before `first` read element 0, and those from `end` on read element `last`. The rest read
// at `start`, then `step` apart; both are a fraction of 2^32 and a whole part. With LONG_AXES,
// `finer` has the next 32 bits of the step's fraction.
struct Axis {
    int sampling;
    uint last, first, end;
    uvec2 start, step;
#if LONG_AXES
    uint finer;
#endif
};

// Element `low`, and with this `share` the next one.
struct Taps {
    uint low;
    float share;
};

Taps taps_of(Axis axis, uint output_number)
{
    if (axis.sampling == SAMPLE_SAME)
        return Taps(output_number, 0.0);
    uint steps = output_number - axis.first, whole, fraction, carry;
    umulExtended(steps, axis.step.x, whole, fraction);
    fraction = uaddCarry(fraction, axis.start.x, carry);
    whole += steps * axis.step.y + axis.start.y + carry;
#if LONG_AXES
    uint gained, dropped;
    umulExtended(steps, axis.finer, gained, dropped);
    fraction = uaddCarry(fraction, gained, carry);
    whole += carry;
#endif
    if (axis.sampling == SAMPLE_CEILING)
        whole += min(fraction, 1u);
    bool ahead = output_number < axis.first, past = output_number >= axis.end || whole >= axis.last;
    float share = uintBitsToFloat(0x3f800000u | fraction >> 9) - 1.0;
    return Taps(ahead ? 0u : past ? axis.last : whole,
                axis.sampling != SAMPLE_LINEAR || ahead || past ? 0.0 : share);
}

// A mean of integers is in their range, and needs only rounding.
#if y_IS_FLOAT
#define rounded(value) (value)
#else
#define rounded(value) roundEven(value)
#endif
