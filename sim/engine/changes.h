/* Outages, arrivals and redefinitions, and restarts of the controller. */
#pragma once

#include "sim/engine/state.h"

void changes_apply(Engine *engine, const SiteChange *change);
void changes_restart(Engine *engine);

/* The pending jobs that a change concerns, in any of their components, are judged anew. */
typedef bool Concerns(const Entry *entry, const void *subject);
void changes_review_pending(Engine *engine, Concerns *concerns, const void *subject);

/* The live jobs in order of submission. */
GPtrArray *live_entries(const Engine *engine);
