/* One question to the allocator while it is being answered, and the scratch space for that. */
#pragma once

#include "model/alloc/demand/demand.h"
#include "model/alloc/offer/restricted.h"

typedef enum {
    MODE_START,    /* the job is to start now */
    MODE_FORECAST, /* the same, but the final check of memory is not made */
    MODE_IF_EMPTY, /* could it ever run? The answer ends with the choice of nodes */
} Mode;

/* Which of a partition's cores are off limits: none, all, or those of the row with this number. */
enum { BLOCK_NONE = -2, BLOCK_ALL = -1 };

typedef struct {
    NodeUse *idle;
    CoreSet cores; /* all but the specialised ones */
    Restriction restriction;
} KindFacts;

/* The words of a NodeSet that hold any of a switch's nodes. */
typedef struct {
    int first, end;
} Extent;

/* Nodes of one Weight, in one word of a NodeSet. */
typedef struct {
    int at;
    uint64_t word;
} Strip;

/* What the job still lacks while nodes are being chosen. */
typedef struct {
    int cpus;
    int nodes, least_nodes;          /* to reach the wanted count, and the least */
    int node_room;                   /* how many more it may take */
    int64_t cpu_budget, task_budget; /* beyond these, an offer is cut down */
    int64_t gres_found[MAX_GRES_REQUESTS];
} Tally;

/* The offers by node. Idle nodes of one kind share an offer until one of them is taken. */
typedef struct {
    const Offer **of_node;
    char *slots; /* one for each node, then the shared ones */
    size_t slot_size;
    int shared_count;
    const NodeKind *idle_kind; /* the last idle node's kind, */
    const Offer *idle_offer;   /* and its offer or NULL */
    /* The last shared offer that was fitted to the tally as it stands, and what came of it. */
    const Offer *fitted_from, *fitted_to;
    int fitted_cpus;
} OfferTable;

typedef struct Run Run;
typedef struct Branch Branch;
typedef struct Layout Layout;
typedef struct Verdict Verdict;
typedef struct Recollection Recollection;

typedef struct {
    /* For the allocator's whole life. */
    const Site *site;
    const Cluster *cluster;
    const AllocStages *stages;
    bool shortcuts;
    const Partition **partitions; /* as defined now */
    KindFacts *kinds;
    Occupancy empty;
    Strip *strips;       /* all nodes by Weight and then table order; an empty one ends them */
    Extent *extents;     /* by switch */
    bool has_whole_topo; /* some demand is exclusive by block */

    /* The question. */
    const AllocQuery *query;
    const Demand *demand;
    const Shape *shape;
    Occupancy occupancy;
    const NodeSet *required;   /* or NULL */
    const ClosedCores *closed; /* or NULL */
    NodeSet *penalised;        /* weigh one more; see AllocQuery.counted */
    int *blocked;              /* by partition */
    NodeCounts counts;
    Mode mode;
    bool nodes_only;   /* the asker has no use for the placement */
    bool shares_cores; /* `blocked` applies; otherwise every held core is off limits */
    bool partition_has_run;

    /* The choice of nodes. */
    OfferTable offers;
    uint64_t *weights;               /* by node */
    int *fitted_cpus, *planned_cpus; /* by node */
    NodeCounts goal;                 /* `counts`, as the task count and the retries adjust them */
    int pass;                        /* counts the searches over the same offers, from 1 */
    Tally tally;
    NodeSet *chosen;
    Verdict *verdict; /* on the one node that was chosen; or NULL */
    bool too_many_switches;

    /* Scratch space. */
    NodeSet *unblocked;                   /* outside the blocks that jobs keep */
    NodeSet *candidates;                  /* made an offer, and no retry has dropped them */
    NodeSet *unranked, *tier;             /* see next_tier */
    NodeSet *within, *viable, *lighter;   /* see gather_by_weight */
    NodeSet *part;                        /* what take_from goes through */
    NodeSet *segments, *outside_segments; /* taken by earlier segments, and left for later ones */
    Verdict *verdicts;
    Recollection *recollections;
    Run *runs;
    Branch *branches;
    Layout *layout;
} Search;

Search *search_new(const Site *site, const AllocStages *stages, bool shortcuts);
void search_free(Search *search);

/* Tries `nodes` in the search's mode and occupancy, sharing cores if it must and may. On success,
 * `chosen` holds the nodes and, unless the mode is MODE_IF_EMPTY, the layout has the placement. */
bool search_attempt(Search *search, const NodeSet *nodes);

/* The choice of nodes alone, with the cores that are not off limits. */
bool search_choose(Search *search, const NodeSet *nodes);

/* Can the job use the node at all, as far as sharing rules and total memory go? */
bool search_admits(const Search *search, int node);

static inline bool room_covers(const NodeRoom *room, const NodeRoom *least)
{
    /* Without branches, whose outcome from node to node no processor could predict. */
    return (room->cpus >= least->cpus) & (room->gpus >= least->gpus) &
           (room->mem_mb >= least->mem_mb) & (room->idle >= least->idle);
}

/* Only a few rules care whether the partition has run a job, and they alone pay for the look. */
static inline bool partition_minds_own_jobs(const Partition *partition)
{
    return partition->max_cpus_per_node != UNLIMITED ||
           partition->max_cpus_per_socket != UNLIMITED || partition->selection.unit == UNIT_SOCKET;
}

/* Nodes with less room are spared the making of an offer. */
static inline NodeRoom search_floor(const Search *search)
{
    bool applies = search->shortcuts && search->mode != MODE_IF_EMPTY &&
                   search->shape == &search->demand->shape;
    return applies ? search->demand->needs.floor : (NodeRoom){0};
}

static inline bool search_skips(const Search *search, int node)
{
    NodeRoom floor = search_floor(search);
    return !room_covers(&search->occupancy[node]->room, &floor);
}

static inline const NodeKind *search_kind(const Search *search, int node)
{
    return search->cluster->nodes[node].kind;
}

static inline bool search_has_closed_cores(const Search *search, int node)
{
    return search->closed && nodeset_has(search->closed->nodes, node);
}

static inline bool search_is_linear(const Search *search)
{
    return search->cluster->selection.unit == UNIT_NODE;
}

void search_view(const Search *search, int node, NodeView *view);

/* The cores of a node that the job could have if no job held any. */
void search_usable_cores(const Search *search, int node, CoreSet *cores);

/* The table of offers. */
void offers_init(OfferTable *table, const Cluster *cluster);
void offers_free(OfferTable *table);
void offers_clear(OfferTable *table);
bool offers_make(Search *search, int node); /* false if the node has none */
Offer *offers_edit(Search *search, int node);
void offers_keep_to_limits(Search *search, int node); /* once the node is chosen for good */
int offers_fit(Search *search, int node); /* the CPUs that the job could use there now, or 0 */

static inline const Offer *search_offer(const Search *search, int node)
{
    return search->offers.of_node[node];
}
