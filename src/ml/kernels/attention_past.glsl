// How many of a batch's keys come from the past; its NEW_KEYS follow them.
uint past_length(uint batch)
{
#if lengths_PRESENT
    lengths_t given = lengths_load(lengths_offset(batch));
#if lengths_IS_FLOAT
    if (PAST_KEYS > 0xffffff00u && given > float(0xffffff00u))
        return PAST_KEYS;
    given = min(given, float(0xffffff00u)); // the greatest float that a uint holds
#endif
    return given > lengths_t(0) ? min(uint(given), PAST_KEYS) : 0u;
#else
    return PAST_KEYS;
#endif
}
