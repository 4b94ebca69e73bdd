// What each operation makes of a line's whole State.
//
// emit() writes the line's own outputs. Where each element has a result, settle() prepares the
// State once, and apply() gives that result from it and from the other tensors' NAME_values.

#if defined(RESULT)
// GLSL leaves log() undefined but for a positive number.
float logarithm(float x)
{
    if (is_nan(x) || x < 0.0)
        return uintBitsToFloat(0x7fc00000u);
    return x == 0.0 ? -INFINITY : x == INFINITY ? x : log(x);
}

void emit(State state, uint line)
{
    y_store(y_line(line), y_finish(y_t(RESULT), index_line(line)));
}

#elif defined(OPERATION_SOFTMAX) || defined(OPERATION_LOG_SOFTMAX)
#define emit(state, line)

// With an infinite greatest value, x - max(x) has no value.
State settle(State state)
{
    vec2 was = REALS(state).xy;
    float sum = abs(was.x) == INFINITY ? uintBitsToFloat(0x7fc00000u) : was.y;
#if defined(OPERATION_SOFTMAX)
    return OF_REALS(was.x, 1.0 / sum, 0.0);
#else
    return OF_REALS(was.x, is_nan(sum) ? sum : log(sum), 0.0);
#endif
}

float apply(State state, float x, uint position, uint lane)
{
#if defined(OPERATION_SOFTMAX)
    return exp(x - REALS(state).x) * REALS(state).y;
#else
    precise float shifted = x - REALS(state).x;
    precise float result = shifted - REALS(state).y;
    return result;
#endif
}

#elif defined(OPERATION_HARDMAX)
#define emit(state, line)
#define settle(state) state
#define apply(state, x, position, lane) float(POSITION_OF(state) == (position))

#elif defined(OPERATION_LP)
#define emit(state, line)
#define apply(state, x, position, lane) ((x) / VALUE_OF(state))

State settle(State state)
{
    float norm = NORM(VALUE_OF(state));
    return OF_VALUE(is_nan(norm) ? norm : max(norm, EPSILON));
}

#elif defined(OPERATION_NORMALIZE)
#if defined(STATE_MOMENTS)
void emit(State state, uint line)
{
#if first_PRESENT
    first_store(first_line(line), REALS(state).y);
    second_store(second_line(line), REALS(state).z / float(LENGTH));
#endif
}
#else
#define emit(state, line)
#endif

// To what is subtracted, and what then multiplies.
State settle(State state)
{
#if defined(STATE_MOMENTS)
    float centre = REALS(state).y, squares = REALS(state).z;
#else
    float centre = 0.0, squares = REALS(state).x;
#endif
    return OF_REALS(centre, DIVIDES == 1 ? inversesqrt(squares / float(LENGTH) + EPSILON) : 1.0, 0.0);
}

float apply(State state, float x, uint position, uint lane)
{
#if mean_PRESENT
    x = (x - mean_values[lane]) * inversesqrt(variance_values[lane] + EPSILON);
#elif FOLDS
    precise float centred = x - REALS(state).x; // in a line of one, a NaN less itself is no 0
    x = centred * REALS(state).y;
#endif
#if scale_PRESENT
    x *= scale_values[lane];
#endif
#if bias_PRESENT
    x += bias_values[lane];
#endif
#if added_PRESENT
    x += added_values[lane];
#endif
    return x;
}

#elif defined(OPERATION_GRADIENT)
void emit(State state, uint line)
{
    float variance = variance_load(variance_line(line));
    first_store(first_line(line), REALS(state).y * inversesqrt(variance + EPSILON));
    second_store(second_line(line), REALS(state).x);
}

// To the gradient's mean, its covariance with x, and how far x's own mean is from the given one.
State settle(State state)
{
    vec3 means = REALS(state).xyz / float(LENGTH);
    return OF_REALS(means.x, means.y - means.x * means.z, means.z);
}

float apply(State state, float x, uint position, uint lane)
{
    float spread = variance_values[lane] + EPSILON, gradient = gradient_values[lane];
    vec3 means = REALS(state).xyz;
    if (TRAINING == 1)
        gradient = gradient - means.x - (x - mean_values[lane] - means.z) * means.y / spread;
    return gradient * scale_values[lane] * inversesqrt(spread);
}

#endif
