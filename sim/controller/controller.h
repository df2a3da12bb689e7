/* The controller in virtual time: it takes jobs, lets a policy start them and tells observers. */
#pragma once

#include "model/alloc/alloc.h"
#include "model/run.h"

typedef struct Controller Controller;
typedef struct Policy Policy;

typedef struct {
    const Policy *policy;
    const AllocStages *stages; /* NULL unless defects replace some */
    bool no_shortcuts;
    Time from, to;          /* jobs submitted in [from, to) count; zeroed, all do */
    int restart_interval_s; /* a replay restarts the controller this often; 0: never */
} ControllerOptions;

Controller *controller_new(const Site *site, const ControllerOptions *options);
void controller_free(Controller *ctld);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Controller, controller_free)

/* Observers hear of each event in the order in which they were added. */
void controller_observe(Controller *ctld, const Observer *observer);

/* Runs the whole trace, until every job has finished or can never start. */
void controller_replay(Controller *ctld, const Trace *trace);

/* What the run had to assume; a policy may add to them. */
Notes *controller_notes(const Controller *ctld);
Time controller_now(const Controller *ctld);

/* The rest drives a run command by command, as a scenario does. */

/* One submission: a job, or all its tasks or components, which must outlive the controller. Under
 * `immediate`, a job that would have to wait finishes as JOB_CANCELLED without having started. */
void controller_submit(Controller *ctld, const Job *jobs, int count, bool immediate);

/* With NOT_A_PART as its task, an id stands for the whole array. */
void controller_cancel(Controller *ctld, const JobId *id);

/* Both arguments must outlive the controller. */
void controller_change(Controller *ctld, const SiteChange *change);
void controller_reserve(Controller *ctld, const Reservation *reservation);

/* Lets time pass, with the schedulers on their usual timers. */
void controller_sleep(Controller *ctld, int seconds);

/* Runs the schedulers until nothing changes, and lets a few seconds pass. */
void controller_settle(Controller *ctld);

/* A restart or reconfigure: the ledgers are thrown away and rebuilt from the running jobs. */
void controller_restart(Controller *ctld);
