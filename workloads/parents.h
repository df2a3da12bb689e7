/* When the record shows a job's --dependency to have been met. */
#pragma once

#include "workloads/trace.h"

typedef struct Parents Parents;

#define TIME_UNTOLD INT64_C(-1)

/* It indexes the trace only once it is asked. */
Parents *parents_new(const Trace *trace);
void parents_free(Parents *parents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parents, parents_free)

/* TIME_NEVER if a parent did not end as it had to, and TIME_UNTOLD if the trace lacks a parent or
 * its times. Jobs are asked about in the trace's order. */
Time parents_dependency_met(Parents *parents, const Job *job);
