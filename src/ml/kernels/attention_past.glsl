// How many of a batch's keys come from the past; its NEW_KEYS follow them.
uint past_length(uint batch)
{
#if lengths_PRESENT
    lengths_t given = lengths_load(lengths_offset(batch));
    return given > lengths_t(0) ? min(uint(min(given, lengths_t(0x7fffff80))), PAST_KEYS) : 0u;
#else
    return PAST_KEYS;
#endif
}
