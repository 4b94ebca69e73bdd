// Moves units of UNIT_BYTES from x to y, between the places that the planner's locate() gives.
// What cannot be read is the constant FILL_LOW, FILL_HIGH.

#if UNIT_BYTES == 16
#define unit_t uvec4
#define FILL uvec4(FILL_LOW, FILL_HIGH, FILL_LOW, FILL_HIGH)
#define read_unit(at) x_read_vector(at)
#define write_unit(at, unit) y_write_vector(at, unit)
#elif UNIT_BYTES == 8
#define unit_t uvec2
#define FILL uvec2(FILL_LOW, FILL_HIGH)
#define read_unit(at) x_Pair(x_address(at)).bits
#define write_unit(at, unit) y_Pair(y_address(at)).bits = unit
#elif UNIT_BYTES == 4
#define unit_t uint
#define FILL FILL_LOW
#define read_unit(at) x_Word(x_address(at)).bits
#define write_unit(at, unit) y_Word(y_address(at)).bits = unit
#else
#define unit_t uint
#define FILL FILL_LOW
#define read_unit(at) x_read(at)
#define write_unit(at, unit) y_write(at, unit)
#endif

void main()
{
    if (group_number() >= GROUPS)
        return;
    // Every index is asked for before any unit, and every unit before any is written.
    uint from[TURNS], to[TURNS];
    bool readable[TURNS], writable[TURNS];
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
        readable[turn] = x_PRESENT == 1;
        writable[turn] = has_item(turn);
        locate(clamped_item(turn), from[turn], to[turn], readable[turn], writable[turn]);
    }
    unit_t units[TURNS];
#if x_PRESENT
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++)
        units[turn] = read_unit(from[turn]);
#endif
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
        unit_t unit = readable[turn] ? units[turn] : FILL;
        if (writable[turn])
            write_unit(to[turn], unit);
    }
}
