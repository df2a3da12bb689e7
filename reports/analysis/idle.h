/* Puts every idle GPU-hour down to one cause. The total is exact; its parts come from the state of
 * the nodes and the queue at evenly spaced moments. docs/reports.md gives the rules. */
#pragma once

#include "reports/store/stored.h"

typedef struct Idle Idle;

/* NULL if the cluster has no GPU. */
Idle *idle_new(const StoredRun *run);
void idle_free(Idle *idle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Idle, idle_free)

/* Each job comes before its waits. */
void idle_add_job(Idle *idle, const StoredJob *job);
void idle_add_wait(Idle *idle, int64_t job, const ReasonTime *spent);
void idle_add_share(Idle *idle, const Holding *share);

/* `figures` are the whole run's. */
void idle_describe(Idle *idle, Document *document, const double *figures);
