/* What the files of this folder share while a trace is read. */
#pragma once

#include "workloads/accounting/accounting.h"
#include "workloads/memo.h"

/* Beside each job of the trace, until accounting_finish(). */
typedef struct {
    double cpu_seconds, gpu_seconds;
    bool has_start;
    bool unfinished;    /* still pending or running at the export */
    bool interrupted;   /* it ended in a way that can lead to a requeue */
    bool resized;       /* it ended in a change of size, and goes on in the next row */
    bool untimed;       /* it lacks a submit time or a run time */
    bool other_cluster; /* than the site's */
    bool foreign;
    bool merged; /* into another row of the same job */
} Entry;

/* What the columns met so far can tell. */
typedef struct {
    bool starts, cpu_seconds, gpu_seconds;
    bool doubts_gpus;
} Telling;

struct Accounting {
    Reader *reader;
    const Cluster *site_cluster; /* NULL without a site, and on a pool */
    Entry *entries;
    int capacity; /* of `entries` */
    Telling tells;
    uint64_t columns; /* the Fields of the last row, as bits */
    Memo *shapes, *submit_lines, *whole_nodes;
    GString *key;
    const char *cluster; /* the last one named */
    bool has_own_cluster, has_several_clusters;
    Time latest; /* of all that happened: the export is no older */
    Note *steps, *exclusive, *cut_names, *runaways;
};

/* Notes what a row's columns leave open, and fails if a replay needs one that it lacks. */
bool columns_check(Accounting *accounting, const Row *row, GError **error);

/* Looks at the first Submit for what a spreadsheet has done to its times. */
bool columns_check_time(Notes *notes, const Row *row, GError **error);

/* Marks the rows that go into another row's job as `merged`. */
void attempts_merge(Accounting *accounting);

/* Sets the throttle of each array that shows signs of one. The trace must be sorted. */
void throttles_infer(Trace *trace);
