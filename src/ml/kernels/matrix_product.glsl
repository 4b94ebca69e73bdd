// The form of a product of matrices; see matrix_numbers.glsl. Each tensor has four dimensions, of
// which the first two number the batch.

#define matrix_at(stride, batch)                                                                   \
    ((batch) / y_size(1) * stride(0) + (batch) % y_size(1) * stride(1))

Line a_line(uint batch, uint m)
{
    return Line(matrix_at(a_stride, batch) + m * a_stride(2), uvec3(0u), m);
}

Line b_line(uint batch, uint n)
{
    uvec3 place = uvec3(0u);
#if b_DEQUANTIZES
    place.x = matrix_at(b_scale_stride, batch) + n * b_scale_stride(3);
#if b_zero_PRESENT
    place.y = matrix_at(b_zero_stride, batch) + n * b_zero_stride(3);
#endif
#endif
    return Line(matrix_at(b_stride, batch) + n * b_stride(3), place, n);
}

#define b_scale_at(line, block) ((line).place.x + (block) * b_scale_stride(2))
#define b_zero_at(line, block) ((line).place.y + (block) * b_zero_stride(2))

bool a_find(Line line, uint k, out uint at)
{
    at = line.at + k * a_stride(3);
    return true;
}

bool b_find(Line line, uint k, out uint at)
{
    at = line.at + k * b_stride(2);
    return true;
}

uint y_at(uint batch, uint m, uint n)
{
    return matrix_at(y_stride, batch) + m * y_stride(2) + n * y_stride(3);
}

uint y_index(uint batch, uint m, uint n)
{
    return (batch * M + m) * N + n;
}

#if c_PRESENT
uint c_at(uint batch, uint m, uint n)
{
    return matrix_at(c_stride, batch) + m * c_stride(2) + n * c_stride(3);
}
#endif

bool is_output_padding(uint n)
{
    return false;
}
