/* Outages, arrivals and redefinitions, and restarts of the controller. */
#pragma once

#include "sim/engine/state.h"

void changes_apply(Engine *engine, const SiteChange *change);
void changes_restart(Engine *engine);

/* The live jobs in order of submission. */
GPtrArray *live_entries(const Engine *engine);
