/* The jobs that a backfill cycle has reached. Testing them can be put off, mostly for good, because
 * a job that does not start affects a later one in only three ways:
 *
 * - by its reservation, if their usable nodes overlap, directly or through other jobs' ("a group");
 * - as an array, whose reserved tasks each use up a quota that they share;
 * - by counting towards bf_max_job_test.
 *
 * This keeps bounds on the counts, and tests jobs when the bounds leave a question open. A job that
 * is tested after a later one has started may get the wrong slot, so nothing may depend on it. */
#pragma once

#include "sim/policy/backfill/backfill.h"

typedef struct Deferred Deferred;

Deferred *deferred_new(Backfill *backfill);
void deferred_free(Deferred *deferred);

/* A cycle begins; and then, before any job is added, the running jobs get their reservations. */
void deferred_reset(Deferred *deferred);
void deferred_reserve_running_jobs(Deferred *deferred);

/* Whether one of the job's quotas is known to be used up. */
bool deferred_is_over_quota(Deferred *deferred, const QueueRow *row);

/* For the next job that is not over its quota. False if the cycle skips it. */
bool deferred_add(Deferred *deferred, const QueueRow *row);

/* Tests the first job left in the group of these nodes. False if there is none. */
bool deferred_test_next(Deferred *deferred, const NodeSet *usable);
void deferred_test_all(Deferred *deferred);

/* Whether the cycle is sure to end before the next job. It may test jobs to find out. */
bool deferred_cycle_is_over(Deferred *deferred);

/* The most that the jobs so far can count towards bf_max_job_test. */
int deferred_most_tests(const Deferred *deferred);
