/* What the controller checks when a job is submitted. */
#pragma once

#include "sim/controller/state.h"

/* One submission. Each job is rejected, or left pending. Returns the first, unless rejected. */
JobRecord *admit(Controller *ctld, const Job *jobs, int count, bool immediate);
