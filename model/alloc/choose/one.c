/* A job held to one node takes the first that serves, by weight and then by table order, whatever
 * the topology or LLN say. */
#include "model/alloc/choose/choose.h"
#include "model/alloc/choose/verdicts.h"

/* The GRES found on a node that then fails stays counted, as it does in Slurm. */
static bool try_alone(Search *search, int node)
{
    if (!offers_make(search, node))
        return false;
    Tally before = search->tally;
    if (tally_take(search, node, offers_fit(search, node)) && tally_is_complete(search)) {
        offers_keep_to_limits(search, node);
        return true;
    }
    memcpy(before.gres_found, search->tally.gres_found, sizeof before.gres_found);
    search->tally = before;
    nodeset_remove(search->chosen, node);
    return false;
}

static bool serves_alone(Search *search, int node)
{
    Verdict *verdict = verdict_on(search, node);
    if (verdict && verdict->finding == VERDICT_NO)
        return false;
    if (verdict_settles(search, verdict) || try_alone(search, node)) {
        nodeset_add(search->chosen, node);
        search->verdict = verdict;
        return true;
    }
    if (verdict)
        verdict->finding = VERDICT_NO;
    return false;
}

static bool find_alone(Search *search, const NodeSet *nodes)
{
    for (const Strip *strip = search->strips; strip->word; strip++)
        for (uint64_t word = strip->word & nodes->words[strip->at]; word; word &= word - 1) {
            int node = strip->at * WORD_BITS + __builtin_ctzll(word);
            if (!search_skips(search, node) && serves_alone(search, node))
                return true;
        }
    return false;
}

static bool find_alone_with_penalties(Search *search, const NodeSet *nodes)
{
    nodeset_copy(search->unranked, nodes);
    NODESET_EACH (node, nodes)
        search->weights[node] =
            (uint64_t)search->cluster->nodes[node].weight + nodeset_has(search->penalised, node);
    while (next_tier(search))
        NODESET_EACH (node, search->tier)
            if (!search_skips(search, node) && serves_alone(search, node))
                return true;
    return false;
}

bool choose_one(Search *search, const NodeSet *nodes)
{
    if (search->required) {
        nodeset_copy(search->candidates, nodes);
        nodeset_and(search->candidates, search->required);
        nodes = search->candidates;
    }
    search->goal = (NodeCounts){1, 1, 1};
    int passes = search->shape->gres_count ? 2 : 1;
    for (search->pass = 1; search->pass <= passes; search->pass++) {
        offers_clear(&search->offers);
        tally_begin(search);
        if ((search->query->counted ? find_alone_with_penalties : find_alone)(search, nodes))
            return true;
    }
    return false;
}
