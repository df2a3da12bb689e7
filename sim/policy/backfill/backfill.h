/* Slurm's backfill scheduler. */
#pragma once

#include "sim/policy/backfill/plan.h"
#include "sim/policy/queue.h"
#include "sim/policy/quota.h"

enum { BACKFILL_QUOTAS = 4 };

typedef struct {
    Controller *ctld;
    const Site *site;
    StartPlan *plan;
    int max_tests;
    /* The rest counts within one cycle. */
    Quota quotas[BACKFILL_QUOTAS]; /* bf_max_job_user and its kin: those that are set */
    int quota_count;
    Quota reservation_quota;   /* bf_job_part_count_reserve */
    GHashTable *reserved_jobs; /* under bf_one_resv_per_job */
    int tests, started, reserved;
    bool over;
} Backfill;

Backfill *backfill_new(Controller *ctld, StartPlan *(*new_plan)(Controller *ctld, PlanRules rules));
void backfill_free(Backfill *self);

/* One cycle, with no shortcut. */
void backfill_run(Backfill *self, const Queue *queue);

/* The rest are its steps. The shortcuts take the same ones, for fewer jobs. */

typedef enum { SKIP_JOB, ONLY_COUNT_JOB, TEST_JOB } Treatment;
typedef enum { TEST_CHANGED_NOTHING, TEST_STARTED, TEST_RESERVED } TestOutcome;

void backfill_begin(Backfill *self);
int backfill_reserve_running_jobs(Backfill *self); /* returns how many */
Treatment backfill_treatment(const Backfill *self, const QueueEntry *entry);
TestOutcome backfill_test(Backfill *self, QueueEntry *entry);

/* Whether to go on to an array's next task, if any, once so many have reservations. */
bool backfill_reserves_task(const Backfill *self, const JobRecord *task, int reserved);
