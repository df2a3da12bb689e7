/* Runs a stored run again under other seeds. */
#pragma once

#include "reports/figures/summary.h"
#include "reports/store/database.h"

/* A finished Summary for each of `count` seeds, in order; the array frees them. `period` is as in
 * ReplayOptions, and `watchers` has an observer for each seed, or is NULL. */
GPtrArray *replicate_stored_run(Database *database, int first_seed, int count, Period period,
                                const Observer *watchers, GError **error);
