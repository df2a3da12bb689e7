/* Turns what a trace shows of its jobs' past into their options and directives (model/job.h), so
 * that no rule of the controller looks at history. */
#pragma once

#include "workloads/trace.h"

/* The jobs must be in order of submission. */
void directives_settle(Trace *trace);
