// For a product with so few rows or columns that a tile would be mostly empty, and that has no
// kernel of its own, such as a backward depthwise convolution. PARTS threads share each output's
// sum. They are neighbours if PARTS_ADJACENT, for a larger operand that runs along k; otherwise
// neighbours have neighbouring outputs.

layout(local_size_x = THREADS) in;

const uint OUTPUTS = BATCHES * M * N, GROUP_OUTPUTS = THREADS / PARTS;
const uint PART_STRIDE = PARTS_ADJACENT == 1 ? 1u : GROUP_OUTPUTS;

shared SUM partial_sums[THREADS];

// Outputs are numbered in the order of the output's memory. Gives the batch, m and n.
uvec3 output_place(uint number)
{
#if Y_ALONG_BATCH
    return uvec3(number / M % BATCHES, number % M, number / (M * BATCHES));
#elif Y_ALONG_M
    return uvec3(number / (M * N), number % M, number / M % N);
#else
    return uvec3(number / (M * N), number / N % M, number % N);
#endif
}

void main()
{
    uint group = group_number(), thread = gl_LocalInvocationIndex;
    if (group > (OUTPUTS - 1u) / GROUP_OUTPUTS)
        return;
    uint part = thread / PART_STRIDE % PARTS;
    uint number = group * GROUP_OUTPUTS +
                  (PARTS_ADJACENT == 1 ? thread / PARTS : thread % GROUP_OUTPUTS);
    uvec3 place = output_place(min(number, OUTPUTS - 1u));

    Line row = a_line(place.x, place.y), column = b_line(place.x, place.z);
    a_t row_zero = a_zero_point(row);
    b_t column_zero = b_zero_point(column);
    // A few terms are added up before they join the sum, so that a long one gathers fewer roundings.
    const uint turns = (K - 1u) / PARTS + 1u, block = min(turns, 16u);
    SUM sum = SUM(0);
    for (uint first = 0u; first < turns; first += block) {
        SUM few = SUM(0);
        for (uint turn = first; turn < first + block; turn++) {
            uint k = turn * PARTS + part;
            if (K % (PARTS * block) == 0u || k < K)
                few += a_fetch(row, row_zero, k) * b_fetch(column, column_zero, k);
        }
        sum += few;
    }

    for (uint span = PARTS / 2u; span > 0u; span /= 2u) {
        if (part >= span && part < 2u * span)
            partial_sums[thread] = sum;
        barrier();
        if (part < span)
            sum += partial_sums[thread + span * PART_STRIDE];
    }
    if (part == 0u && number < OUTPUTS)
        y_store(y_at(place.x, place.y, place.z), result(sum, place.x, place.y, place.z));
}
