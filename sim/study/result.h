/* What a study keeps of a run. */
#pragma once

#include "reports/figures/interval.h"
#include "sim/study/measure.h"
#include "sim/study/replay.h"

typedef struct {
    Grouping grouping;
    Group group;
} ResultRow;

typedef struct {
    GArray *rows;   /* of ResultRow */
    int64_t errors; /* that the checker found */
} Result;

Result *result_new(int64_t errors);
Result *result_of(const Replay *replay, Grouping finest);
void result_free(void *result); /* takes NULL */

/* A row whose figures are all unknown. It moves when the next is added. */
Group *result_add_row(Result *result, Grouping grouping, const char *name);

/* NAN if the partition or GPU type had no jobs. */
double result_value(const Result *result, const Measure *measure);

/* Over `count` replicates: the mean or, with a `reference` of the same seeds, the mean change. */
Interval results_interval(Result *const *reference, Result *const *results, int count,
                          const Measure *measure);
double results_mean(Result *const *results, int count, Figure figure);

/* The mean of each figure of all jobs. Counts of jobs are rounded up, for sentences. */
void results_figures(Result *const *results, int count, double *figures);
