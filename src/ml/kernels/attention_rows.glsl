// What a group works on: TILE_ROWS rows, and one of SPLITS shares of their keys. A row is a query
// in one of the heads that share a key head, so those share their loads too.
//
// With one share, y is the output. With more, y takes each share's sums as a batch of its own, and
// `tallies` what attention_merge.glsl needs to weigh them.

const uint SHARING = HEADS / KEY_HEADS, ROWS = QUERIES * SHARING;
const uint ROW_TILES = (ROWS - 1u) / TILE_ROWS + 1u;

uint batch, key_head, first_row, share, before;

// False for a group past the end. The last rows see the most keys under a causal mask, so in each
// BAND of key heads they start first.
bool find_rows(uint group)
{
    uint line = group / (SPLITS * BAND * ROW_TILES) * BAND + group / SPLITS % BAND;
    if (line >= BATCHES * KEY_HEADS)
        return false;
    batch = line / KEY_HEADS;
    key_head = line % KEY_HEADS;
    first_row = (ROW_TILES - 1u - group / (SPLITS * BAND) % ROW_TILES) * TILE_ROWS;
    share = group % SPLITS;
    before = past_length(batch);
    return true;
}

bool is_row(uint row)
{
    return ROWS % TILE_ROWS == 0u || row < ROWS;
}

// Rows past the end repeat the last one, and are never stored.
uint query_of(uint row)
{
    return (is_row(row) ? row : ROWS - 1u) / SHARING;
}

uint head_of(uint row)
{
    return key_head * SHARING + (is_row(row) ? row : ROWS - 1u) % SHARING;
}

uint new_keys_seen(uint row)
{
    return CAUSAL == 1 ? query_of(row) + 1u : NEW_KEYS;
}

uint tiles_for(uint keys)
{
    return keys / TILE_KEYS + uint(keys % TILE_KEYS != 0u);
}

// This group's tiles, from x up to y. There may be none.
uvec2 share_of(uint tiles)
{
    uvec2 ends = uvec2(share, share + 1u);
    return ends * (tiles / SPLITS) + min(ends, tiles % SPLITS);
}

uint result_at(uint row, uint column)
{
    return y_at(batch * SPLITS + share, head_of(row), query_of(row), column);
}

// A tally is the peak, then the sum of the weights.
uint tally_at(uint row)
{
    return 2u * (((batch * HEADS + head_of(row)) * QUERIES + query_of(row)) * SPLITS + share);
}

void store_quad(uint row, uint first, vec4 sums, float peak, float total)
{
    if (!is_row(row) || first >= y_size(3))
        return;
    y_store_quad(result_at(row, first), first, SPLITS == 1u ? sums / total : sums);
#if tallies_PRESENT
    if (first == 0u) {
        tallies_store(tally_at(row), peak);
        tallies_store(tally_at(row) + 1u, total);
    }
#endif
}
