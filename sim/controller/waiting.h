/* A pending job's way into the queue and out of it. */
#pragma once

#include "sim/controller/state.h"

/* Queues a pending job if it has become eligible. `previous` is the task
 * submitted just before it, whose queue entries it may share; or NULL. */
void waiting_review(Controller *ctld, JobRecord *record, JobRecord *previous);

/* Has the job reviewed within this second, if it still waits for a dependency. */
void waiting_reconsider_soon(Controller *ctld, JobRecord *record);

/* Takes a pending job out of the queue, and its queue entries from it. */
void waiting_leave(Controller *ctld, JobRecord *record);

/* The same for a job that is to get new queue entries, and keeps its age. */
void waiting_drop_entries(Controller *ctld, JobRecord *record);

/* Takes a job out of the queue for good, with the tasks and components that wait with it. They stay
 * pending until they are cancelled. */
void waiting_step_aside(Controller *ctld, JobRecord *record);

/* After a job has gone: reviews those that a submit limit kept out of the queue. */
void waiting_retry_over_limit(Controller *ctld);

/* Brings the reasons of tasks that share queue entries up to date. */
void waiting_spread_reason(JobRecord *first);
