#include "sim/policy/shortcuts/test_cache.h"

/* Goes from one release to the next, where the count of open nodes alone does not settle it. */
static bool ever_has_enough_open(OpenNodes *self, const QueueEntry *entry, int wanted,
                                 bool only_number_counts)
{
    const Needs *needs = entry->shape->needs;
    node_space_keep_up(self->space, controller_now(self->ctld));
    WillRunQuery query = {entry, .room = room_cache_when(self->rooms, needs->usable, &(NodeRoom){0},
                                                         self->space->base)};
    for (Time time = controller_now(self->ctld); time != TIME_NEVER;) {
        if (wanted > 0) {
            int span_s = entry->span_s + self->margin_s;
            time = node_space_first_gap(self->space, query.room, (TimeSpan){time, TIME_NEVER},
                                        span_s, wanted);
            if (time == TIME_NEVER || only_number_counts)
                return time != TIME_NEVER;
        }
        time = open_nodes_find(self, &query, time);
        if (open_nodes_suffice(self, needs))
            return true;
    }
    return false;
}

static inline CachedTest *cached_for(TestCache *test_cache, const Needs *needs)
{
    const NodeSpace *space = test_cache->open_nodes->space;
    int nodes = needs->requested.nodes;
    CachedTest *cached =
        &test_cache->table[((uintptr_t)needs->usable / sizeof(void *) + nodes) % CACHED_TESTS];
    if (cached->clearings != space->clearings || cached->usable != needs->usable ||
        cached->considered != needs->considered || cached->nodes != nodes)
        *cached = (CachedTest){needs->usable,
                               needs->considered,
                               nodes,
                               space->clearings,
                               nodes - open_nodes_count_without_gres(test_cache->open_nodes, needs),
                               .untested_from_s = UNLIMITED};
    if (cached->reservations != space->count)
        cached->tested_up_to_s = 0;
    cached->reservations = space->count;
    return cached;
}

/* Does only the number of open nodes count? */
static bool only_number_of_nodes_counts(const Controller *ctld, const Needs *needs)
{
    return !needs->required && !reservations_exist(ctld);
}

bool test_cache_is_always_tested(TestCache *test_cache, const QueueEntry *entry)
{
    const Needs *needs = entry->shape->needs;
    return only_number_of_nodes_counts(test_cache->open_nodes->ctld, needs) &&
           cached_for(test_cache, needs)->wanted <= 0;
}

bool test_cache_is_ever_tested(TestCache *test_cache, const QueueEntry *entry)
{
    OpenNodes *open_nodes = test_cache->open_nodes;
    CachedTest *cached = cached_for(test_cache, entry->shape->needs);
    if (!only_number_of_nodes_counts(open_nodes->ctld, entry->shape->needs))
        return ever_has_enough_open(open_nodes, entry, cached->wanted, false);
    int span_s = entry->span_s;
    if (cached->wanted > 0 && span_s > cached->tested_up_to_s && span_s < cached->untested_from_s) {
        if (ever_has_enough_open(open_nodes, entry, cached->wanted, true))
            cached->tested_up_to_s = span_s;
        else
            cached->untested_from_s = span_s;
    }
    return span_s < cached->untested_from_s;
}
