// Joins the SPLITS shares of each row's keys. TEAM threads have four elements of the output.

layout(local_size_x = THREADS) in;

const uint QUADS = (y_size(3) - 1u) / 4u + 1u, TEAMS = THREADS / TEAM;
const uint COUNT = y_size(0) * y_size(1) * y_size(2) * QUADS;

shared vec4 team_sums[THREADS];
shared vec2 team_tallies[THREADS];

vec4 sums = vec4(0.0);
vec2 tally = vec2(MINUS_INFINITY, 0.0); // the peak and the total

void join(vec4 more, vec2 its)
{
    float peak = max(tally.x, its.x);
    vec2 fades = exp(vec2(tally.x, its.x) - origin_of(peak));
    sums = sums * fades.x + more * fades.y;
    tally = vec2(peak, tally.y * fades.x + its.y * fades.y);
}

void main()
{
    if (group_number() > (COUNT - 1u) / TEAMS)
        return;
    uint thread = gl_LocalInvocationIndex, member = thread / TEAMS;
    uint number = group_number() * TEAMS + thread % TEAMS, row = min(number, COUNT - 1u) / QUADS;
    uint first = number % QUADS * 4u, query = row % y_size(2), head = row / y_size(2) % y_size(1);
    uint batch = row / (y_size(2) * y_size(1));

    // No branch surrounds the loads, so they are all in flight at once.
    HOT for (uint turn = 0u; turn <= (SPLITS - 1u) / TEAM; turn++) {
        uint share = min(turn * TEAM + member, SPLITS - 1u), at = 2u * (row * SPLITS + share);
        vec4 more = shares_quad(batch * SPLITS + share, head, query, first);
        vec2 its = vec2(tallies_load(at), tallies_load(at + 1u));
        bool again = turn * TEAM + member >= SPLITS;
        join(again ? vec4(0.0) : more, again ? vec2(its.x, 0.0) : its);
    }
    team_sums[thread] = sums;
    team_tallies[thread] = tally;
    barrier();
    if (member != 0u || number >= COUNT)
        return;
    HOT for (uint other = 1u; other < TEAM; other++)
        join(team_sums[other * TEAMS + thread], team_tallies[other * TEAMS + thread]);
    y_store_quad(y_at(batch, head, query, first), first, sums / tally.y);
}
