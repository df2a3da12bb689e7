#include "sim/policy/shortcuts/test_cache.h"

static bool only_their_number_counts(const SlotSearch *search, const Needs *needs)
{
    return !needs->required && !reservations_exist(search->ctld);
}

/* Goes from one release to the next, where the number of open nodes alone does not settle it. */
static bool ever_has_enough_open(SlotSearch *search, const QueueEntry *entry, int wanted)
{
    slot_search_begin(search, entry, true);
    for (Time time = controller_now(search->ctld); time != TIME_NEVER;) {
        if (wanted > 0) {
            time = node_space_first_gap(&search->space, search->room, (TimeSpan){time, TIME_NEVER},
                                        entry->planned_s + search->rules.margin_s, wanted);
            if (time == TIME_NEVER || only_their_number_counts(search, entry->shape->needs))
                return time != TIME_NEVER;
        }
        if (slot_search_open(search, time, &time))
            return true;
    }
    return false;
}

static inline CachedTest *find_place(TestCache *cache, const SlotSearch *search, const Needs *needs)
{
    int nodes = needs->requested.nodes;
    CachedTest *cached = &cache->table[((uintptr_t)needs->usable / sizeof(void *) + nodes) %
                                       G_N_ELEMENTS(cache->table)];
    if (cached->clearings == search->space.clearings && cached->usable == needs->usable &&
        cached->considered == needs->considered && cached->nodes == nodes)
        return cached;
    *cached =
        (CachedTest){needs->usable, needs->considered,           nodes, search->space.clearings,
                     nodes,         .untested_from_s = UNLIMITED};
    const NodeSet *up = controller_nodes_up(search->ctld);
    for (int word = 0; word < up->word_count; word++)
        cached->wanted -= __builtin_popcountll(needs->considered->words[word] &
                                               ~needs->usable->words[word] & up->words[word]);
    return cached;
}

bool test_cache_is_always_tested(TestCache *cache, const SlotSearch *search, const Needs *needs)
{
    return only_their_number_counts(search, needs) && find_place(cache, search, needs)->wanted <= 0;
}

bool test_cache_is_ever_tested(TestCache *cache, SlotSearch *search, const QueueEntry *entry)
{
    CachedTest *cached = find_place(cache, search, entry->shape->needs);
    if (!only_their_number_counts(search, entry->shape->needs))
        return ever_has_enough_open(search, entry, cached->wanted);
    if (cached->reservations != search->space.count)
        cached->tested_up_to_s = 0;
    cached->reservations = search->space.count;
    int planned_s = entry->planned_s;
    if (cached->wanted > 0 && planned_s > cached->tested_up_to_s &&
        planned_s < cached->untested_from_s) {
        if (ever_has_enough_open(search, entry, cached->wanted))
            cached->tested_up_to_s = planned_s;
        else
            cached->untested_from_s = planned_s;
    }
    return planned_s < cached->untested_from_s;
}
