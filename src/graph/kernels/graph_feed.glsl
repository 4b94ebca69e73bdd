// Copies entry records, whatever their stride, into the slots that the planner has set aside.

void main()
{
    uint threads = gl_NumWorkGroups.x * THREADS;
    for (uint j = 0; j < MEMORY(feed + DRX_FEED_JOBS); j++) {
        uint job = feed + DRX_FEED_HEADER_WORDS + j * DRX_JOB_WORDS;
        uvec2 source = uvec2(MEMORY(job + DRX_JOB_SOURCE), MEMORY(job + DRX_JOB_SOURCE + 1));
        uvec2 stride = uvec2(MEMORY(job + DRX_JOB_STRIDE), MEMORY(job + DRX_JOB_STRIDE + 1));
        uint target = MEMORY(job + DRX_JOB_TARGET), count = MEMORY(job + DRX_JOB_WORD_COUNT);
        uint record_words = MEMORY(job + DRX_JOB_RECORD_WORDS);
        // Four loads are in flight for each thread.
        for (uint first = gl_GlobalInvocationID.x; first < count; first += 4 * threads) {
            uint values[4];
            for (uint k = 0; k < 4; k++) {
                uint word = first + k * threads;
                values[k] = 0;
                if (word < count && source != uvec2(0))
                    values[k] = Words(add64(source, multiply64(stride, word / record_words)))
                                    .at[word % record_words];
            }
            for (uint k = 0; k < 4; k++)
                if (first + k * threads < count)
                    MEMORY(target + first + k * threads) = values[k];
        }
    }
}
