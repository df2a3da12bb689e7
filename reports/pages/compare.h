/* Two runs side by side. */
#pragma once

#include "reports/analysis/comparison.h"

/* `settings` holds the Differences of the two configurations; NULL if they are not known. */
Document *compare_runs(const Comparison *comparison, const GArray *settings);
