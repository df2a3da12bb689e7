/* What the ways of choosing nodes have in common. */
#pragma once

#include "model/alloc/search.h"

typedef enum {
    CHOICE_OPEN, /* between steps only: more nodes are needed */
    CHOICE_MADE,
    CHOICE_HOPELESS,
    CHOICE_FORBIDDEN, /* the topology rules out the request as such */
    /* Worth another try without the smallest offer, the smallest chosen one, or all chosen. */
    CHOICE_DROP_SMALLEST,
    CHOICE_DROP_SMALLEST_CHOSEN,
    CHOICE_DROP_CHOSEN,
} Choice;

/* Fills the search's `chosen` from `nodes`, all of which have made an offer. */
typedef Choice Strategy(Search *search, const NodeSet *nodes);

Strategy choose_consecutive, choose_least_loaded, choose_from_end, choose_busy_first, choose_spread,
    choose_in_tree, choose_in_dragonfly, choose_in_blocks;

/* Stands for offers, strategy and retries if the job has one node at most. */
bool choose_one(Search *search, const NodeSet *nodes);

/* Chooses among the search's `candidates`, with no retries but its own. */
bool choose_linear(Search *search);

/* What some nodes could give together. */
typedef struct {
    int nodes;
    int64_t cpus, gres[MAX_GRES_REQUESTS];
} Supply;

/* A stretch of the node table, all of one weight, that the job could use. */
struct Run {
    int first, last;
    int anchor; /* its first required node, or -1 */
    uint64_t weight;
    Supply supply;
};

/* What a search knows of a switch or a block. */
struct Branch {
    int nodes;
    int64_t cpus;
    uint64_t weight; /* of its lightest node */
    int distance;    /* hops to the branches in use, added up */
    bool in_use;
};

/* Starts with nothing chosen and all of the search's `goal` still to find. */
void tally_begin(Search *search);

/* Sets the budgets for the nodes that the tally says are missing. */
void tally_set_budgets(Search *search, int64_t cpu_budget);
int64_t tally_cpu_budget(const Search *search);

/* Adds the node with up to this many CPUs. False if it turns out to be of no use. */
bool tally_take(Search *search, int node, int cpus);

/* Fits and takes the nodes that -w names. Never CHOICE_DROP_*. */
Choice tally_take_required(Search *search);

bool tally_has_gres(const Search *search);

static inline bool tally_is_complete(const Search *search)
{
    return search->tally.nodes <= 0 && search->tally.cpus <= 0 && tally_has_gres(search);
}

static inline bool wants_more(const Search *search)
{
    return search->tally.node_room > 0 && !tally_is_complete(search);
}

/* Short of the wanted nodes perhaps, but not of the least. */
static inline bool tally_is_acceptable(const Search *search)
{
    return search->tally.least_nodes <= 0 && search->tally.cpus <= 0 && tally_has_gres(search);
}

/* How many more nodes a group must have to be worth considering. */
static inline int tally_nodes_needed(const Search *search)
{
    return search->tally.nodes - MAX(search->goal.wanted - search->goal.min, 0);
}

void supply_add(Supply *supply, const Search *search, int node, int cpus);
bool supply_has_gres(const Supply *supply, const Search *search);

static inline bool supply_suffices(const Supply *supply, const Search *search)
{
    return supply->nodes >= tally_nodes_needed(search) && supply->cpus >= search->tally.cpus &&
           supply_has_gres(supply, search);
}

/* For going through sizes from the largest down without sorting: the largest below a bound, and how
 * many have it. */
typedef struct {
    int size, count;
} Largest;

static inline void largest_note(Largest *largest, int size, int below)
{
    if (size < below && size >= largest->size)
        *largest = (Largest){size, size == largest->size ? largest->count + 1 : 1};
}

/* Moves the lightest of the search's `unranked` nodes to its `tier`. False if there are none. */
bool next_tier(Search *search);

/* Starts the branch of a switch or block afresh, with those of `nodes` in it and their CPUs. */
void branch_measure(Search *search, int index, const NodeSet *nodes);

/* The nodes alone. */
int branch_count(const Search *search, int index, const NodeSet *nodes);

/* Fits the nodes of `within`, tier by tier of `nodes`, until they could complete the job or, if
 * `settle` is set, make it acceptable. Leaves those that fit in `viable`, and those of them below
 * the last tier in `lighter`. False if they do not suffice. */
bool gather_by_weight(Search *search, const NodeSet *nodes, bool settle);

/* Takes all `lighter` nodes, wherever they are: weight comes before topology. */
Choice take_lighter(Search *search);

/* Takes the viable nodes of a group in table order, at most `limit`, until the choice is closed. */
Choice take_from(Search *search, const NodeSet *group, int limit);
