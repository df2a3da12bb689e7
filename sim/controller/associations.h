/* Finds the association and QOS under which a user's jobs run. */
#pragma once

#include "sim/controller/state.h"

typedef struct JobAssocs JobAssocs;

JobAssocs *assocs_new(Controller *ctld);
void assocs_free(JobAssocs *assocs);

const JobAssoc *assocs_get(JobAssocs *assocs, const Terms *terms, const Partition *partition);
