/* Traces as text, for tests to compare. The strings last until the next call. */
#pragma once

#include "tests/test.h"
#include "workloads/trace.h"

/* What to say of each job, after its id. */
typedef enum {
    SHOW_REQUEST = 1,
    SHOW_TIMES = 2,
    SHOW_TERMS = 4,
    SHOW_NAME = 8,
    SHOW_NOTES = 16
} Shown;

/* Reads `text` as the file "trace": a line a job, or else the error. `source` may be NULL. */
const char *listing(const char *text, const TraceSource *source, Shown shown);

/* "jobs ran cpu_seconds gpu_seconds", then what is missing; or the error. */
const char *census_of(const char *text, const TraceSource *source);

/* Four nodes of 8 cores with 2 threads, and two of 16 cores and 4 GPUs, with `more` in slurm.conf.
 */
Site *mixed_site(const char *more, const char *accounts);
