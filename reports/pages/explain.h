/* One job's story. Each function gives NULL if the run has no such job. */
#pragma once

#include "reports/store/stored.h"

/* Why it waited, what held it, and why it ran where it did. */
Document *explain_job(const StoredRun *run, const char *job_id, GError **error);

/* Only where it ran: `report --job`. */
Document *explain_placement(const StoredRun *run, const char *job_id, GError **error);
