/* The figures by which a run, or a group of its jobs, is judged. docs/reports.md defines each. */
#pragma once

#include "reports/document/document.h"

typedef enum {
    FIGURE_JOBS,
    FIGURE_STARTED,
    FIGURE_LOST_JOBS, /* the next three together */
    FIGURE_REJECTED,
    FIGURE_NEVER_STARTED, /* though the trace has them run */
    FIGURE_CUT_SHORT,
    FIGURE_LOST_CPU_HOURS,
    FIGURE_LOST_GPU_HOURS,
    FIGURE_WASTED_CPU_HOURS, /* in attempts that preemption or an outage ended */
    FIGURE_WASTED_GPU_HOURS,
    FIGURE_REQUEUED, /* jobs that had to begin again after such an attempt */
    FIGURE_EXEMPTED, /* jobs let past a limit of the configuration because they really ran */
    FIGURE_MEAN_WAIT,
    FIGURE_MEDIAN_WAIT,
    FIGURE_P95_WAIT,
    FIGURE_MAX_WAIT,
    FIGURE_GPU_WEIGHTED_WAIT,
    FIGURE_LIMIT_WAIT, /* the part of the mean wait that a limit caused */
    FIGURE_QUEUE_WAIT, /* the rest of it */
    FIGURE_TURNAROUND,
    FIGURE_SLOWDOWN,
    FIGURE_CPU_HOURS, /* without those wasted */
    FIGURE_GPU_HOURS,
    FIGURE_CPU_UTILISATION, /* with them */
    FIGURE_MEMORY_UTILISATION,
    FIGURE_GPU_UTILISATION,
    FIGURE_COUNT
} Figure;

/* Equal figures may differ by this share, as they are sums in different orders. */
#define FIGURE_SLACK 1e-6

extern const Column figure_columns[FIGURE_COUNT];

/* A column's heading is short; this is for where there is room. */
const char *figure_name(Figure figure);

/* Whether the figure measures how long jobs had to wait, in one way or another. */
static inline bool figure_is_wait(Figure figure)
{
    return figure >= FIGURE_MEAN_WAIT && figure <= FIGURE_SLOWDOWN;
}

int figure_find(const char *key); /* "p95_wait_s"; or -1 */

typedef enum { BY_ALL, BY_PARTITION, BY_SIZE, BY_GPU_TYPE, BY_ACCOUNT, BY_USER, BY_COUNT } Grouping;

extern const Column grouping_columns[BY_COUNT];

/* The group of GPUs that have no type, and of jobs that got none and name none. */
#define UNTYPED_GPUS "any"

typedef struct {
    const char *name;             /* "all" under BY_ALL */
    double figures[FIGURE_COUNT]; /* NAN where there is none, as for the waits of no jobs */
} Group;
