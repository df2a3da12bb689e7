/* A job held to one node takes the first that serves, by weight and then by table order, whatever
 * the topology or LLN say. */
#include "model/alloc/choose/choose.h"

/* Quirk: the GPUs of a node that a one-node job tries and rejects still count towards --gpus. */
static void keep_gres_of_rejected_node(Remaining *before, const Remaining *after)
{
    memcpy(before->gres_found, after->gres_found, sizeof before->gres_found);
}

static bool take_if_it_suffices(NodeSearch *search, int node)
{
    if (!offers_make(search, node))
        return false;
    Remaining before = search->remaining;
    if (take_node(search, node, offers_fit(search, node)) && choice_is_complete(search)) {
        offers_keep_to_limits(search, node);
        return true;
    }
    keep_gres_of_rejected_node(&before, &search->remaining);
    search->remaining = before;
    nodeset_remove(search->chosen, node);
    return false;
}

static inline bool serves_alone(NodeSearch *search, int node)
{
    if (is_short_of(search->question->occupancy[node], question_floor(search->question)))
        return false;
    CachedFit *entry = cache_find_node(search->cache, search->question, node, search->pass);
    bool known_to_fit = search->question->nodes_only && cache_says(entry, FIT_YES);
    if (cache_says(entry, FIT_NO) || !(known_to_fit || take_if_it_suffices(search, node))) {
        cache_keep(entry, FIT_NO);
        return false;
    }
    g_assert(!entry || entry->fit != FIT_NO);
    nodeset_add(search->chosen, node);
    search->entry_of_chosen = entry;
    return true;
}

static bool find_alone(NodeSearch *search, const NodeSet *nodes)
{
    for (const WeightWord *alike = search->question->facts->by_weight; alike->word; alike++)
        for (uint64_t word = alike->word & nodes->words[alike->at]; word; word &= word - 1) {
            int node = alike->at * WORD_BITS + __builtin_ctzll(word);
            if (serves_alone(search, node))
                return true;
        }
    return false;
}

static bool find_alone_with_penalties(NodeSearch *search, const NodeSet *nodes)
{
    nodeset_copy(search->unranked, nodes);
    NODESET_EACH (node, nodes)
        search->weights[node] = (uint64_t)search->cluster->nodes[node].weight +
                                nodeset_has(search->question->penalised, node);
    while (next_weight(search))
        NODESET_EACH (node, search->lightest)
            if (serves_alone(search, node))
                return true;
    return false;
}

bool choose_one(NodeSearch *search, const NodeSet *nodes)
{
    if (search->question->required) {
        nodeset_copy(search->candidates, nodes);
        nodeset_and(search->candidates, search->question->required);
        nodes = search->candidates;
    }
    search->goal = (NodeCounts){1, 1, 1};
    int passes = search->shape->gres_count ? 2 : 1;
    for (search->pass = 1; search->pass <= passes; search->pass++) {
        offers_clear(&search->offers);
        choice_begin(search);
        bool has_penalties = search->question->query->counted;
        if (has_penalties ? find_alone_with_penalties(search, nodes) : find_alone(search, nodes))
            return true;
    }
    return false;
}
