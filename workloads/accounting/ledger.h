/* What the files of this folder share while a trace is read. */
#pragma once

#include "workloads/accounting/accounting.h"
#include "workloads/accounting/evidence.h"
#include "workloads/accounting/stored_scripts.h"
#include "workloads/memo.h"

typedef struct Peers Peers;

enum { THREADS_UNTOLD, THREADS_ALL, THREADS_ONE };

/* What a row shows of the options that the record does not keep. */
typedef struct {
    unsigned char threads; /* how many of a core's threads it uses: THREADS_ */
    bool spread;           /* it left the number of nodes to Slurm */
    bool options_known;    /* all that were typed */
    bool type_hidden;      /* it asked for GPUs, and may have named a type */
    bool recorded_gpus;    /* accounting shows some */
} OptionSigns;

/* What is known of each job's row besides the Job itself, until accounting_finish(). */
typedef struct {
    double cpu_seconds, gpu_seconds;
    Peers *peers;
    const Partition *partition; /* the only one that the row names; or NULL */
    const Node *node;           /* the first that it ran on; or NULL */
    OptionSigns signs;
    bool partition_typed;
    bool has_start;
    bool unfinished;    /* still pending or running at the export */
    bool interrupted;   /* it ended in a way that can lead to a requeue */
    bool displaced;     /* it was REQUEUED as a job that may preempt it took its node */
    bool runaway;       /* its row says RUNNING, but it had ended */
    bool resized;       /* it ended in a change of size, and goes on in the next row */
    bool untimed;       /* it lacks a submit time or a run time */
    bool other_cluster; /* than the site's */
    bool foreign;
    bool merged; /* into another row of the same job */
} RowFacts;

/* Which figures the columns that were read so far can give. */
typedef struct {
    bool starts, cpu_seconds, gpu_seconds;
    bool doubts_gpus;
} ColumnsTell;

struct Accounting {
    JobReader *reader;
    const Cluster *site_cluster; /* NULL without a site, and on a pool */
    RowFacts *entries;
    int capacity; /* of `entries` */
    ColumnsTell tells;
    uint64_t columns; /* the Fields of the last row, as bits */
    StoredScripts *scripts;
    Memo *shapes, *typed, *whole_nodes;
    GHashTable *peers; /* Request -> Peers */
    GString *key;
    const char *cluster; /* the last one named */
    bool has_own_cluster, has_several_clusters;
    Time latest; /* of all that happened: the export is no older */
    Note *steps, *exclusive, *cut_names, *runaways, *crowded_out, *left_out[LEFT_OUT_KINDS];
};

/* Notes what a row's columns leave open, and fails if a replay needs one that it lacks. */
bool columns_check(Accounting *accounting, const Row *row, GError **error);

/* Looks at the first Submit for what a spreadsheet has done to its times. */
bool columns_check_time(Notes *notes, const Row *row, GError **error);

/* Each completes the jobs' requests from those of their peers, before attempts are merged. */
void layouts_infer(Accounting *accounting);
void gpu_types_infer(Accounting *accounting);
void partition_lists_infer(Accounting *accounting);

/* Finds the rows that are `displaced`, and ends the runaways that have no time limit. */
void endings_infer(Accounting *accounting);

/* Notes what the rows leave in doubt. */
void doubts_note(const Accounting *accounting);

/* Marks the rows that go into another row's job as `merged`. */
void attempts_merge(Accounting *accounting);

/* Sets the throttle of each array that shows signs of one. The trace must be sorted. */
void throttles_infer(Trace *trace);
