/* Who holds what, now and as the time limits of running jobs run out. */
#pragma once

#include "sim/controller/records.h"

/* A place in the order of expected ends: the time, and for equal times the order of submission. */
typedef int64_t EndKey;

enum { END_KEY_SHIFT = 24 };

/* After all ends of that second. */
static inline EndKey end_key_by(Time time)
{
    return time >= INT64_MAX >> END_KEY_SHIFT ? INT64_MAX : (time + 1) * (1 << END_KEY_SHIFT) - 1;
}

static inline Time end_key_time(EndKey key)
{
    return key >> END_KEY_SHIFT;
}

/* A job on one node. */
typedef struct {
    EndKey end;
    JobRecord *record;
    const NodeShare *share;
} JobOnNode;

typedef struct {
    GArray *jobs;                   /* of JobOnNode, by `end` */
    NodeUse **future;               /* [k] is the node without its first k jobs; [0] is now */
    int future_count, future_known; /* how many there are, and how many are up to date */
    EndKey last_end;                /* of the jobs, if any */
    const NodeUse *idle;
    int completing;
} LedgerNode;

/* A job on the ledger. Scans of all jobs mostly need no more than the mask of its nodes. */
typedef struct {
    JobRecord *record;
    int first_node; /* -1 unless all its nodes are among the 32 from there on */
    uint32_t nodes;
} LedgerJob;

static inline bool job_is_on(const LedgerJob *job, const NodeSet *nodes)
{
    unsigned first = job->first_node;
    if (job->first_node >= 0)
        return nodes->words[first / WORD_BITS] >> first % WORD_BITS & job->nodes;
    PLACEMENT_EACH (share, job->record->allocated.placement)
        if (nodeset_has(nodes, share->node))
            return true;
    return false;
}

typedef struct {
    int node;
    EndKey end; /* of the job that came or went */
} LedgerChange;

enum { JOURNAL_SIZE = 1 << 12 };

typedef struct {
    const Cluster *cluster;
    LedgerNode *nodes;
    const NodeUse **occupancy;
    NodeUse **idle;   /* by kind of node */
    GArray *end_keys; /* of all jobs, in order */
    GArray *jobs;     /* of LedgerJob, in the same order */
    NodeSet *completing;
    /* Rises with each change to a node, and journal[v % JOURNAL_SIZE] is change v, so
     * that what is derived from the ledger can catch up. */
    uint64_t version;
    LedgerChange journal[JOURNAL_SIZE];
} Ledger;

Ledger *ledger_new(const Cluster *cluster);
void ledger_free(Ledger *ledger);

/* The job's `allocated` and `expected_end` may change only while it is off the ledger. */
void ledger_add(Ledger *ledger, JobRecord *record);
void ledger_remove(Ledger *ledger, const JobRecord *record);

/* A node on which a job is completing takes no other. */
void ledger_mark_completing(Ledger *ledger, const Placement *placement, bool completing);

/* Throws the nodes' counters away and counts the jobs again, as a restart does. */
void ledger_rebuild(Ledger *ledger, const Allocator *allocator);

void ledger_extend_future(Ledger *ledger, int node, int gone);

/* The node once its first `gone` jobs have left. */
static inline const NodeUse *ledger_future(Ledger *ledger, int node, int gone)
{
    if (gone >= ledger->nodes[node].future_known)
        ledger_extend_future(ledger, node, gone);
    return ledger->nodes[node].future[gone];
}

/* How many of the node's jobs, or of all jobs, are expected to have ended by then. */
static inline int ledger_jobs_ended_by(const Ledger *ledger, int node, EndKey key)
{
    const GArray *jobs = ledger->nodes[node].jobs;
    int gone = 0;
    for (guint i = 0; i < jobs->len; i++)
        gone += g_array_index(jobs, JobOnNode, i).end <= key;
    return gone;
}

/* The node once all that is expected to end by then has. */
static inline const NodeUse *ledger_future_by(Ledger *ledger, int node, EndKey key)
{
    const LedgerNode *state = &ledger->nodes[node];
    return key >= state->last_end
               ? state->idle
               : ledger_future(ledger, node, ledger_jobs_ended_by(ledger, node, key));
}

int ledger_endings_by(const Ledger *ledger, EndKey key);

bool ledger_has_ending(const Ledger *ledger, Time time);

/* Adds a node's room to a sum, and says whether the sum has reached `least`. */
static inline bool room_completes(Totals *sum, const NodeRoom *room, const Totals *least)
{
    sum->nodes++;
    sum->cpus += room->cpus;
    sum->gpus += room->gpus;
    sum->mem_mb += MIN(room->mem_mb, least->mem_mb);
    return sum->nodes >= least->nodes && sum->cpus >= least->cpus && sum->gpus >= least->gpus &&
           sum->mem_mb >= least->mem_mb;
}

static inline bool node_has_room(const NodeUse *use, const NodeRoom *need)
{
    const NodeRoom *room = node_use_room(use);
    return room->cpus >= need->cpus && room->gpus >= need->gpus && room->mem_mb >= need->mem_mb &&
           (room->idle || !need->idle);
}

/* The key of the job at this place in `jobs`; INT64_MAX past the last. */
static inline EndKey ledger_end_key(const Ledger *ledger, guint at)
{
    return at < ledger->end_keys->len ? g_array_index(ledger->end_keys, EndKey, at) : INT64_MAX;
}

/* Sets `busy` to those of the nodes that have a job, and returns it. */
const NodeSet *ledger_busy_nodes(const Ledger *ledger, const NodeSet *nodes, NodeSet *busy);
