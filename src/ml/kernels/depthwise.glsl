// A forward convolution in which each output channel reads one input channel. Each tensor has three
// spatial dimensions: depth, rows and columns. A thread computes a patch of LANES channels by ROWS
// by COLUMNS, and reads each input element of that patch once. The planner defines:
//   CHANNELS_LAST                            whether neighbouring threads step through channels
//   ACROSS                                   if so, how many do
//   WIDTH                                    the elements in one load: channels if so, else columns
//   FLIPPED                                  0 or 1
//   STRIDES, DILATIONS, START_PADDING        each a uvec3
//   SLICE_TAPS                               those of one turn: a depth's, a row's, or one
//   TERMS                                    the work of a turn, written out
//   y_RUN                                    if a run of outputs is stored at once
//
// Coordinates wrap below 0, and the planner's limit on sizes keeps those out of range.

layout(local_size_x = THREADS) in;

const uint CHANNELS = y_size(1), MULTIPLIER = CHANNELS / x_size(1);
const uint TAPS = w_size(2) * w_size(3) * w_size(4);
const uint PATCHES_DOWN = (y_size(3) - 1u) / ROWS + 1u;
const uint PATCHES_ACROSS = (y_size(4) - 1u) / COLUMNS + 1u;
const uint PLANE_PATCHES = y_size(2) * PATCHES_DOWN * PATCHES_ACROSS;

float sums[ROWS][COLUMNS][LANES];

float read_weight(uint channel, uint tap)
{
    return w_load(w_offset(channel * TAPS + (FLIPPED == 1 ? TAPS - 1u - tap : tap)));
}

#if CHANNELS_LAST
// A filter has its taps side by side, and threads want its channels so. Rows of odd length
// spread the writes over the banks.
const uint GROUP_CHANNELS = ACROSS * LANES, SLABS = (CHANNELS - 1u) / GROUP_CHANNELS + 1u;
#if LANES >= 4
shared vec4 weights[TAPS][GROUP_CHANNELS / 4u | 1u];
#define held(tap, across, lane) weights[tap][(lane) / 4u * ACROSS + (across)][(lane) % 4u]
#else
shared float weights[TAPS][GROUP_CHANNELS | 1u];
#define held(tap, across, lane) weights[tap][(lane) * ACROSS + (across)]
#endif

void hold_weights(uint first_channel)
{
    const uint count = GROUP_CHANNELS * TAPS;
    for (uint first = 0u; first < count; first += THREADS) {
        uint i = first + gl_LocalInvocationIndex, own = i / TAPS;
        float weight = read_weight(min(first_channel + own, CHANNELS - 1u), i % TAPS);
        if (i < count)
            held(i % TAPS, own / LANES, own % LANES) = weight;
    }
    barrier();
}

#define weight_of(channel, lane, tap) held(tap, gl_LocalInvocationIndex % ACROSS, lane)
#else
#define weight_of(channel, lane, tap) read_weight(channel, tap)
#endif

// One load, from `reach` past the input that a turn's first tap of the first output meets.
uvec4 load_input(uint plane, uvec3 first, uvec3 reach)
{
    uvec3 place = first + reach;
    uint at = plane + place.x * x_stride(2) + place.y * x_stride(3) + place.z * x_stride(4);
    bool inside = all(lessThan(place, uvec3(x_size(2), x_size(3), x_size(4))));
    return inside ? x_read_run(at, WIDTH) : uvec4(0u);
}

// For TERMS: a load, and then each output (i, j) that has a tap on one of its elements. A term has
// no loop over its lanes, as a driver takes many seconds to compile hundreds of loops.
#define load(row, column) bits = load_input(plane, start, uvec3(0u, row, column));
#define term(i, j, element, tap, lane)                                                             \
    sums[i][j][lane] += x_lane_value(bits, element) * own_weights[tap][lane];

void add_window(uint image, uint channel, uvec3 corner)
{
    uint plane = image * x_stride(0) + channel / MULTIPLIER * x_stride(1);
    [[dont_unroll]] for (uint first = 0u; first < TAPS; first += SLICE_TAPS) {
        uvec3 tap = uvec3(first / (w_size(3) * w_size(4)), first / w_size(4) % w_size(3),
                          SLICE_TAPS == 1u ? first % w_size(4) : 0u);
        uvec3 start = corner * STRIDES - START_PADDING + tap * DILATIONS;
        float own_weights[SLICE_TAPS][LANES];
        [[unroll]] for (uint i = 0u; i < SLICE_TAPS; i++)
            [[unroll]] for (uint lane = 0u; lane < LANES; lane++)
                own_weights[i][lane] = weight_of(channel, lane, first + i);
        uvec4 bits;
        TERMS
    }
}

void store_patch(uint image, uint channel, uvec3 corner)
{
    const uint run_columns = CHANNELS_LAST == 1 ? 1u : COLUMNS;
    [[unroll]] for (uint i = 0u; i < ROWS; i++)
        [[unroll]] for (uint j = 0u; j < COLUMNS; j += run_columns) {
            uvec3 place = corner + uvec3(0u, i, j);
            if (y_size(3) % ROWS != 0u && place.y >= y_size(3) ||
                y_size(4) % COLUMNS != 0u && place.z >= y_size(4))
                continue;
            uint at = image * y_stride(0) + channel * y_stride(1) + place.x * y_stride(2) +
                      place.y * y_stride(3) + place.z * y_stride(4);
            uint plane = (image * CHANNELS + channel) * y_size(2) + place.x;
            uint index = (plane * y_size(3) + place.y) * y_size(4) + place.z;
#ifdef y_RUN
            float values[y_RUN];
            [[unroll]] for (uint element = 0u; element < y_RUN; element++)
                values[element] = sums[i][j + element % run_columns][element % LANES];
            y_store_run(at, values, y_fetch_run(at, index));
#else
            y_store(at, y_finish(sums[i][j][0], index));
#endif
        }
}

void main()
{
    uint group = group_number(), thread = gl_LocalInvocationIndex;
    if (group >= GROUPS)
        return;
#if CHANNELS_LAST
    uint first_channel = group % SLABS * GROUP_CHANNELS;
    hold_weights(first_channel);
    uint number = group / SLABS * (THREADS / ACROSS) + thread / ACROSS;
    uint channel = first_channel + thread % ACROSS * LANES, image = number / PLANE_PATCHES;
#else
    uint number = group * THREADS + thread;
    uint channel = number / PLANE_PATCHES % CHANNELS, image = number / PLANE_PATCHES / CHANNELS;
#endif
    if (image >= y_size(0) || channel >= CHANNELS)
        return;
    uvec3 corner = uvec3(number / (PATCHES_DOWN * PATCHES_ACROSS) % y_size(2),
                         number / PATCHES_ACROSS % PATCHES_DOWN * ROWS,
                         number % PATCHES_ACROSS * COLUMNS);

    [[unroll]] for (uint lane = 0u; lane < LANES; lane++) {
#if bias_PRESENT
        float start = bias_load(bias_offset(channel + lane));
#else
        const float start = 0.0;
#endif
        [[unroll]] for (uint i = 0u; i < ROWS * COLUMNS; i++)
            sums[i / COLUMNS][i % COLUMNS][lane] = start;
    }
    add_window(image, channel, corner);
    store_patch(image, channel, corner);
}
