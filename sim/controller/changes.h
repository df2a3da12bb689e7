/* Outages, arrivals and redefinitions, and restarts of the controller. */
#pragma once

#include "sim/controller/state.h"

void changes_apply(Controller *ctld, const SiteChange *change);
void changes_restart(Controller *ctld);

/* The pending jobs that a change concerns, in any of their components, are judged anew. */
typedef bool Concerns(const JobRecord *record, const void *subject);
void changes_review_pending(Controller *ctld, Concerns *concerns, const void *subject);

/* The live jobs in order of submission. */
GPtrArray *live_records(const Controller *ctld);
