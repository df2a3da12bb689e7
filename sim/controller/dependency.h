/* --dependency: jobs that wait for others. */
#pragma once

#include "sim/controller/state.h"

typedef enum { DEPENDENCY_MET, DEPENDENCY_OPEN, DEPENDENCY_FAILED } DependencyState;

Dependencies *dependencies_new(Controller *ctld);
void dependencies_free(Dependencies *dependencies);

/* Where all submissions are known in advance, only the jobs that one of them waits for need be
 * followed. */
void dependencies_follow_only_foreseen(Dependencies *dependencies);
void dependencies_foresee(Dependencies *dependencies, const Job *job);

/* Gives the job its `dependency`. Returns why the job is refused, if it is. */
Refusal dependencies_attach(Dependencies *dependencies, JobRecord *record);

/* `next_due` is when the next delay of an after:ID+MINUTES runs out, or TIME_NEVER. */
DependencyState dependency_state(JobRecord *record, Time now, Time *next_due);

/* Each has the jobs that wait for this one reconsidered. */
void dependencies_submitted(Dependencies *dependencies, JobRecord *record);
void dependencies_started(Dependencies *dependencies, const JobRecord *record);
void dependencies_released(Dependencies *dependencies, const JobRecord *record);
void dependencies_finished(Dependencies *dependencies, JobRecord *record);
