#include "sim/policy/shortcuts/test_cache.h"

/* Goes from one release to the next, where the count of open nodes alone does not settle it. */
static bool ever_has_enough_open(OpenNodes *self, const QueueEntry *entry, int wanted, bool plain)
{
    const Needs *needs = entry->shape->needs;
    node_space_keep_up(self->space, self->ctld->now);
    WillRunQuery query = {entry, .room = room_cache_when(self->rooms, needs->usable, &(NodeRoom){0},
                                                         self->space->base)};
    for (Time time = self->ctld->now; time != TIME_NEVER;) {
        if (wanted > 0 && self->ctld->shortcuts) {
            int span_s = (int)(open_nodes_claim(self, entry, 0).end + 1);
            time = node_space_first_gap(self->space, query.room, (TimeSpan){time, TIME_NEVER},
                                        span_s, wanted);
            if (time == TIME_NEVER || plain)
                return time != TIME_NEVER;
        }
        time = open_nodes_find(self, &query, time);
        if (open_nodes_suffice(self, needs))
            return true;
    }
    return false;
}

static inline CachedTest *memo_of(TestCache *test_cache, const Needs *needs)
{
    const NodeSpace *space = test_cache->open_nodes->space;
    int nodes = needs->requested.nodes;
    CachedTest *memo =
        &test_cache->memos[((uintptr_t)needs->usable / sizeof(void *) + nodes) % CACHED_TESTS];
    if (memo->era != space->era || memo->usable != needs->usable ||
        memo->considered != needs->considered || memo->nodes != nodes)
        *memo = (CachedTest){needs->usable,
                             needs->considered,
                             nodes,
                             space->era,
                             nodes - open_nodes_count_without_gres(test_cache->open_nodes, needs),
                             .untried_from_s = UNLIMITED};
    if (memo->space != space->count)
        memo->tried_up_to_s = 0;
    memo->space = space->count;
    return memo;
}

/* Does only the number of open nodes count? */
static bool is_plain(const Controller *ctld, const Needs *needs)
{
    return ctld->shortcuts && !needs->required && !ctld->reservations->len;
}

bool test_cache_is_always_tried(TestCache *test_cache, const QueueEntry *entry)
{
    const Needs *needs = entry->shape->needs;
    return is_plain(test_cache->open_nodes->ctld, needs) && memo_of(test_cache, needs)->wanted <= 0;
}

bool test_cache_is_ever_tried(TestCache *test_cache, const QueueEntry *entry)
{
    OpenNodes *open_nodes = test_cache->open_nodes;
    CachedTest *memo = memo_of(test_cache, entry->shape->needs);
    if (!is_plain(open_nodes->ctld, entry->shape->needs))
        return ever_has_enough_open(open_nodes, entry, memo->wanted, false);
    int span_s = entry->span_s;
    if (memo->wanted > 0 && span_s > memo->tried_up_to_s && span_s < memo->untried_from_s) {
        if (ever_has_enough_open(open_nodes, entry, memo->wanted, true))
            memo->tried_up_to_s = span_s;
        else
            memo->untried_from_s = span_s;
    }
    return span_s < memo->untried_from_s;
}
