/* What a backfill cycle does with a job when its turn comes: start it, or promise it a start. */
#pragma once

#include "sim/policy/backfill/plan.h"
#include "sim/policy/shortcuts/deferred.h"

typedef struct {
    Controller *ctld;
    const BackfillSettings *settings;
    Plan *plan;
    Quotas quotas;
    Deferred *deferred;
    int max_tested;
    int orderless_tests; /* from this many on, jobs are planned as they are reached */
    uint64_t number;     /* counts cycles from 1 */
    int started, held;
    bool over;
} Cycle;

void cycle_init(Cycle *cycle, Controller *ctld);
void cycle_clear(Cycle *cycle);

void cycle_begin(Cycle *cycle);
void cycle_end(Cycle *cycle);

/* Under bf_running_job_reserve, reserves the nodes of running jobs. Before any job is reached. */
void cycle_reserve_running(Cycle *cycle);

/* Puts the job on the agenda, unless the cycle skips it. Not for one whose quotas are spent. */
bool cycle_reach(Cycle *cycle, const QueueRow *row);

/* Whether it is sure to end before the next job. It may have jobs planned to find out. */
bool cycle_is_over(Cycle *cycle);
