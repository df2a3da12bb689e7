/* select/linear: jobs get whole nodes, so only CPU counts and the node table matter. */
#include "model/alloc/choose/choose.h"

static int largest_unchosen(const NodeSearch *search, const NodeSet *nodes)
{
    int largest = -1;
    NODESET_EACH (node, nodes)
        if (!nodeset_has(search->chosen, node) &&
            (largest < 0 ||
             search_offer(search, node)->cpus >= search_offer(search, largest)->cpus))
            largest = node;
    return largest;
}

/* If the nodes differ and the smallest would not do, the largest are taken, from the last. */
static bool choose_among(NodeSearch *search, const NodeSet *nodes)
{
    int least = UNLIMITED, most = 0;
    NODESET_EACH (node, nodes) {
        least = MIN(least, search_offer(search, node)->cpus);
        most = MAX(most, search_offer(search, node)->cpus);
    }
    choice_begin(search);
    ChoiceStatus status = take_required_nodes(search);
    if (status != CHOICE_OPEN)
        return status == CHOICE_MADE;
    if (least == most || search->remaining.cpus <= (int64_t)least * search->remaining.nodes)
        return choose_consecutive(search, nodes) == CHOICE_MADE;
    for (int node; wants_more(search) && (node = largest_unchosen(search, nodes)) >= 0;)
        take_node(search, node, search_offer(search, node)->cpus);
    return supply_suffices(&(NodeSupply){0}, search);
}

/* The lines of slurm.conf join the search one by one, the lightest first. */
bool choose_linear(NodeSearch *search)
{
    NODESET_EACH (node, search->candidates)
        search->weights[node] =
            (uint64_t)search->cluster->nodes[node].weight << 32 | search->cluster->nodes[node].line;
    nodeset_clear(search->within);
    if (search->question->required)
        nodeset_copy(search->within, search->question->required);
    nodeset_copy(search->unranked, search->candidates);
    while (next_weight(search)) {
        nodeset_or(search->within, search->lightest);
        NODESET_EACH (node, search->lightest)
            search->weights[node] = 1;
        bool worth_a_try = nodeset_count(search->within) >= search->goal.wanted ||
                           nodeset_is_empty(search->unranked);
        if (worth_a_try && choose_among(search, search->within))
            return true;
    }
    return false;
}
