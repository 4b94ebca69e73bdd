// A tile of a float16 product by NV_cooperative_matrix2: the whole group holds one matrix, and the
// driver moves the operands. The planner defines TILE_M, TILE_N, TILE_K, and a_ALONG_K and
// b_ALONG_K. The output runs along n. Every row in memory starts at a multiple of 16 bytes.

layout(local_size_x = THREADS) in;

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Halves { float16_t at[]; };

#define Left coopmat<float16_t, gl_ScopeWorkgroup, TILE_M, TILE_K, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeWorkgroup, TILE_K, TILE_N, gl_MatrixUseB>
#define Sums(type) coopmat<type, gl_ScopeWorkgroup, TILE_M, TILE_N, gl_MatrixUseAccumulator>

// Past its edges a clamped tensor reads as 0 and takes no stores, at half the speed.
#define CLAMPED gl_CooperativeMatrixClampModeConstantNV
#define UNCLAMPED gl_CooperativeMatrixClampModeUndefinedNV

#define window(mode, height, width, pitch, row, rows, column, columns)                             \
    sliceTensorLayoutNV(                                                                           \
        setTensorLayoutStrideNV(                                                                   \
            setTensorLayoutDimensionNV(createTensorLayoutNV(2, mode), height, width), pitch, 1u),  \
        row, rows, column, columns)
#define TRANSPOSED createTensorViewNV(2, false, 1, 0)

#if a_ALONG_K
#define a_window(mode, k) window(mode, M, K, a_stride(2), corner.x, TILE_M, k, TILE_K)
#else
#define a_window(mode, k) window(mode, K, M, a_stride(3), k, TILE_K, corner.x, TILE_M), TRANSPOSED
#endif
#if b_ALONG_K
#define b_window(mode, k) window(mode, N, K, b_stride(3), corner.y, TILE_N, k, TILE_K), TRANSPOSED
#else
#define b_window(mode, k) window(mode, K, N, b_stride(2), k, TILE_K, corner.y, TILE_N)
#endif

#define multiply(mode, k)                                                                          \
    {                                                                                              \
        Left left;                                                                                 \
        Right right;                                                                               \
        coopMatLoadTensorNV(left, a.at, 0u, a_window(mode, k));                                    \
        coopMatLoadTensorNV(right, b.at, 0u, b_window(mode, k));                                   \
        sums = coopMatMulAdd(left, right, sums);                                                   \
    }

float finish(const in uint row, const in uint column, const in float sum, const in uint batch,
             const in uvec2 corner)
{
    return result(sum, batch, min(corner.x + row, M - 1u), min(corner.y + column, N - 1u));
}

void main()
{
    const uint tiles = ((M - 1u) / TILE_M + 1u) * ((N - 1u) / TILE_N + 1u);
    uint batch = group_number() / tiles;
    if (batch >= BATCHES)
        return;
    uvec2 corner = tile_corner(group_number() % tiles, uvec2(TILE_M, TILE_N));
    Halves a = Halves(a_address(a_line(batch, 0u).at)), b = Halves(b_address(b_line(batch, 0u).at));
    bool inside = (M % TILE_M == 0u || corner.x + TILE_M <= M) &&
                  (N % TILE_N == 0u || corner.y + TILE_N <= N);

    Sums(float) sums = Sums(float)(0.0);
    const uint whole = K / TILE_K * TILE_K;
    if (inside)
        for (uint k = 0u; k < whole; k += TILE_K)
            multiply(UNCLAMPED, k);
    [[dont_unroll]] for (uint k = inside ? whole : 0u; k < K; k += TILE_K)
        multiply(CLAMPED, k);

    coopMatPerElementNV(sums, sums, finish, batch, corner);
    Halves y = Halves(y_address(y_at(batch, 0u, 0u)));
    if (inside)
        coopMatStoreTensorNV(Sums(float16_t)(sums), y.at, 0u,
                             window(UNCLAMPED, M, N, y_stride(2), corner.x, TILE_M, corner.y, TILE_N));
    else
        coopMatStoreTensorNV(Sums(float16_t)(sums), y.at, 0u,
                             window(CLAMPED, M, N, y_stride(2), corner.x, TILE_M, corner.y, TILE_N));
}
