/* Puts every idle GPU-hour down to one cause. The total is exact; its parts come from the state of
 * the nodes and the queue at evenly spaced moments. docs/reports.md gives the rules. */
#pragma once

#include "reports/figures/curve.h"
#include "reports/store/stored.h"

/* A free GPU takes the first cause that applies. */
typedef enum {
    IDLE_DOWN,
    IDLE_RESERVED,
    IDLE_CAPPED,
    IDLE_HELD,
    IDLE_STRANDED,
    IDLE_FRAGMENTED,
    IDLE_LIMIT,
    IDLE_NO_DEMAND,
    IDLE_CAUSE_COUNT
} IdleCause;

/* GPU-hours of one type, or of all. */
typedef struct {
    const char *type; /* or NULL */
    double capacity, allocated, idle, causes[IDLE_CAUSE_COUNT];
} GpuHours;

typedef struct {
    GpuHours all, *types;
    int type_count; /* 0 for a history that does not say where its GPU jobs ran */
    int slice_count;
    struct {
        double time, gpus[IDLE_CAUSE_COUNT]; /* the means around that time */
    } slices[CHART_SLICES];
} IdleGpus;

typedef struct Idle Idle;

/* NULL if the cluster has no GPU. */
Idle *idle_new(const StoredRun *run);
void idle_free(Idle *idle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Idle, idle_free)

/* Each job comes before its waits. */
void idle_add_job(Idle *idle, const StoredJob *job);
void idle_add_wait(Idle *idle, int64_t job, const ReasonTime *spent);
void idle_add_share(Idle *idle, const StoredShare *share);

/* The result lasts as long as `idle`. */
const IdleGpus *idle_finish(Idle *idle, double allocated_hours);
