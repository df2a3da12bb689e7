/* The steps that trees and blocks share: within one part of the network, lighter nodes first. */
#include "model/alloc/choose/choose.h"

bool next_weight(NodeSearch *search)
{
    uint64_t lightest = UINT64_MAX;
    nodeset_clear(search->lightest);
    NODESET_EACH (node, search->unranked) {
        if (search->weights[node] < lightest && lightest != UINT64_MAX)
            nodeset_clear(search->lightest);
        lightest = MIN(lightest, search->weights[node]);
        if (search->weights[node] == lightest)
            nodeset_add(search->lightest, node);
    }
    nodeset_subtract(search->unranked, search->lightest);
    return lightest != UINT64_MAX;
}

void switch_measure(NodeSearch *search, int index, const NodeSet *nodes)
{
    const NodeSet *below = search->cluster->topology.switches[index].nodes;
    WordRange words = search->question->facts->switch_words[index];
    SwitchSupply supply = {.weight = UINT64_MAX};
    for (int at = words.first; at < words.end; at++)
        for (uint64_t word = below->words[at] & nodes->words[at]; word; word &= word - 1) {
            int node = at * WORD_BITS + __builtin_ctzll(word);
            supply.nodes++;
            supply.cpus += search_offer(search, node)->cpus;
            supply.weight = MIN(supply.weight, search->weights[node]);
        }
    search->supplies[index] = supply;
}

int switch_count_nodes(const NodeSearch *search, int index, const NodeSet *nodes)
{
    const NodeSet *below = search->cluster->topology.switches[index].nodes;
    WordRange words = search->question->facts->switch_words[index];
    int count = 0;
    for (int at = words.first; at < words.end; at++)
        count += __builtin_popcountll(below->words[at] & nodes->words[at]);
    return count;
}

bool gather_by_weight(NodeSearch *search, const NodeSet *nodes, bool settle)
{
    NodeSupply supply = {0};
    nodeset_clear(search->viable);
    nodeset_copy(search->unranked, nodes);
    while (next_weight(search)) {
        nodeset_copy(search->lighter, search->viable);
        nodeset_and(search->lightest, search->within);
        nodeset_subtract(search->lightest, search->chosen);
        NODESET_EACH (node, search->lightest)
            if ((search->fitted_cpus[node] = offers_fit(search, node))) {
                nodeset_add(search->viable, node);
                supply_add(&supply, search, node, search->fitted_cpus[node]);
            }
        if (supply_suffices(&supply, search) && (settle || supply.nodes >= search->remaining.nodes))
            return true;
    }
    return supply_suffices(&supply, search);
}

static ChoiceStatus progress(const NodeSearch *search)
{
    if (choice_is_complete(search))
        return CHOICE_MADE;
    return search->remaining.node_room > 0 ? CHOICE_OPEN : CHOICE_DROP_SMALLEST_CHOSEN;
}

/* Those beyond the most nodes that the job may have are marked as chosen, but give it nothing. */
ChoiceStatus take_lighter(NodeSearch *search)
{
    NODESET_EACH (node, search->lighter)
        if (search->remaining.node_room > 0)
            take_node(search, node, search->fitted_cpus[node]);
        else
            nodeset_add(search->chosen, node);
    return nodeset_is_empty(search->lighter) ? CHOICE_OPEN : progress(search);
}

ChoiceStatus take_from(NodeSearch *search, const NodeSet *group, int limit)
{
    nodeset_copy(search->part, group);
    nodeset_and(search->part, search->viable);
    nodeset_subtract(search->part, search->chosen);
    NODESET_EACH (node, search->part) {
        if (!take_node(search, node, search->fitted_cpus[node]))
            nodeset_remove(search->viable, node);
        else if (progress(search) != CHOICE_OPEN || !--limit)
            return progress(search);
    }
    return CHOICE_OPEN;
}
