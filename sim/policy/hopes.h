/* Which jobs backfill could start, as far as room, limits, quotas and the holds so far tell. More
 * holds and starts give no job new hope. */
#pragma once

#include "sim/policy/plan.h"
#include "sim/policy/quotas.h"

typedef struct Hopes Hopes;

Hopes *hopes_new(const Queue *queue, Plan *plan, Quotas *quotas);
void hopes_free(Hopes *hopes);

/* A cycle begins, or a job has been preempted. */
void hopes_renew(Hopes *hopes);

/* The first such place in the queue from `at` on; or the queue's length. */
int hopes_next(Hopes *hopes, int at);
