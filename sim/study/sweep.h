/* A grid of variants, each run under the same seeds. */
#pragma once

#include "sim/study/result.h"

enum { MAX_SWEEP_RUNS = 100000 };

typedef struct {
    char *label;  /* "load=1.2, bf_window=1440" */
    char *values; /* "1.2, 1440" */
    RunPlan *plan;
} Variant;

/* Run r is variant r / replicates under seed r % replicates. */
typedef struct {
    GPtrArray *variants; /* the first is the reference for the others */
    int replicates, run_count;
    bool moves_jobs;    /* an axis can put jobs in other partitions */
    bool varies_window; /* so the variants cannot share a period */
    Result **results;   /* by run; NULL until it is done */
    char **keys;        /* by run: a digest of all that decides its result */
    Period period;      /* the reference's, from sweep_check */
    Notes *notes;       /* from sweep_check */
} Sweep;

/* Each of the NULL-terminated `axes` is KEY=A,B,C, or KEY=A|B|C where a value has commas. KEY is an
 * option of the plan or else a setting. */
Sweep *sweep_new(const Inputs *inputs, const RunPlan *base, const char *const *axes, int replicates,
                 GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Sets each variant up, so that a mistake shows before hours of runs. */
bool sweep_check(Sweep *sweep, const Inputs *inputs, const Measure *measure, GError **error);

const Variant *sweep_variant(const Sweep *sweep, int index);
Result *const *sweep_results(const Sweep *sweep, int variant); /* by seed */
int sweep_missing(const Sweep *sweep);

/* A job array has a task for each run, up to Slurm's usual MaxArraySize. */
int sweep_task_count(const Sweep *sweep);
int sweep_task_of(const Sweep *sweep, int run);

enum { ALL_TASKS = -1 };

typedef struct {
    int task, threads;
    bool (*finished)(void *self, int run, GError **error); /* for one run at a time */
    void *self;
} SweepWork;

/* Does the task's runs that have no result yet. */
bool sweep_run(Sweep *sweep, const Inputs *inputs, const SweepWork *work, GError **error);
