// What a fold keeps of some of a line's elements, in the first STATE_WORDS of a State.
//
// A thread takes a batch of elements through visit(), and with TWO_PASSES through turn() and
// revisit() too, and then merges the batch into its total. With GUESSES, it first tries a cheaper
// pair of passes, and keeps their answer unless in_doubt(). merge() takes its two in either order.

#define State uvec4
#define REALS(state) uintBitsToFloat(state)
#define OF_REALS(a, b, c) floatBitsToUint(vec4(a, b, c, 0.0))
#define INFINITY uintBitsToFloat(0x7f800000u)

#if x_BITS == 64
#define VALUE_OF(state) x_decode(state.xy)
#define OF_VALUE(value) uvec4(x_encode(value), 0u, 0u)
#elif x_IS_FLOAT
#define VALUE_OF(state) uintBitsToFloat(state.x)
#define OF_VALUE(value) uvec4(floatBitsToUint(value), 0u, 0u, 0u)
#else
#define VALUE_OF(state) x_t(state.x)
#define OF_VALUE(value) uvec4(value, 0u, 0u, 0u)
#endif

#if defined(STATE_SUM) || defined(STATE_PRODUCT) || defined(STATE_EXTREME)
// One value, of the terms TERM(x).
#define STATE_WORDS (x_BITS == 64 ? 2 : 1)

x_t join(x_t a, x_t b)
{
#if defined(STATE_SUM)
    return a + b;
#elif defined(STATE_PRODUCT)
    return a * b;
#elif x_IS_FLOAT
    return is_nan(a) || (!is_nan(b) && (LEAST == 1 ? a < b : a > b)) ? a : b;
#else
    return LEAST == 1 ? min(a, b) : max(a, b);
#endif
}

State begin()
{
#if defined(STATE_EXTREME)
    return OF_VALUE(LEAST == 1 ? x_HIGHEST : x_LOWEST);
#elif defined(STATE_PRODUCT)
    return OF_VALUE(x_t(1));
#else
    return OF_VALUE(x_t(0));
#endif
}

#if x_IS_SIGNED || x_IS_FLOAT
#define magnitude(x) abs(x)
#else
#define magnitude(x) (x)
#endif

State visit(State state, x_t x, uint position, uint lane)
{
    return OF_VALUE(join(VALUE_OF(state), TERM(x)));
}

State merge(State a, State b)
{
    return OF_VALUE(join(VALUE_OF(a), VALUE_OF(b)));
}

#elif defined(STATE_BEST)
// The greatest key, and a rank for its position that is greater for the one that wins a tie. No
// element has rank 0.
#define STATE_WORDS (x_BITS == 64 ? 3 : 2)
#define POSITION_OF(state) (LAST == 1 ? state.x - 1u : ~state.x)

State begin()
{
    return State(0u);
}

State merge(State a, State b)
{
    bool wins = mix(a.y > b.y, a.x > b.x, a.y == b.y);
#if x_BITS == 64
    wins = mix(a.z > b.z, wins, a.z == b.z);
#endif
    return mix(b, a, bvec4(wins));
}

State visit(State state, x_t x, uint position, uint lane)
{
    uint rank = LAST == 1 ? position + 1u : ~position;
#if x_BITS == 64
    return merge(State(rank, unpackUint2x32(key_of(x)), 0u), state);
#else
    return merge(State(rank, key_of(x), 0u, 0u), state);
#endif
}

// Keys cost more instructions than 16-bit floats leave time for. Without a NaN, which would show in
// the sum, plain comparisons do. The guess holds a rank, the extreme and the sum.
#if x_IS_FLOAT && x_BITS == 16
#define GUESSES
#define begin_guess() OF_REALS(0.0, LEAST == 1 ? INFINITY : -INFINITY, 0.0)
#define in_doubt(guess) is_nan(REALS(guess).z)
#define end_guess(guess)                                                                           \
    (State(guess.x, key_of(REALS(guess).y), 0u, 0u) &                                              \
     mix(~0u, 0u, any(bvec2(guess.x == 0u, in_doubt(guess)))))

State guess_value(State guess, float x)
{
    precise float sum = REALS(guess).z + x;
    return OF_REALS(0.0, LEAST == 1 ? min(REALS(guess).y, x) : max(REALS(guess).y, x), sum);
}

State guess_position(State guess, float x, uint position)
{
    uint rank = LAST == 1 ? position + 1u : ~position;
    guess.x = max(guess.x, mix(0u, rank, x == REALS(guess).y));
    return guess;
}
#endif

#elif defined(STATE_EXPONENTIALS)
// The greatest value, and the sum of exp(x - shift(greatest)).
#define STATE_WORDS 2
#define TWO_PASSES

float shift(float greatest)
{
    return abs(greatest) == INFINITY ? 0.0 : greatest;
}

State begin()
{
    return OF_REALS(-INFINITY, 0.0, 0.0);
}

State visit(State state, float x, uint position, uint lane)
{
    return OF_REALS(max(REALS(state).x, x), 0.0, 0.0);
}

State turn(State state)
{
    return state;
}

State revisit(State state, float x)
{
    vec4 was = REALS(state);
    return OF_REALS(was.x, was.y + exp(x - shift(was.x)), 0.0);
}

State merge(State first, State second)
{
    vec2 a = REALS(first).xy, b = REALS(second).xy;
    vec2 high = a.x < b.x ? b : a, low = a.x < b.x ? a : b;
    float factor = high.x == low.x || high.x == INFINITY ? 1.0 : exp(low.x - high.x);
    return OF_REALS(high.x, high.y + low.y * factor, 0.0);
}

#elif defined(STATE_MOMENTS)
// The count, the mean, and the sum of squared distances from it. They merge by Chan's formula, so a
// large mean costs the variance no precision.
#define STATE_WORDS 3
#define TWO_PASSES

State begin()
{
    return State(0u);
}

State visit(State state, float x, uint position, uint lane)
{
    return OF_REALS(REALS(state).x + 1.0, REALS(state).y + x, 0.0);
}

State turn(State state)
{
    return OF_REALS(REALS(state).x, REALS(state).y / max(REALS(state).x, 1.0), 0.0);
}

State revisit(State state, float x)
{
    vec4 was = REALS(state);
    return OF_REALS(was.x, was.y, was.z + (x - was.y) * (x - was.y));
}

State merge(State first, State second)
{
    vec3 a = REALS(first).xyz, b = REALS(second).xyz;
    if (a.x == 0.0 || b.x == 0.0)
        return a.x == 0.0 ? second : first;
    float count = a.x + b.x, share = b.x / count, gap = b.y - a.y;
    // An infinite mean stays one.
    float mean = abs(gap) < INFINITY ? a.y + gap * share : a.y * (1.0 - share) + b.y * share;
    return OF_REALS(count, mean, a.z + b.z + gap * gap * a.x * share);
}

#elif defined(STATE_GRADIENTS)
// The sums of the gradient, of its product with x - mean, and of x - mean.
#define STATE_WORDS 3

State begin()
{
    return State(0u);
}

State visit(State state, float x, uint position, uint lane)
{
    float centred = x - mean_values[lane], gradient = gradient_values[lane];
    return floatBitsToUint(REALS(state) + vec4(gradient, gradient * centred, centred, 0.0));
}

State merge(State a, State b)
{
    return floatBitsToUint(REALS(a) + REALS(b));
}

#endif
