/* A job from its start to its last record. */
#pragma once

#include "sim/engine/state.h"

/* Commits the placement. `limit_s` is the ticket's, or less for a job with --time-min. */
void job_start(Engine *engine, Ticket *ticket, const Placement *placement, Starter starter,
               int limit_s);

/* Counts a pending job's `tenant` against its limits and licences, or with -1 takes it off again,
 * so that the components of a heterogeneous job are judged together. */
void job_pencil_use(Engine *engine, const Ticket *ticket, int sign);

/* Makes a running job end at that time, in that state, unless it ends sooner. */
void job_end_by(Engine *engine, Entry *entry, Time time, JobState state);

/* Ends the attempt now. The nodes come free after the site's release delay, and the job is then
 * requeued if `to_requeue` says so. */
void job_stop(Engine *engine, Entry *entry, JobState state);
void job_release(Engine *engine, Entry *entry);

void job_suspend(Engine *engine, Entry *entry);
void job_resume(Engine *engine, Entry *entry);

/* Whether the job goes back into the queue when it is preempted or its node fails. */
bool job_is_requeueable(const Engine *engine, const Entry *entry);

/* Ends a job that holds nothing. The entry is gone afterwards. */
void job_finish(Engine *engine, Entry *entry, JobState state);

void run_set_contract(JobRun *run, const Contract *contract);
void run_begin_attempt(JobRun *run, Time now, Starter starter);
