// Attention on tensor cores. A wave has WAVE_ROWS rows, and keeps their queries, scores and sums in
// cooperative matrices while the group walks the keys. Waves with no rows only help to load.
//
// A row's peak need not be its greatest score, only near enough that no weight overflows float16.
// So if QUICK, a tile that no mask touches is weighed against the old peak, with one multiply-add
// and one exp2 for each score, and is done again with care only if a weight turns out too great.

const uint ROW_BLOCKS = WAVE_ROWS / UNIT_M, KEY_BLOCKS = TILE_KEYS / UNIT_N;
const float LOG2_E = 1.44269504;
// The peak weighs 2^LIFT, which keeps small weights clear of float16's subnormals.
const float LIFT = 6.0, HEAVIEST = 65000.0;

#define EACH_ROW_BLOCK HOT for (uint r = 0u; r < ROW_BLOCKS; r++)
#define EACH_KEY_BLOCK HOT for (uint b = 0u; b < KEY_BLOCKS; b++)
#define EACH_COLUMN_BLOCK HOT for (uint c = 0u; c < COLUMN_BLOCKS; c++)

uint wave_line, wave_row, stage; // the wave's first row, in the tile and among all
bool has_rows;
Unpadded unpadded;

Left queries[QUERY_PARTS][ROW_BLOCKS][DEPTH_STEPS];
Block scores[ROW_BLOCKS][KEY_BLOCKS], sums[ROW_BLOCKS][COLUMN_BLOCKS];
Block peaks[ROW_BLOCKS];       // the same along a row
Block bias_scores[ROW_BLOCKS]; // likewise: the product with the keys' bias
Block fades[ROW_BLOCKS];       // likewise: what the last tile's peak did to earlier weights
Block totals[ROW_BLOCKS];      // a row adds up to the sum of its weights

void load_queries()
{
    EACH_ROW_BLOCK {
        bias_scores[r] = Block(0.0);
        HOT for (uint part = 0u; part < QUERY_PARTS; part++)
            HOT for (uint step = 0u; step < DEPTH_STEPS; step++) {
                uint line = part * TILE_ROWS + wave_line + r * UNIT_M, first = step * UNIT_K / 8u;
                coopMatLoad(queries[part][r][step], staged, line * KEY_PITCH + first, KEY_PITCH,
                            BY_ROWS);
#if bias_PRESENT
                Right bias;
                coopMatLoad(bias, staged, QUERY_LINES * KEY_PITCH + first, KEY_PITCH, BY_COLUMNS);
                bias_scores[r] = coopMatMulAdd(queries[part][r][step], bias, bias_scores[r]);
#endif
            }
    }
}

void multiply_keys(Tile tile)
{
    EACH_KEY_BLOCK {
        EACH_ROW_BLOCK {
            scores[r][b] = Block(0.0);
            if (bias_PRESENT == 1 && tile.is_new)
                scores[r][b] = by_row(bias_scores[r]);
        }
        HOT for (uint step = 0u; step < DEPTH_STEPS; step++) {
            Right keys;
            uint at = stage * TILE_ROOM + b * UNIT_N * KEY_PITCH + step * UNIT_K / 8u;
            coopMatLoad(keys, staged, at, KEY_PITCH, BY_COLUMNS);
            HOT for (uint part = 0u; part < QUERY_PARTS; part++)
                EACH_ROW_BLOCK scores[r][b] =
                    coopMatMulAdd(queries[part][r][step], keys, scores[r][b]);
        }
    }
}

// False, with the scores spoilt, if a peak must rise.
bool weigh_quickly()
{
    Block added[ROW_BLOCKS];
    bool fits = true;
    EACH_ROW_BLOCK {
        Block shift = by_row(Block(LIFT) - peaks[r] * LOG2_E);
        EACH_KEY_BLOCK {
            EACH_ELEMENT(shift)
                scores[r][b][i] = exp2(fma(scores[r][b][i], SCALE * LOG2_E, shift[i]));
            added[r] = b == 0u ? scores[r][b] : added[r] + scores[r][b];
        }
        added[r] = gathered(added[r]);
        // By the bits, so that NaN does not fit.
        EACH_ELEMENT(shift) fits = fits && floatBitsToUint(added[r][i]) < floatBitsToUint(HEAVIEST);
    }
    if (!subgroupAll(fits))
        return false;
    EACH_ROW_BLOCK {
        totals[r] += added[r];
        fades[r] = Block(1.0);
    }
    return true;
}

void fade_sums(uint r)
{
    Block fade = by_row(fades[r]);
    EACH_COLUMN_BLOCK sums[r][c] *= fade;
}

void weigh_carefully()
{
    EACH_ROW_BLOCK {
        Block old = by_row(peaks[r]), raised = old, origins, added;
        EACH_KEY_BLOCK EACH_ELEMENT(raised) raised[i] = max(raised[i], scores[r][b][i]);
        origins = raised = fold_rows(raised, true);
        EACH_ELEMENT(origins) {
            origins[i] = origin_of(origins[i]);
            fades[r][i] = exp(old[i] - origins[i]);
        }
        peaks[r] = raised; // not sooner: lavapipe would read `old` from it
        origins = by_row(origins);
        EACH_KEY_BLOCK {
            EACH_ELEMENT(origins)
                scores[r][b][i] = exp2(fma(scores[r][b][i] - origins[i], LOG2_E, LIFT));
            added = b == 0u ? scores[r][b] : added + scores[r][b];
        }
#if AHEAD
        fade_sums(r);
#endif
        totals[r] = totals[r] * fades[r] + gathered(added);
    }
}

// What may keep a tile from being weighed quickly. Each is the same for the whole wave.
bool has_terms()
{
#if KEY_TERMS
    bool found = false;
    [[unroll]] for (uint turn = 0u; turn <= (TILE_KEYS - 1u) / WAVE_SIZE; turn++) {
        uint key = min(turn * WAVE_SIZE + gl_SubgroupInvocationID, TILE_KEYS - 1u);
        found = found || floatBitsToUint(key_terms[stage * TILE_KEYS + key]) << 1 != 0u;
    }
    return subgroupAny(found);
#else
    return HAS_TERMS;
#endif
}

bool has_padding(Tile tile)
{
    uint key = first_key_of(tile);
    return is_padding(unpadded, query_of(wave_row), key) ||
           is_padding(unpadded, query_of(wave_row + WAVE_ROWS - 1u),
                      key + min(tile.count, TILE_KEYS) - 1u);
}

bool has_unseen(Tile tile)
{
    if (CAUSAL == 0 && PAST_KEYS == 0u && NEW_KEYS % TILE_KEYS == 0u)
        return false;
    uint seen = seen_of(tile, wave_row);
    return seen < tile.first || seen - tile.first < TILE_KEYS;
}

// For MAP. A corner is the block's first row, its first key in the tile, and the tile's first key.
#define ELEMENT const in uint row, const in uint column, const in float value, const in uvec3 corner

float with_term(ELEMENT)
{
#if KEY_TERMS
    return value + key_terms[stage * TILE_KEYS + corner.y + column];
#else
    uint own = corner.x + row, key = min(corner.z + corner.y + column, KEYS - 1u);
    return value + added_to(batch, head_of(own), query_of(own), key);
#endif
}

float with_padding(ELEMENT)
{
    uint key = corner.z + corner.y + column;
    return is_padding(unpadded, query_of(corner.x + row), key) ? FILTER : value;
}

// Here the corner ends with the tile's first key among the new ones.
float if_new_seen(ELEMENT)
{
    return corner.z + corner.y + column < new_keys_seen(corner.x + row) ? value : MINUS_INFINITY;
}

float if_past_seen(ELEMENT)
{
    return corner.z + corner.y + column < before ? value : MINUS_INFINITY;
}

#define MAP_SCORES(function, key)                                                                  \
    EACH_ROW_BLOCK EACH_KEY_BLOCK MAP(scores[r][b], function,                                      \
                                      uvec3(wave_row + r * UNIT_M, b * UNIT_N, key))

void weigh(Tile tile, bool is_first)
{
    bool terms = has_terms(), padding = has_padding(tile), unseen = has_unseen(tile);
    if (QUICK && !(is_first || terms || padding || unseen)) {
        multiply_keys(tile);
        if (weigh_quickly())
            return;
    }
    multiply_keys(tile);
    EACH_ROW_BLOCK EACH_KEY_BLOCK scores[r][b] *= SCALE;
    if (terms)
        MAP_SCORES(with_term, first_key_of(tile));
    if (padding)
        MAP_SCORES(with_padding, first_key_of(tile));
    if (unseen && tile.is_new)
        MAP_SCORES(if_new_seen, tile.first);
    if (unseen && !tile.is_new)
        MAP_SCORES(if_past_seen, tile.first);
    weigh_carefully();
}

void multiply_values()
{
    HOT for (uint step = 0u; step < TILE_KEYS / UNIT_K; step++) {
        Left weights[ROW_BLOCKS][WEIGHT_PARTS];
        EACH_ROW_BLOCK {
            Block own[STEP_BLOCKS];
            [[unroll]] for (uint b = 0u; b < STEP_BLOCKS; b++)
                own[b] = scores[r][step * STEP_BLOCKS + b];
            weights_to_left(own, weights[r]);
        }
        EACH_COLUMN_BLOCK {
            Right values;
            uint at = stage * TILE_ROOM + FIRST_VALUE + step * UNIT_K * VALUE_PITCH;
            coopMatLoad(values, staged, at + c * UNIT_N / 8u, VALUE_PITCH, BY_ROWS);
            [[unroll]] for (uint part = 0u; part < WEIGHT_PARTS; part++)
                EACH_ROW_BLOCK sums[r][c] = coopMatMulAdd(weights[r][part], values, sums[r][c]);
        }
    }
}

#if bias_PRESENT
float times_value_bias(ELEMENT)
{
    uint element = min(corner.y + column, y_size(3) - 1u);
    return value * bias_load(v_BIAS + key_head * y_size(3) + element);
}

// Once the new keys, and no others, have been weighed.
void add_value_bias()
{
    EACH_ROW_BLOCK {
        Block total = fold_rows(as_gathered(totals[r]), false);
        EACH_COLUMN_BLOCK {
            Block added = total;
            MAP(added, times_value_bias, uvec3(0u, c * UNIT_N, 0u));
            sums[r][c] += added;
        }
    }
}
#else
#define add_value_bias()
#endif

float stored(ELEMENT)
{
    if (is_row(corner.x + row) && corner.y + column < y_size(3))
        y_store(result_at(corner.x + row, corner.y + column), value);
    return value;
}

#if tallies_PRESENT
// The corner ends with 0 for a peak, and 1 for a total.
float tallied(ELEMENT)
{
    if (is_row(corner.x + row) && column == 0u)
        tallies_store(tally_at(corner.x + row) + corner.z, value);
    return value;
}
#endif

#define BY_VECTORS (IN_REGISTERS && Y_OCTETS)

void store_sums()
{
    EACH_ROW_BLOCK {
        uint row = wave_row + r * UNIT_M;
        Block total = fold_rows(as_gathered(totals[r]), false);
#if tallies_PRESENT
        peaks[r] = by_row(peaks[r]);
        MAP(peaks[r], tallied, uvec3(row, 0u, 0u));
        MAP(total, tallied, uvec3(row, 0u, 1u));
#else
        EACH_ELEMENT(total) total[i] = 1.0 / total[i];
        EACH_COLUMN_BLOCK sums[r][c] *= total;
#endif
        EACH_COLUMN_BLOCK {
#if BY_VECTORS
            uint at = (wave_line + r * UNIT_M) * VALUE_PITCH + c * UNIT_N / 8u;
            coopMatStore(Halves(sums[r][c]), staged, at, VALUE_PITCH, BY_ROWS);
#else
            MAP(sums[r][c], stored, uvec3(row, c * UNIT_N, 0u));
#endif
        }
    }
#if BY_VECTORS
    wave_barrier();
    const uint vectors = y_size(3) / 8u;
    HOT for (uint turn = 0u; turn <= (WAVE_ROWS * vectors - 1u) / WAVE_SIZE; turn++) {
        uint at = turn * WAVE_SIZE + gl_SubgroupInvocationID, line = at / vectors;
        if ((WAVE_ROWS * vectors % WAVE_SIZE == 0u || line < WAVE_ROWS) && is_row(wave_row + line))
            y_write_vector(result_at(wave_row + line, at % vectors * 8u),
                           staged[(wave_line + line) * VALUE_PITCH + at % vectors]);
    }
#endif
}

void start_tile(uint number, uint end, bool is_first)
{
    barrier();
    fetch_tile(number + 1u, end);
    if (has_rows)
        weigh(tile_at(number), is_first);
}

// If only one branch scales sums that come round a loop, NVIDIA's compiler keeps two copies of
// them. So either every tile fades them, even by 1, or, if AHEAD, a turn ends by weighing the next
// tile. That needs a first tile.
void walk(uvec2 tiles)
{
    stage = 0u;
    put_tile(stage);
#if AHEAD
    start_tile(tiles.x, tiles.y, true);
    [[dont_unroll]] for (uint number = tiles.x;; number++) {
#else
    [[dont_unroll]] for (uint number = tiles.x; number < tiles.y; number++) {
        start_tile(number, tiles.y, number == tiles.x);
#endif
        if (has_rows) {
#if !AHEAD
            EACH_ROW_BLOCK fade_sums(r);
#endif
            multiply_values();
            if (PAST_KEYS != 0u && number + 1u == min(new_tiles, tiles.y))
                add_value_bias();
        }
        if (number + 1u == tiles.y)
            break;
        if (STAGES == 1u)
            barrier();
        stage = (stage + 1u) % STAGES;
        put_tile(stage);
#if AHEAD
        start_tile(number + 1u, tiles.y, false);
#endif
    }
    if (PAST_KEYS == 0u && has_rows)
        add_value_bias();
}

void main()
{
    if (!find_rows(group_number()))
        return;
    thread = gl_LocalInvocationIndex;
    uvec2 tiles = start_walk();
    fetch_tile(tiles.x, tiles.y);
    unpadded = unpadded_part(batch);
    stage_queries();
    prepare_blocks();
    find_pairs();

    // Waves with no rows load the first wave's queries, and never use them.
    has_rows = WAVES * WAVE_ROWS == TILE_ROWS || gl_SubgroupID * WAVE_ROWS < TILE_ROWS;
    wave_line = has_rows ? gl_SubgroupID * WAVE_ROWS : 0u;
    wave_row = first_row + wave_line;
    barrier();
    load_queries();
    EACH_ROW_BLOCK {
        peaks[r] = Block(MINUS_INFINITY);
        totals[r] = Block(0.0);
        EACH_COLUMN_BLOCK sums[r][c] = Block(0.0);
    }
    barrier();
    walk(tiles);
#if BY_VECTORS
    barrier();
#endif
    if (has_rows && is_row(wave_row))
        store_sums();
}
