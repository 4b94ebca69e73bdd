// A forward convolution in which each output channel reads one input channel. Each tensor has three
// spatial dimensions: depth, rows and columns. A thread computes a patch of LANES channels by ROWS
// by COLUMNS, and reads each input element of that patch once. The planner defines:
//   CHANNELS_LAST                            whether neighbouring threads step through channels
//   ACROSS                                   if so, how many do
//   WIDTH                                    the elements in one load: channels if so, else columns
//   FLIPPED                                  0 or 1
//   STRIDES, DILATIONS, START_PADDING        each a uvec3
//   ROW_STEP, COLUMN_STEP                    between the input's rows and columns that are read
//   WINDOW                                   the attribute of the loops over those
//   y_RUN                                    if a run of outputs is stored at once
//
// Coordinates wrap below 0, and the planner's limit on sizes keeps those out of range.

layout(local_size_x = THREADS) in;

const uint CHANNELS = y_size(1), MULTIPLIER = CHANNELS / x_size(1);
const uint TAPS = w_size(2) * w_size(3) * w_size(4);
const uint PATCHES_DOWN = (y_size(3) - 1u) / ROWS + 1u;
const uint PATCHES_ACROSS = (y_size(4) - 1u) / COLUMNS + 1u;
const uint PLANE_PATCHES = y_size(2) * PATCHES_DOWN * PATCHES_ACROSS;

// Loads of several columns are aligned, so the first may start LEAD columns early.
const uint LOAD_COLUMNS = CHANNELS_LAST == 1 ? 1u : WIDTH;
const uint LEAD = (LOAD_COLUMNS - START_PADDING.z % LOAD_COLUMNS) % LOAD_COLUMNS;
const uint LAST_ROW = (ROWS - 1u) * STRIDES.y + (w_size(3) - 1u) * DILATIONS.y;
const uint LAST_COLUMN = LEAD + (COLUMNS - 1u) * STRIDES.z + (w_size(4) - 1u) * DILATIONS.z;

float sums[ROWS][COLUMNS][LANES];

float read_weight(uint channel, uint tap)
{
    return w_load(w_offset(channel * TAPS + (FLIPPED == 1 ? TAPS - 1u - tap : tap)));
}

#if CHANNELS_LAST
// A filter has its taps side by side, and threads want its channels so.
const uint GROUP_CHANNELS = ACROSS * LANES, SLABS = (CHANNELS - 1u) / GROUP_CHANNELS + 1u;
#if LANES >= 4
shared vec4 weights[TAPS][LANES / 4][ACROSS];
#define held(tap, across, lane) weights[tap][(lane) / 4u][across][(lane) % 4u]
#else
shared float weights[TAPS][LANES][ACROSS];
#define held(tap, across, lane) weights[tap][lane][across]
#endif

void hold_weights(uint first_channel)
{
    const uint count = GROUP_CHANNELS * TAPS;
    WINDOW for (uint first = 0u; first < count; first += THREADS) {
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

// Which tap of output number `own` in a patch meets the input at `reach` from the patch's first.
bool find_tap(uint reach, uint own, uint axis, out uint tap)
{
    uint distance = reach - own * STRIDES[axis];
    tap = distance / DILATIONS[axis];
    return reach >= own * STRIDES[axis] && distance % DILATIONS[axis] == 0u &&
           tap < w_size(2u + axis);
}

// Adds one load, from `reach` past the first input of the patch, to every sum that it meets.
void add_load(uvec4 bits, uint channel, uvec3 reach)
{
    [[unroll]] for (uint i = 0u; i < ROWS; i++)
        [[unroll]] for (uint j = 0u; j < COLUMNS; j++)
            [[unroll]] for (uint element = 0u; element < WIDTH; element++) {
                uint column = reach.z + element % LOAD_COLUMNS, lane = element % LANES, down, along;
                if (find_tap(reach.y, i, 1u, down) && column >= LEAD &&
                    find_tap(column - LEAD, j, 2u, along)) {
                    uint tap = (reach.x * w_size(3) + down) * w_size(4) + along;
                    sums[i][j][lane] +=
                        x_decode(x_lane(bits, element)) * weight_of(channel, lane, tap);
                }
            }
}

void add_window(uint image, uint channel, uvec3 corner)
{
    uvec3 first = corner * STRIDES - START_PADDING - uvec3(0u, 0u, LEAD);
    uint plane = image * x_stride(0) + channel / MULTIPLIER * x_stride(1);
    for (uint depth = 0u; depth < w_size(2); depth++)
        WINDOW for (uint row = 0u; row <= LAST_ROW / ROW_STEP; row++)
            WINDOW for (uint load = 0u; load <= LAST_COLUMN / COLUMN_STEP; load++) {
                uvec3 reach = uvec3(depth, row * ROW_STEP, load * COLUMN_STEP);
                uvec3 place = first + reach * uvec3(DILATIONS.x, 1u, 1u);
                uint at =
                    plane + place.x * x_stride(2) + place.y * x_stride(3) + place.z * x_stride(4);
                bool inside = all(lessThan(place, uvec3(x_size(2), x_size(3), x_size(4))));
                add_load(inside ? x_read_run(at, WIDTH) : uvec4(0u), channel, reach);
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
