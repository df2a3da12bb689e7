/* From when a pending job gains age. Under MaxJobsAccrue and its kin only so many jobs and array
 * tasks do at once, and the others wait for their turn, whatever their priority. */
#pragma once

#include "sim/controller/state.h"

Accrual *accrual_new(Controller *ctld);
void accrual_free(Accrual *accrual);

/* The job has become eligible. Sets its `accrues_from`, to TIME_NEVER until its turn comes. */
void accrual_add(Accrual *accrual, JobRecord *record);

/* The job stops waiting for its turn, if it does. Call it before the job leaves its array's queue
 * entries.
 */
void accrual_withdraw(Accrual *accrual, JobRecord *record);

/* The job gives up its place, if it has one, to whoever's turn it is. */
void accrual_release(Accrual *accrual, JobRecord *record);

/* Lets in those for whom there is room, as after a limit is raised. */
void accrual_admit(Accrual *accrual);
