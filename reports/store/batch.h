/* Finished jobs on their way to the writer's thread. All that they point to, but for the trace and
 * the site, is packed into one block, which spares the engine's thread malloc and the writer's
 * cache misses. Zeroed, a batch is empty. */
#pragma once

#include "reports/store/job_rows.h"

enum { BATCH_JOBS = 1024 };

typedef struct {
    JobRun run;
    Stint *last;
} FinishedJob;

typedef struct {
    int count;
    bool is_last;
    FinishedJob jobs[BATCH_JOBS];
    char *space; /* for g_free */
    size_t used, size;
} JobBatch;

/* Copies the job. False if there is no room, which an empty batch always has. */
bool batch_add(JobBatch *batch, const JobRun *run, const Stint *last);
void batch_empty(JobBatch *batch);
