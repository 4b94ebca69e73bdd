// What the matrix kernels share. They compute y[batch, m, n] from the sum over k of
// a[batch, m, k] * b[batch, k, n]. The planner defines BATCHES, M, N and K; SUM and SUM4, the types
// that the sum is kept in; and the tensors of matrix_plan.h.
//
// A form, which follows this file, says where elements lie:
//   Line a_line(batch, m), b_line(batch, n)
//   bool a_find(line, k, out at), b_find(line, k, out at)    false for padding, which counts as 0
//   uint y_at(batch, m, n), y_index(batch, m, n), c_at(batch, m, n)
//   bool is_output_padding(n)
//   uint b_scale_at(line, block), b_zero_at(line, block)     only if b_DEQUANTIZES

// A row of a or a column of b: all that does not depend on k.
struct Line {
    uint at;
    uvec3 place;  // the form's own
    uint channel; // which scale and zero point are its own
};

// A scale or a zero point has one element, or one for each channel.
#define channel_of(count, line) min((line).channel, (count) - 1u)
