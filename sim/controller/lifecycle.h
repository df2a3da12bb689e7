/* A job from its start to its last record. */
#pragma once

#include "sim/controller/state.h"

/* Commits the placement. `limit_s` is the queue entry's, or less for a job with --time-min. */
void job_start(Controller *ctld, QueueEntry *entry, const Placement *placement, Starter starter,
               int limit_s);

/* Counts a pending job's `allocated` against its limits and licences, or with -1 takes it off
 * again, so that the components of a heterogeneous job are judged together. */
void job_count_tentatively(Controller *ctld, const QueueEntry *entry, int sign);

/* Makes a running job end at that time, in that state, unless it ends sooner. */
void job_end_by(Controller *ctld, JobRecord *record, Time time, JobState state);

/* Ends the attempt now. The nodes come free after the site's release delay, and the job is then
 * requeued if `to_requeue` says so. */
void job_stop(Controller *ctld, JobRecord *record, JobState state);
void job_release(Controller *ctld, JobRecord *record);

void job_suspend(Controller *ctld, JobRecord *record);
void job_resume(Controller *ctld, JobRecord *record);

/* Whether the job goes back into the queue when it is preempted or its node fails. */
bool job_is_requeueable(const Controller *ctld, const JobRecord *record);

/* Ends a job that holds nothing. The record is gone afterwards. */
void job_finish(Controller *ctld, JobRecord *record, JobState state);

void run_set_assoc(JobRun *run, const JobAssoc *assoc);
void run_begin_attempt(JobRun *run, Time now, Starter starter);
