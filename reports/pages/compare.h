/* Two runs side by side. */
#pragma once

#include "reports/store/stored.h"

typedef struct {
    const StoredRun *run;
    GPtrArray *replicates; /* a Summary by user for each seed, the same in both; or NULL */
} Side;

Document *compare_runs(const Side *a, const Side *b, GError **error);
