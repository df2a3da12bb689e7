/* One attempt to place a job: what it needs, and in which state of the cluster. The allocator's
 * front fills it in, and the stages only read it. */
#pragma once

#include "model/alloc/demand/demand.h"
#include "model/alloc/offer/restricted.h"
#include "model/alloc/question/query.h"

typedef struct {
    NodeUse *idle;
    CoreSet cores; /* all but the specialised ones */
    RestrictedCores restriction;
} KindFacts;

/* The nodes of one Weight in word `at` of a NodeSet. */
typedef struct {
    int at;
    uint64_t word;
} WeightWord;

/* The words of a NodeSet that hold any of a switch's nodes. */
typedef struct {
    int first, end;
} WordRange;

/* What all questions of a run have in common. */
typedef struct {
    const Site *site;
    bool (*make_offer)(const NodeView *view, NodeOffer *offer);
    bool shortcuts;
    bool has_whole_topo;          /* some job has asked for --exclusive=topo */
    const Partition **partitions; /* as defined now */
    KindFacts *kinds;
    const NodeUse **empty;   /* the cluster without jobs */
    WeightWord *by_weight;   /* all nodes by Weight, then table order; an empty word ends them */
    WordRange *switch_words; /* by switch */
} ClusterFacts;

/* Works out the tables of facts->site. */
void facts_init(ClusterFacts *facts, GPtrArray *arena);

typedef enum {
    MODE_START,    /* the job is to start now */
    MODE_WILL_RUN, /* the same, but the final check of memory is not made */
    MODE_IF_EMPTY, /* could it ever run? The answer ends with the choice of nodes */
} AllocMode;

/* In place of the number of one of a partition's rows. */
enum { NO_ROW = -2, ALL_ROWS = -1 };

typedef struct {
    const ClusterFacts *facts;
    const Cluster *cluster;
    const AllocQuery *query;
    const Demand *demand;
    const Partition *partition;
    const AllocShape *shape; /* the demand's, unless a feature with a count is being placed */
    NodeCounts counts;
    const NodeSet *required; /* or NULL */
    NodeSet *penalised;      /* these weigh one more; see AllocQuery.counted */
    AllocMode mode;
    bool nodes_only; /* the caller has no use for cores, devices and memory */

    Occupancy occupancy;
    const ClosedCores *closed; /* by reservations; or NULL */
    bool shares_cores;         /* it may overlap other jobs, except for `closed_rows` */
    int *closed_rows;          /* by partition: the row whose cores it may not have */
    bool partition_has_run;    /* a job; worked out only if partition_counts_own_jobs */
} Question;

/* Can the job use the node at all, as far as sharing rules and total memory go? */
bool question_admits(const Question *question, int node);

void question_view(const Question *question, int node, NodeView *view);

/* The cores of a node that the job could have if no job held any. */
void question_usable_cores(const Question *question, int node, CoreSet *cores);

/* Do its limits depend on the cores that its own jobs hold? */
static inline bool partition_counts_own_jobs(const Partition *partition)
{
    return partition->max_cpus_per_node != UNLIMITED ||
           partition->max_cpus_per_socket != UNLIMITED || partition->selection.unit == UNIT_SOCKET;
}

static inline bool question_allows_shortcuts(const Question *question)
{
    return question->facts->shortcuts && question->mode != MODE_IF_EMPTY &&
           question->shape == &question->demand->shape;
}

/* A shortcut: a node that is short of this room makes no offer. */
static inline NodeRoom question_floor(const Question *question)
{
    return question_allows_shortcuts(question) ? question->demand->needs.floor : (NodeRoom){0};
}

static inline bool is_short_of(const NodeUse *use, NodeRoom floor)
{
    /* Without branches, which a processor could not predict from node to node. */
    return (use->room.cpus < floor.cpus) | (use->room.gpus < floor.gpus) |
           (use->room.mem_mb < floor.mem_mb) | (use->room.idle < floor.idle);
}

static inline bool question_closes_cores(const Question *question, int node)
{
    return question->closed && nodeset_has(question->closed->nodes, node);
}
