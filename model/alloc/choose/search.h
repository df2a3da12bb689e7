/* The scratch space in which nodes are chosen. Nothing in it outlasts one question. */
#pragma once

#include "model/alloc/cache/cache.h"

/* What the job still lacks while nodes are being chosen. */
typedef struct {
    int cpus;
    int nodes, least_nodes;          /* to reach the wanted count, and the least */
    int node_room;                   /* how many more it may take */
    int64_t cpu_budget, task_budget; /* beyond these, an offer is cut down */
    int64_t gres_found[MAX_GRES_REQUESTS];
} Remaining;

/* The offers by node. Idle nodes of one kind share an offer until one of them is taken. */
typedef struct {
    const NodeOffer **of_node;
    char *slots; /* one for each node, then the shared ones */
    size_t slot_size;
    int shared_count;
    const NodeKind *idle_kind;   /* the last idle node's kind, */
    const NodeOffer *idle_offer; /* and its offer or NULL */
    /* The last shared offer that was fitted since a node was taken, and what came of it. */
    const NodeOffer *fitted_from, *fitted_to;
    int fitted_cpus;
} OfferTable;

/* What some nodes could give together. */
typedef struct {
    int nodes;
    int64_t cpus, gres[MAX_GRES_REQUESTS];
} NodeSupply;

/* A stretch of the node table, all of one weight, that the job could use. */
typedef struct {
    int first, last;
    int first_required; /* or -1 */
    uint64_t weight;
    NodeSupply supply;
} NodeRun;

/* What the nodes below a switch, or in a block, could give. */
typedef struct {
    int nodes;
    int64_t cpus;
    uint64_t weight; /* of its lightest node */
    int distance;    /* hops to the switches in use, added up */
    bool in_use;
} SwitchSupply;

typedef struct {
    const Question *question;
    const Cluster *cluster;
    FitCache *cache;
    const AllocShape *shape; /* the question's */

    /* The result. */
    NodeSet *chosen;
    OfferTable offers;
    bool too_many_switches;
    CachedFit *entry_of_chosen; /* for a one-node job; or NULL */

    int pass;        /* counts the searches over the same offers, from 1 */
    NodeCounts goal; /* the question's counts, as the task count and the retries adjust them */
    Remaining remaining;
    uint64_t *weights;                    /* by node */
    int *fitted_cpus, *planned_cpus;      /* by node */
    NodeSet *candidates;                  /* made an offer, and no retry has dropped them */
    NodeSet *unranked, *lightest;         /* see next_weight */
    NodeSet *within, *viable, *lighter;   /* see gather_by_weight */
    NodeSet *part;                        /* what take_from goes through */
    NodeSet *segments, *outside_segments; /* taken by earlier segments, and left for later ones */
    NodeRun *runs;
    SwitchSupply *supplies; /* by switch */
} NodeSearch;

void search_init(NodeSearch *search, const Question *question, FitCache *cache, GPtrArray *arena);

/* Answers the question with some of `nodes`. False if the job does not fit. */
bool search_choose(NodeSearch *search, const NodeSet *nodes);
