// What RNN, GRU and LSTM do between their products of matrices. A thread has one hidden unit of
// one sequence in one direction. Its state and the products are packed float32:
//   hidden, cell, reset_hidden    [direction, sequence, unit]
//   from_input                    [direction, time, sequence, gate, unit]
//   from_hidden                   [direction, sequence, gate, unit]
// The planner defines GATES (1, 3 or 4, which says which operator it is), DIRECTIONS, TIMES,
// SEQUENCES, UNITS, BACKWARD, CLIPS, CLIP, COUPLED, LINEAR_BEFORE_RESET; the activations f0, g0, h0
// and f1, g1, h1 of each direction; and one of START, RESET and ADVANCE. `turn` counts the steps.

layout(local_size_x = THREADS) in;

uint number, direction, sequence, unit, time;

#define state_at(stride) (direction * stride(1) + sequence * stride(2) + unit * stride(3))
#define unit_at(stride, part) (direction * stride(2) + ((part) * UNITS + unit) * stride(3))

#ifdef START
void run()
{
#if hidden_init_PRESENT
    hidden_store(number, hidden_init_load(state_at(hidden_init_stride)));
#else
    hidden_store(number, 0.0);
#endif
#if cell_init_PRESENT
    cell_store(number, cell_init_load(state_at(cell_init_stride)));
#elif cell_PRESENT
    cell_store(number, 0.0);
#endif
}
#else
float clip(float x)
{
    return CLIPS == 0 || is_nan(x) ? x : clamp(x, -CLIP, CLIP);
}

float f(float x)
{
    return direction == 0u ? f0(clip(x)) : f1(clip(x));
}

float g(float x)
{
    return direction == 0u ? g0(clip(x)) : g1(clip(x));
}

float bias_of(uint part)
{
#if bias_PRESENT
    return bias_load(unit_at(bias_stride, part));
#else
    return 0.0;
#endif
}

float input_term(uint gate)
{
    uint row = (direction * TIMES + time) * SEQUENCES + sequence;
    return from_input_load((row * GATES + gate) * UNITS + unit) + bias_of(gate);
}

float hidden_term(uint gate)
{
    uint row = direction * SEQUENCES + sequence;
    return from_hidden_load((row * GATES + gate) * UNITS + unit) + bias_of(GATES + gate);
}

float gate_sum(uint gate)
{
    return input_term(gate) + hidden_term(gate);
}

// Sets `time`. False once the sequence has ended.
bool find_time()
{
#if lengths_PRESENT
    uint length = min(lengths_load(sequence * lengths_stride(3)), TIMES);
#else
    const uint length = TIMES;
#endif
    time = turn < length && (BACKWARD == 1 || direction == 1u) ? length - 1u - turn : turn;
    return turn < length;
}
#endif

#ifdef RESET
void run()
{
    find_time();
    reset_hidden_store(number, f(gate_sum(1u)) * hidden_load(number));
}
#endif

#ifdef ADVANCE
#if GATES == 1
float next_hidden(float previous)
{
    return f(gate_sum(0u));
}
#elif GATES == 3
// The gates are update, reset and hidden.
float next_hidden(float previous)
{
    float update = f(gate_sum(0u));
    float reset = LINEAR_BEFORE_RESET == 1 ? f(gate_sum(1u)) : 1.0;
    float sum = input_term(2u) + reset * hidden_term(2u);
    return (1.0 - update) * g(sum) + update * previous;
}
#else
float opening(uint gate, float memory)
{
    float sum = gate_sum(gate);
#if peephole_PRESENT
    sum += peephole_load(unit_at(peephole_stride, gate)) * memory;
#endif
    return f(sum);
}

// The gates are input, output, forget and cell.
float next_hidden(float previous)
{
    float memory = cell_load(number);
    float admit = opening(0u, memory), emit = opening(1u, memory);
    float keep = COUPLED == 1 ? 1.0 - admit : opening(2u, memory);
    memory = keep * memory + admit * g(gate_sum(3u));
    cell_store(number, memory);
    return emit * (direction == 0u ? h0(memory) : h1(memory));
}
#endif

void run()
{
    bool running = find_time();
    float state = hidden_load(number);
    if (running) {
        state = next_hidden(state);
        hidden_store(number, state);
    }
#if every_hidden_PRESENT
    every_hidden_store(time * every_hidden_stride(0) + state_at(every_hidden_stride),
                       running ? state : 0.0);
#endif
    if (turn + 1u < TIMES)
        return;
#if last_hidden_PRESENT
    last_hidden_store(state_at(last_hidden_stride), state);
#endif
#if last_cell_PRESENT
    last_cell_store(state_at(last_cell_stride), cell_load(number));
#endif
}
#endif

void main()
{
    number = group_number() * THREADS + gl_LocalInvocationIndex;
    if (group_number() > (hidden_COUNT - 1u) / THREADS || number >= hidden_COUNT)
        return;
    direction = DIRECTIONS == 1u ? 0u : number / (SEQUENCES * UNITS);
    sequence = number / UNITS % SEQUENCES;
    unit = number % UNITS;
    run();
}
