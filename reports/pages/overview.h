/* What `run` prints, and how `report` begins. */
#pragma once

#include "model/check/anomaly.h"
#include "reports/figures/summary.h"

/* The notes of kind NOTE_DOUBT, from a NULL-terminated list. They come before any other finding. */
void overview_find_doubts(Document *document, const Notes *const *notes);

/* Lost and wasted work first, then waits and utilisation, overall, by partition and by GPU type. */
void overview_add_summary(Document *document, const Summary *summary);

/* `is_history` is for the policy `recorded`. `database` is the run's file, for the commands that
 * look into it; NULL if there is none. */
void overview_add_anomalies(Document *document, const AnomalyCounts *counts, bool is_history,
                            const char *database);

/* The notes of the site, the trace and the engine, in a NULL-terminated list. */
Table *overview_add_notes(Document *document, const Notes *const *notes);
