// A walk over the keys in which a tile is all new keys or all past ones, so that no load has to
// choose between two tensors. The new come first.

struct Tile {
    bool is_new;
    uint first; // among the new keys or the past ones
    uint count; // of keys from there on, which may pass TILE_KEYS
};

uint new_tiles;

// Gives this group's tiles, from x up to y.
uvec2 start_walk()
{
    new_tiles = tiles_for(new_keys_seen(first_row + TILE_ROWS - 1u));
    return share_of(new_tiles + tiles_for(before));
}

Tile tile_at(uint number)
{
    bool is_new = PAST_KEYS == 0u || (NEW_KEYS != 0u && number < new_tiles);
    uint first = (is_new ? number : number - new_tiles) * TILE_KEYS;
    return Tile(is_new, first, (is_new ? NEW_KEYS : before) - first);
}

// Its first key's number, as masks count.
uint first_key_of(Tile tile)
{
    return tile.first + (tile.is_new ? before : 0u);
}

// How many of the new keys, or of the past ones, a row sees.
uint seen_of(Tile tile, uint row)
{
    return tile.is_new ? new_keys_seen(row) : before;
}
