#include "sim/policy/shortcuts/slot_cache.h"

/* A question is known by its hash alone, so sanitizer builds search again and compare. */
#ifdef __SANITIZE_ADDRESS__
enum { VERIFY_HITS = true };
#else
enum { VERIFY_HITS = false };
#endif

enum {
    CACHED_SLOTS = 1 << 13,
    MOST_CHANGES = 64, /* checking more takes as long as searching */
};

typedef struct {
    uint64_t question;
    uint64_t version; /* of the ledger, up to which it is known to stand */
    Time expires;     /* the passing of time alone changes nothing before then */
    Time first_searched, start;
    NodeSet *nodes;
    EndsRead ends_read;
} CachedSlot;

struct SlotCache {
    /* A job keeps its place in the table, and so in the processor's cache. The tasks of an array
     * take the places after it. */
    const QueueEntry *last;
    int repeats;
    CachedSlot table[CACHED_SLOTS];
};

SlotCache *slot_cache_new(void)
{
    return g_new0(SlotCache, 1);
}

void slot_cache_free(SlotCache *cache)
{
    for (int i = 0; i < CACHED_SLOTS; i++)
        g_free(cache->table[i].nodes);
    g_free(cache);
}

/* NULL if the slot depends on more than can be checked. */
static CachedSlot *find_place(SlotCache *cache, const SlotSearch *search)
{
    const Controller *ctld = search->ctld;
    const QueueEntry *entry = search->entry;
    if (search->preempts || reservations_exist(ctld) ||
        controller_site(ctld)->backfill.busy_nodes || entry->shape->request->switches ||
        !alloc_is_local(controller_allocator(ctld), entry->shape->demand))
        return NULL;
    uint64_t job = (uint64_t)entry->shape->id << 32 | entry->assoc->id,
             terms = (uint64_t)controller_status(ctld)->site_version << 32 | entry->planned_s;
    uint64_t question =
        scramble(scramble(node_space_fingerprint(&search->space, search->room), job), terms);
    cache->repeats = entry == cache->last ? cache->repeats + 1 : 0;
    cache->last = entry;
    CachedSlot *cached =
        &cache->table[(scramble((uintptr_t)entry, 0) + cache->repeats) % CACHED_SLOTS];
    if (cached->question != question) {
        cached->question = question;
        cached->expires = INT64_MIN;
    }
    return cached;
}

/* A job that came or went changes its node only until its expected end. Before `first_searched`,
 * that node matters only if it now has room. */
static bool concerns(const CachedSlot *cached, const SlotSearch *search, const LedgerChange *change)
{
    int node = change->node;
    if (ends_read_has(&cached->ends_read, change->end))
        return true;
    if (!nodeset_has(search->room->nodes, node))
        return false;
    Time room =
        tick_time(search->room->blocks[node / WORD_BITS].of[node % WORD_BITS], search->space.base);
    Time from = MAX(controller_now(search->ctld), MIN(room, cached->first_searched));
    return node_space_gap_on(&search->space, node, from, search->entry->planned_s) <=
           MIN(end_key_time(change->end), cached->start);
}

static bool still_stands(CachedSlot *cached, const SlotSearch *search)
{
    const Ledger *ledger = search->ledger;
    if (controller_now(search->ctld) >= cached->expires ||
        ledger->version - cached->version > MOST_CHANGES)
        return false;
    for (; cached->version < ledger->version; cached->version++)
        if (concerns(cached, search, &ledger->journal[cached->version % JOURNAL_SIZE]))
            return false;
    return true;
}

/* A search that began with the present finds other nodes open once either end of the job's span
 * passes a multiple of the resolution, and other batches once the first has begun. */
static Time expiry(const SlotSearch *search)
{
    Time now = controller_now(search->ctld), last = now + search->entry->planned_s - 1;
    int step_s = MAX(1, search->rules.resolution_s);
    if (search->first_searched > now)
        return search->first_searched;
    return MIN(now + step_s - MAX(now % step_s, last % step_s + 1),
               ends_read_first_end(&search->ends_read));
}

Time slot_cache_earliest(SlotCache *cache, SlotSearch *search)
{
    Time now = controller_now(search->ctld);
    CachedSlot *cached = find_place(cache, search);
    if (cached && still_stands(cached, search)) {
        if (VERIFY_HITS)
            g_assert(slot_search_earliest(search, now) == cached->start &&
                     nodeset_equal(search->chosen, cached->nodes));
        nodeset_copy(search->chosen, cached->nodes);
        return cached->start;
    }
    Time start = slot_search_earliest(search, now);
    if (cached && start != now && start != TIME_NEVER) {
        *cached = (CachedSlot){cached->question,
                               search->ledger->version,
                               expiry(search),
                               search->first_searched,
                               start,
                               cached->nodes ? cached->nodes : nodeset_dup(search->chosen),
                               search->ends_read};
        nodeset_copy(cached->nodes, search->chosen);
    }
    return start;
}
