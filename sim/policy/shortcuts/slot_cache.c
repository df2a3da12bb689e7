#include "sim/policy/shortcuts/slot_cache.h"

struct CachedSlot {
    uint64_t question;
    uint64_t version; /* of the ledger, up to which it is known to stand */
    Time expires;     /* the passing of time alone changes nothing before then */
    Time first, start;
    NodeSet *nodes;
    EndsRead ends_read;
};

enum {
    CACHED_SLOTS = 1 << 13,
    MOST_CHANGES = 64, /* checking more takes as long as searching */
};

struct SlotCache {
    const Controller *ctld;
    const NodeSpace *space;
    int resolution_s;
    /* A job keeps its place in the table, and so in the processor's cache. The tasks of an array
     * take the places after it. */
    const QueueEntry *last;
    int repeats;
    CachedSlot table[CACHED_SLOTS];
};

SlotCache *slot_cache_new(const Controller *ctld, const NodeSpace *space, int resolution_s)
{
    SlotCache *cache = g_new0(SlotCache, 1);
    cache->ctld = ctld;
    cache->space = space;
    cache->resolution_s = resolution_s;
    return cache;
}

void slot_cache_free(SlotCache *cache)
{
    for (int i = 0; i < CACHED_SLOTS; i++)
        g_free(cache->table[i].nodes);
    g_free(cache);
}

CachedSlot *slot_cache_place(SlotCache *cache, const WillRunQuery *query)
{
    const Controller *ctld = cache->ctld;
    const QueueEntry *entry = query->entry;
    if (query->preempts || reservations_exist(ctld) || controller_site(ctld)->backfill.busy_nodes ||
        entry->shape->request->switches ||
        !alloc_is_local(controller_allocator(ctld), entry->shape->demand))
        return NULL;
    uint64_t job = (uint64_t)entry->shape->id << 32 | entry->assoc->id,
             terms = (uint64_t)controller_status(ctld)->site_version << 32 | entry->span_s;
    uint64_t question =
        scramble(scramble(node_space_fingerprint(cache->space, query->room), job), terms);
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

/* A job that came or went changes its node only until its expected end. Before `first`, that node
 * matters only if it now has room. */
static bool concerns(const SlotCache *cache, const CachedSlot *cached, const WillRunQuery *query,
                     const LedgerChange *change)
{
    if (ends_read_has(&cached->ends_read, change->end))
        return true;
    if (!nodeset_has(query->room->nodes, change->node))
        return false;
    const NodeSpace *space = cache->space;
    int span_s = query->entry->span_s, node = change->node;
    Time until = MIN(end_key_time(change->end), cached->start), now = controller_now(cache->ctld);
    Time room = tick_time(query->room->blocks[node / WORD_BITS].of[node % WORD_BITS], space->base);
    return node_space_gap_on(space, node, MAX(now, MIN(room, cached->first)), span_s) <= until;
}

bool slot_cache_get(SlotCache *cache, CachedSlot *cached, const WillRunQuery *query, Slot *slot)
{
    const Ledger *ledger = controller_ledger(cache->ctld);
    if (controller_now(cache->ctld) >= cached->expires ||
        ledger->version - cached->version > MOST_CHANGES)
        return false;
    for (; cached->version < ledger->version; cached->version++)
        if (concerns(cache, cached, query, &ledger->journal[cached->version % JOURNAL_SIZE]))
            return false;
    nodeset_copy(slot->nodes, cached->nodes);
    slot->start = cached->start;
    return true;
}

/* Reservations begin and end only at multiples of the resolution. */
static Time next_edge(const SlotCache *cache, Time time)
{
    return time - time % cache->resolution_s + cache->resolution_s;
}

/* A search that began with the present finds other nodes open once either end of the job's span
 * passes the edge of a reservation, and other batches once the first has begun. */
static Time expiry(const SlotCache *cache, const WillRunQuery *query, Time first)
{
    Time now = controller_now(cache->ctld);
    int span_s = query->entry->span_s;
    if (first > now)
        return first;
    Time edge = MIN(next_edge(cache, now), next_edge(cache, now + span_s - 1) - span_s);
    return MIN(edge, ends_read_first_end(query->ends_read));
}

void slot_cache_put(SlotCache *cache, CachedSlot *cached, const WillRunQuery *query, Time first,
                    const Slot *slot)
{
    const Controller *ctld = cache->ctld;
    if (slot->start == controller_now(ctld) || slot->start == TIME_NEVER)
        return;
    if (!cached->nodes)
        cached->nodes = nodeset_dup(slot->nodes);
    nodeset_copy(cached->nodes, slot->nodes);
    cached->version = controller_ledger(ctld)->version;
    cached->expires = expiry(cache, query, first);
    cached->first = first;
    cached->start = slot->start;
    cached->ends_read = *query->ends_read;
}
