/* Gives back the inputs of a run from its database, to run them again. */
#pragma once

#include "configs/config.h"
#include "reports/store/database.h"
#include "workloads/trace.h"

/* Begins the stored names of the files that a proposal took the place of. */
#define ORIGINAL_FILE_PREFIX "before the proposal: "

/* From the stored files and the options "set" and "timezone". */
Site *restore_site(Database *database, GError **error);

/* The jobs as the engine was given them, so jobs[i] has the sequence number i. */
Trace *restore_trace(Database *database, GError **error);
