/* A cluster's plan that finds the same slots as the plain one, with indexes and caches. */
#pragma once

#include "sim/policy/backfill/plan.h"

/* The plain plan on a pool, and under --no-shortcuts. */
StartPlan *plan_new_fastest(Controller *ctld, PlanRules rules);
