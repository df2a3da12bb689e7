#include "model/alloc/recall.h"

static uint64_t hash_terms(const Search *search)
{
    const AllocQuery *query = search->query;
    uint64_t manner =
        (query->busy != NULL) << 2 | query->switch_wait_over << 1 | search->partition_has_run;
    uint64_t hash = scramble((uintptr_t)search->demand, manner << 60);
    hash = scramble(hash, (uint64_t)search->counts.min << 32 | search->counts.max);
    return scramble(hash, search->counts.wanted);
}

Recollection *recollection_of(const Search *search, const NodeSet *nodes)
{
    if (!search->nodes_only || search->counts.max == 1 || !search_is_repeatable(search))
        return NULL;
    const NodeSet *busy = search->query->busy;
    uint64_t question = hash_terms(search);
    NODESET_EACH (node, nodes) {
        const NodeUse *use = search->occupancy[node];
        if (use->owners_only)
            return NULL;
        question += scramble(use->fingerprint, node * 2 + (busy && nodeset_has(busy, node)));
    }
    Recollection *recollection = &search->recollections[question % RECOLLECTIONS];
    if (recollection->question != question)
        *recollection = (Recollection){question, VERDICT_UNKNOWN, recollection->chosen};
    return recollection;
}

void recollection_keep(Recollection *recollection, const NodeSet *chosen)
{
    recollection->finding = chosen ? VERDICT_FITS : VERDICT_NO;
    if (chosen && recollection->chosen)
        nodeset_copy(recollection->chosen, chosen);
    else if (chosen)
        recollection->chosen = nodeset_dup(chosen);
}
