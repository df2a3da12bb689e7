/* Reads back which cores and GPUs a job held, from the texts of the view `placements`. */
#pragma once

#include "reports/store/stored.h"

CoreSet holding_cores(const StoredKind *kind, const StoredShare *holding);

/* Whole or in part, by their place in the kind's `gpus`. */
CoreSet holding_gpus(const StoredKind *kind, const StoredShare *holding);
