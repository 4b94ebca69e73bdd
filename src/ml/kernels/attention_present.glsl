// Writes the present keys or values: the past ones, the fresh ones, then zeros. If IN_PLACE, the
// past ones are there already, and only the fresh ones are written. A thread has four elements.

layout(local_size_x = THREADS) in;

const uint QUADS = (present_size(3) - 1u) / 4u + 1u;
const uint TOKENS = IN_PLACE == 1 ? NEW_KEYS : present_size(2);
const uint COUNT = present_size(0) * present_size(1) * TOKENS * QUADS;

void main()
{
    uint number = group_number() * THREADS + gl_LocalInvocationIndex;
    if (group_number() > (COUNT - 1u) / THREADS || number >= COUNT)
        return;
    uint first = number % QUADS * 4u, line = number / (QUADS * TOKENS);
    uint batch = line / present_size(1), head = line % present_size(1);
    uint before = past_length(batch);
    uint token = number / QUADS % TOKENS + (IN_PLACE == 1 ? before : 0u);

    vec4 quad = vec4(0.0);
    if (token < before)
        quad = past_quad(batch, head, token, first);
    else if (token - before < NEW_KEYS)
        quad = fresh_quad(batch, head, token - before, first);
    present_store_quad(present_at(batch, head, token, first), first, quad);
}
