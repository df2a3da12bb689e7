#include "model/alloc/cache/cache.h"

/* Do the nodes' fingerprints cover all that matters of them? They leave out rows and users. */
static bool is_cacheable(const Question *question)
{
    return question_allows_shortcuts(question) && !question->closed &&
           !question->shape->owner_only &&
           !shape_shares_cores(question->shape, question->facts->site);
}

static uint64_t node_key(const Demand *demand, const NodeUse *use, int pass, bool partition_has_run)
{
    uint64_t state = scramble(use->fingerprint, (uint64_t)pass * 2 + partition_has_run);
    return scramble(state, (uintptr_t)demand) >> 2;
}

CachedFit *cache_find_node(FitCache *cache, const Question *question, int node, int pass)
{
    const NodeUse *use = question->occupancy[node];
    if (!is_cacheable(question) || question->shape->has_gres_per_job || use->owners_only)
        return NULL;
    uint64_t key = node_key(question->demand, use, pass, question->partition_has_run);
    CachedFit *entry = &cache->of_node[key % FIT_CACHE_SIZE];
    if (entry->key != key)
        *entry = (CachedFit){key, FIT_UNKNOWN};
    return entry;
}

bool cache_knows_fit(const FitCache *cache, const Demand *demand, const NodeUse *use)
{
    uint64_t key = node_key(demand, use, 1, false);
    const CachedFit *entry = &cache->of_node[key % FIT_CACHE_SIZE];
    return entry->key == key && cache_says(entry, FIT_YES);
}

CachedChoice *cache_find_choice(FitCache *cache, const Question *question, const NodeSet *nodes)
{
    if (!question->nodes_only || question->counts.max == 1 || !is_cacheable(question))
        return NULL;
    const NodeSet *busy = question->query->busy;
    uint64_t flags =
        !!busy << 2 | question->query->switch_wait_over << 1 | question->partition_has_run;
    uint64_t key = scramble((uintptr_t)question->demand, flags << 60);
    key = scramble(key, (uint64_t)question->counts.min << 32 | question->counts.max);
    key = scramble(key, question->counts.wanted);
    NODESET_EACH (node, nodes) {
        const NodeUse *use = question->occupancy[node];
        if (use->owners_only)
            return NULL;
        key += scramble(use->fingerprint, node * 2 + (busy && nodeset_has(busy, node)));
    }
    CachedChoice *choice = &cache->choices[key % FIT_CACHE_SIZE];
    if (choice->entry.key != key >> 2)
        choice->entry = (CachedFit){key >> 2, FIT_UNKNOWN};
    return choice;
}
