/* What a record says was requested and allocated, from whichever columns it has. */
#pragma once

#include "workloads/accounting/fields.h"

/* Totals over the job. Zero where the record does not tell. */
typedef struct {
    double cpus; /* a fraction only in traces of containers */
    int nodes;
    int64_t mem_mb, gpus;
    Request with_gres; /* only its GRES are used; a total is in `per_job` */
} Amounts;

typedef struct {
    Amounts asked, got;
    MemAmount typed_mem; /* before 21.08, ReqMem says whether it is a node's or a CPU's */
    int milli_gpu;       /* the job's share of its one GPU; 0 for all of it */
    int segment;
    char *licenses; /* as --licenses takes them, or NULL. For g_free */
} RowAmounts;

bool resources_parse(const Row *row, RowAmounts *resources, GError **error);
