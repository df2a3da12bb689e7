/* A stored run: its small tables in memory, and scans of the large ones. Where a row cannot be, a
 * scan ends and database_check tells why. */
#pragma once

#include "reports/figures/summary.h"
#include "reports/store/database.h"

typedef struct {
    const char *type; /* or NULL */
    int index;
    uint64_t sockets; /* as in GresUnit */
    bool is_shared;   /* it has shards or MPS shares */
    double size;      /* in GPUs: less than 1 for a MIG slice, more for several without files */
} StoredGpu;

typedef struct {
    int sockets, cores_per_socket, threads_per_core;
    Resources size;
    GArray *gpus; /* of StoredGpu */
} StoredKind;

typedef struct {
    const char *name;
    const StoredKind *kind;
    int64_t weight;
    int leaf_switch; /* 0 for none */
} StoredNode;

/* A time for which a node was not open to all jobs. The gravest comes first. */
typedef enum { CLOSED_ABSENT, CLOSED_DOWN, CLOSED_RESERVED, CLOSED_COUNT } Closed;

typedef struct {
    int node;
    Closed closed;
    Time start, end;
} Closure;

typedef struct {
    Database *database;
    const char *version, *cluster;
    const char *release, *rules; /* of Slurm: the site's or NULL, and the one that was followed */
    bool is_pool, is_anonymized, is_what_if;
    bool is_history; /* under the policy `recorded` */
    Period window;   /* --from and --to, or 0 */
    Period span;     /* from the first submission to the last end */
    Period period;   /* as summary_period gives it */
    int64_t job_count;
    GArray *kinds, *nodes, *closures;
    GArray *capacity;                    /* of CapacityStep */
    GArray *reasons;                     /* of Reason */
    GHashTable *partitions;              /* name -> NodeSet */
    GArray *owners, *endings, *requests; /* the parts of a JobOutcome that many jobs share */
} StoredRun;

StoredRun *stored_open(const char *path, GError **error);
void stored_close(StoredRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredRun, stored_close)

static inline const StoredNode *stored_node(const StoredRun *run, int node)
{
    return &g_array_index(run->nodes, StoredNode, node);
}

/* Whether the node is in the partition and, unless `gpu_type` is NULL, has such a GPU. */
bool stored_node_suits(const StoredRun *run, int node, const char *partition, const char *gpu_type);

/* Those of the site, the trace and the engine. For notes_free. */
Notes *stored_notes(const StoredRun *run);

/* The row of the job that the trace knows by this id; 0 with `error` if there is none. */
int64_t stored_find_job(const StoredRun *run, const char *job_id, GError **error);

/* A stretch of time for which a job ran. */
typedef struct {
    const char *partition;
    Time start, end;
    Resources held;
    int attempt;
    JobState then;        /* the state that ended it */
    const char *gpu_type; /* NULL for that of the job */
    bool is_discarded;    /* with the rest of its attempt */
} Use;

typedef struct {
    int64_t row, sequence; /* the second as in JobRun */
    const char *id;        /* until the next job is read */
    JobOutcome record;
    const char *asked_gpu_type;
    int nodes, limit_s;
    bool has_reasons;
    Recorded recorded;
    const Use *uses;
    int use_count;
    const Period *queued; /* the stretches that make up its wait; none if it never started */
    int queued_count;
} StoredJob;

typedef struct {
    const StoredRun *run;
    QueryRows jobs, stints;
    bool has_stint;
    GArray *uses, *queued;
    StoredJob job;
} JobScan;

enum { ALL_ROWS = 0 };

JobScan stored_jobs(const StoredRun *run, int64_t row);
const StoredJob *job_scan_next(JobScan *scan); /* NULL at the end */
void job_scan_clear(JobScan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobScan, job_scan_clear)

/* An empty summary of the run, and how a job gets into it. */
Summary *stored_new_summary(const StoredRun *run, Grouping finest);
void stored_add_to_summary(Summary *summary, const StoredJob *job);

/* What a job held of one node. */
typedef struct {
    int64_t job; /* its row */
    int node;
    Time start, end;
    Resources held;
    double is_local;                            /* 1, 0, or NAN if unknown */
    const char *job_id, *user, *cpu_ids, *gres; /* NULL if empty, or from stored_next_share */
} StoredShare;

bool stored_next_share(const StoredRun *run, QueryRows *shares, StoredShare *holding);

/* All the StoredShares of a query that has the texts too. Clears `rows`. */
GArray *stored_holdings(const StoredRun *run, QueryRows rows);

/* From the query "waits". Returns the job's row, or 0 at the end. */
int64_t stored_next_wait(const StoredRun *run, QueryRows *waits, ReasonTime *spent);

/* Adds a query's rows to a table that has the same columns. Clears `rows`. */
void table_add_rows(Table *table, QueryRows rows);
