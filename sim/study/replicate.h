/* Runs a stored run again under other seeds. */
#pragma once

#include "reports/figures/summary.h"
#include "reports/store/database.h"

/* A finished Summary for each of `count` seeds, in order; the array frees them. With `what_if` the
 * run is replayed as a what-if even if it was none, as it must be for a fair pairing with one. */
GPtrArray *replicate_stored_run(Database *database, int first_seed, int count, Grouping finest,
                                bool what_if, GError **error);

bool stored_run_is_what_if(Database *database);
