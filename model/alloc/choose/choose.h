/* What the ways of choosing nodes have in common. */
#pragma once

#include "model/alloc/choose/search.h"

typedef enum {
    CHOICE_OPEN, /* between steps only: more nodes are needed */
    CHOICE_MADE,
    CHOICE_HOPELESS,
    CHOICE_FORBIDDEN, /* the topology rules out the request as such */
    /* Worth another try without the smallest offer, the smallest chosen one, or all chosen. */
    CHOICE_DROP_SMALLEST,
    CHOICE_DROP_SMALLEST_CHOSEN,
    CHOICE_DROP_CHOSEN,
} ChoiceStatus;

/* Fills the search's `chosen` from `nodes`, all of which have made an offer. */
typedef ChoiceStatus NodeStrategy(NodeSearch *search, const NodeSet *nodes);

NodeStrategy choose_consecutive, choose_least_loaded, choose_from_end, choose_busy_first,
    choose_spread, choose_in_tree, choose_in_blocks;

/* For a job of one node at most, in place of all strategies and retries. */
bool choose_one(NodeSearch *search, const NodeSet *nodes);

/* Chooses among the search's `candidates`, with no retries but its own. */
bool choose_linear(NodeSearch *search);

/* The table of offers. */
void offers_init(OfferTable *table, const Cluster *cluster, GPtrArray *arena);
void offers_clear(OfferTable *table);
bool offers_make(NodeSearch *search, int node); /* false if the node has none */
NodeOffer *offers_edit(NodeSearch *search, int node);
void offers_keep_to_limits(NodeSearch *search, int node); /* once the node is chosen for good */
int offers_fit(NodeSearch *search, int node); /* the CPUs that the job could use there now, or 0 */

static inline const NodeOffer *search_offer(const NodeSearch *search, int node)
{
    return search->offers.of_node[node];
}

static inline const NodeKind *search_kind(const NodeSearch *search, int node)
{
    return search->cluster->nodes[node].kind;
}

/* Starts with nothing chosen and all of the search's `goal` still to find. */
void choice_begin(NodeSearch *search);

/* Sets the budgets for the nodes that are still missing. */
void choice_set_budgets(NodeSearch *search, int64_t cpu_budget);
int64_t choice_cpu_budget(const NodeSearch *search);

/* Adds the node with up to this many CPUs. False if it turns out to be of no use. */
bool take_node(NodeSearch *search, int node, int cpus);

/* Fits and takes the nodes that -w names. Never CHOICE_DROP_*. */
ChoiceStatus take_required_nodes(NodeSearch *search);

void supply_add(NodeSupply *supply, const NodeSearch *search, int node, int cpus);

/* Whether the job has its GRES counts per job, with the supply's added unless that is NULL. */
bool has_gres(const NodeSearch *search, const NodeSupply *supply);

static inline bool choice_is_complete(const NodeSearch *search)
{
    return search->remaining.nodes <= 0 && search->remaining.cpus <= 0 && has_gres(search, NULL);
}

static inline bool wants_more(const NodeSearch *search)
{
    return search->remaining.node_room > 0 && !choice_is_complete(search);
}

/* The job has its least count of nodes, though perhaps not the count that it wants. */
static inline bool choice_is_acceptable(const NodeSearch *search)
{
    return search->remaining.least_nodes <= 0 && search->remaining.cpus <= 0 &&
           has_gres(search, NULL);
}

/* How many more nodes a group must have to be worth considering. */
static inline int nodes_needed(const NodeSearch *search)
{
    return search->remaining.nodes - MAX(search->goal.wanted - search->goal.min, 0);
}

static inline bool supply_suffices(const NodeSupply *supply, const NodeSearch *search)
{
    return supply->nodes >= nodes_needed(search) && supply->cpus >= search->remaining.cpus &&
           has_gres(search, supply);
}

/* For going through sizes from the largest down without sorting: the largest below a bound, and how
 * many have it. */
typedef struct {
    int size, count;
} LargestSize;

static inline void largest_note(LargestSize *largest, int size, int below)
{
    if (size < below && size >= largest->size)
        *largest = (LargestSize){size, size == largest->size ? largest->count + 1 : 1};
}

/* Moves the `unranked` nodes of the lowest weight to `lightest`. False if there are none. */
bool next_weight(NodeSearch *search);

/* Sets the supply of a switch or block from the offers of those of `nodes` in it. */
void switch_measure(NodeSearch *search, int index, const NodeSet *nodes);

/* How many of `nodes` are in a switch or block. */
int switch_count_nodes(const NodeSearch *search, int index, const NodeSet *nodes);

/* Fits the nodes of `within`, one weight of `nodes` after another, until they could complete the
 * job or, if `settle` is set, make it acceptable. Leaves those that fit in `viable`, and those of
 * them below the last weight in `lighter`. False if they do not suffice. */
bool gather_by_weight(NodeSearch *search, const NodeSet *nodes, bool settle);

/* Takes all `lighter` nodes, wherever they are: weight comes before topology. */
ChoiceStatus take_lighter(NodeSearch *search);

/* Takes the viable nodes of a group in table order, at most `limit`, until the choice is closed. */
ChoiceStatus take_from(NodeSearch *search, const NodeSet *group, int limit);
