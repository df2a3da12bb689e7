/* Why a job got the nodes, cores and GPUs that it got, told from what was free when it started. */
#pragma once

#include "reports/store/stored.h"

/* `holdings` are from holdings_around. */
void choice_describe(Document *document, const StoredRun *run, const StoredJob *job,
                     const GArray *holdings);
