/* The jobs that a backfill cycle has reached. Their planning can be put off, and mostly for good,
 * because one job bears on a later one in only three ways:
 *
 * - by its holds, if they are in one group: their usable nodes overlap, directly or through others;
 * - as an array, by the turns that its promised tasks take from a quota that they share;
 * - by its tests, of which the cycle has only so many.
 *
 * The agenda keeps bounds on the counts, and has jobs planned when the bounds leave a question
 * open. A job that is planned only after a later one has started may be planned wrongly, so nothing
 * may then depend on it. */
#pragma once

#include "sim/policy/shortcuts/quotas.h"

typedef struct Deferred Deferred;

/* Plans one job. It asks for each turn, and reports the tests that the turn took. */
typedef void (*Planner)(void *data, const QueueRow *row, int item);

Deferred *deferred_new(Quotas *quotas, Planner planner, void *data);
void deferred_free(Deferred *deferred);

/* A cycle begins. */
void deferred_reset(Deferred *deferred);

/* For a job whose quotas are not known to be spent. It takes from one to `most_turns` turns, each
 * of them one test unless it is `doubtful`. With several kinds of quota, a job that may take more
 * than one turn must be planned before the next is added. */
void deferred_add(Deferred *deferred, const QueueRow *row, int most_turns, bool doubtful);

/* Plans the first job left in the group of these nodes. False if there is none. */
bool deferred_plan_next(Deferred *deferred, const NodeSet *usable);
void deferred_plan_all(Deferred *deferred);

bool deferred_grants_turn(Deferred *deferred, int item);
void deferred_count_tests(Deferred *deferred, int tests);

/* Whether the jobs so far are sure to take that many tests; exact once all are planned. Has
 * doubtful jobs planned where the answer turns on them. */
bool deferred_has_taken(Deferred *deferred, int tests);
int deferred_most_tests(const Deferred *deferred);
