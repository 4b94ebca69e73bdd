// What move_pool.glsl pools where a thread takes one channel: the MAXIMUM, with the number of the
// first such element in `winners`; the NORM of order POWER; or else the average, which is quantised
// if there are scales.

OFFSET_IN(x_at, x_stride)
#if y_PRESENT
OFFSET_IN(y_at, y_stride)
#endif
#if winners_PRESENT
OFFSET_IN(winners_at, winners_stride)
#endif

#if MAXIMUM
#define value_t x_t
#define NEUTRAL x_LOWEST
#else
#define value_t float
#define NEUTRAL 0.0
#endif
#define NO_WINNER 0xffffffffu

struct Pooled {
    value_t value;
#if winners_PRESENT
    uint winner;
#endif
};

#if MAXIMUM && !x_IS_FLOAT
#define beats(challenger, holder) ((challenger) > (holder))
#endif

void combine(inout Pooled into, Pooled other)
{
#if winners_PRESENT
    bool wins = beats(other.value, into.value), loses = beats(into.value, other.value);
    bool taken = wins || (!loses && other.winner < into.winner);
    into.value = taken ? other.value : into.value;
    into.winner = taken ? other.winner : into.winner;
#elif MAXIMUM
    into.value = beats(other.value, into.value) ? other.value : into.value;
#else
    into.value += other.value;
#endif
}

#if NORM
float raised(float base)
{
    float result = 1.0;
    [[unroll]] for (int bit = findMSB(POWER); bit >= 0; bit--)
        result *= (POWER >> bit & 1u) == 1u ? result * base : result;
    return result;
}

float root(float sum)
{
    if (POWER == 1u || sum == 0.0 || !is_finite(sum))
        return sum;
    return POWER == 2u ? sqrt(sum) : pow(sum, 1.0 / float(POWER));
}
#endif

Pooled read_place(uint place[RANK], bool inside)
{
    uint at = x_at(place);
    value_t value = value_t(x_load(inside ? at : 0u));
#if NORM
    value = raised(abs(value));
#endif
    Pooled one;
    one.value = inside ? value : NEUTRAL;
#if winners_PRESENT
    uint number = number_of(place, x_size(1));
    one.winner = inside ? number : NO_WINNER;
#endif
    return one;
}

#if x_scale_PRESENT
y_t quantized_average(uint position[RANK], float sum)
{
    uint channel = position[1];
#if x_zero_PRESENT
    sum -= float(x_zero_load(x_zero_offset(channel))) * float(taps_inside(position));
#endif
    float average = sum * x_scale_load(x_scale_offset(channel)) / divisor(position);
    float level = roundEven(average / y_scale_load(y_scale_offset(channel)));
    level = is_nan(level) ? 0.0 : level;
#if y_zero_PRESENT
    level += float(y_zero_load(y_zero_offset(channel)));
#endif
    return y_t(clamp(level, float(y_LOWEST), float(y_HIGHEST)));
}
#endif

void write_result(uint position[RANK], Pooled pooled)
{
#if winners_PRESENT && winners_BITS == 64
    winners_write(winners_at(position),
                  uvec2(pooled.winner, pooled.winner == NO_WINNER ? NO_WINNER : 0u));
#elif winners_PRESENT
    winners_write(winners_at(position), pooled.winner);
#endif
#if x_scale_PRESENT
    y_store(y_at(position), quantized_average(position, pooled.value));
#elif NORM
    y_store(y_at(position), root(pooled.value));
#elif !MAXIMUM
    y_store(y_at(position), pooled.value / divisor(position));
#elif y_PRESENT
    y_store(y_at(position), pooled.value);
#endif
}
