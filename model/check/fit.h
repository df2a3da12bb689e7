/* Does a job fit? "Yes" comes with a placement that meets every option, and "never" with a reason
 * that no search could get round. In the cases between, the checker claims nothing. */
#pragma once

#include "model/check/ledger.h"

/* Whether to imagine a running job gone. */
typedef bool (*Gone)(const void *self, const JobRun *run);

typedef struct {
    const NodeSet *nodes; /* to choose from */
    Gone gone;            /* or NULL */
    const void *self;
} FitQuery;

/* Fills in the ask's `impossible` and `slice`, unless that is done. */
void fit_judge(const Cluster *cluster, Ask *ask);

/* A placement on nodes that each take the ask's slice, for g_free; or NULL. */
Placement *fit_find(const CheckerLedger *ledger, const Ask *ask, const FitQuery *query);
