/* The steps that trees and blocks share: within one part of the network, lighter nodes first. */
#include "model/alloc/choose/choose.h"

bool next_tier(Search *search)
{
    uint64_t lightest = UINT64_MAX;
    nodeset_clear(search->tier);
    NODESET_EACH (node, search->unranked) {
        if (search->weights[node] < lightest && lightest != UINT64_MAX)
            nodeset_clear(search->tier);
        lightest = MIN(lightest, search->weights[node]);
        if (search->weights[node] == lightest)
            nodeset_add(search->tier, node);
    }
    nodeset_subtract(search->unranked, search->tier);
    return lightest != UINT64_MAX;
}

void branch_measure(Search *search, int index, const NodeSet *nodes)
{
    const NodeSet *group = search->cluster->topology.switches[index].nodes;
    Branch branch = {.weight = UINT64_MAX};
    for (int at = search->extents[index].first; at < search->extents[index].end; at++)
        for (uint64_t word = group->words[at] & nodes->words[at]; word; word &= word - 1) {
            int node = at * WORD_BITS + __builtin_ctzll(word);
            branch.nodes++;
            branch.cpus += search_offer(search, node)->cpus;
            branch.weight = MIN(branch.weight, search->weights[node]);
        }
    search->branches[index] = branch;
}

int branch_count(const Search *search, int index, const NodeSet *nodes)
{
    const NodeSet *group = search->cluster->topology.switches[index].nodes;
    int count = 0;
    for (int at = search->extents[index].first; at < search->extents[index].end; at++)
        count += __builtin_popcountll(group->words[at] & nodes->words[at]);
    return count;
}

bool gather_by_weight(Search *search, const NodeSet *nodes, bool settle)
{
    Supply supply = {0};
    nodeset_clear(search->viable);
    nodeset_copy(search->unranked, nodes);
    while (next_tier(search)) {
        nodeset_copy(search->lighter, search->viable);
        nodeset_and(search->tier, search->within);
        nodeset_subtract(search->tier, search->chosen);
        NODESET_EACH (node, search->tier)
            if ((search->fitted_cpus[node] = offers_fit(search, node))) {
                nodeset_add(search->viable, node);
                supply_add(&supply, search, node, search->fitted_cpus[node]);
            }
        if (supply_suffices(&supply, search) && (settle || supply.nodes >= search->tally.nodes))
            return true;
    }
    return supply_suffices(&supply, search);
}

static Choice progress(const Search *search)
{
    if (tally_is_complete(search))
        return CHOICE_MADE;
    return search->tally.node_room > 0 ? CHOICE_OPEN : CHOICE_DROP_SMALLEST_CHOSEN;
}

/* Those beyond the job's most nodes are not counted, yet Slurm leaves them in its allocation. */
Choice take_lighter(Search *search)
{
    NODESET_EACH (node, search->lighter)
        if (search->tally.node_room > 0)
            tally_take(search, node, search->fitted_cpus[node]);
        else
            nodeset_add(search->chosen, node);
    return nodeset_is_empty(search->lighter) ? CHOICE_OPEN : progress(search);
}

Choice take_from(Search *search, const NodeSet *group, int limit)
{
    nodeset_copy(search->part, group);
    nodeset_and(search->part, search->viable);
    nodeset_subtract(search->part, search->chosen);
    NODESET_EACH (node, search->part) {
        if (!tally_take(search, node, search->fitted_cpus[node]))
            nodeset_remove(search->viable, node);
        else if (progress(search) != CHOICE_OPEN || !--limit)
            return progress(search);
    }
    return CHOICE_OPEN;
}
