/* The controller in virtual time: it takes jobs, lets a policy start them and tells observers. */
#pragma once

#include "model/alloc/alloc.h"
#include "model/run.h"

typedef struct Engine Engine;
typedef struct Policy Policy;

const Policy *policy_find(const char *name, GError **error);

typedef struct {
    const Policy *policy;
    const AllocStages *stages; /* NULL unless defects replace some */
    bool no_shortcuts;
    Time from, to;          /* jobs submitted in [from, to) count; zeroed, all do */
    int restart_interval_s; /* a replay restarts the controller this often; 0: never */
} EngineOptions;

Engine *engine_new(const Site *site, const EngineOptions *options);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

/* Observers hear of each event in the order in which they were added. */
void engine_observe(Engine *engine, const Observer *observer);

/* Runs the whole trace, until every job has finished or can never start. */
void engine_replay(Engine *engine, const Trace *trace);

/* What the run had to assume. */
const Notes *engine_notes(const Engine *engine);

/* The rest drives a run command by command, as a scenario does. */

Time engine_now(const Engine *engine);

/* One submission: a job, or all its tasks or components, which must outlive the engine. Under
 * `immediate`, a job that would have to wait finishes as JOB_CANCELLED without having started. */
void engine_submit(Engine *engine, const Job *jobs, int count, bool immediate);

/* With NOT_A_PART as its task, an id stands for the whole array. */
void engine_cancel(Engine *engine, const JobId *id);

/* Both arguments must outlive the engine. */
void engine_change(Engine *engine, const SiteChange *change);
void engine_reserve(Engine *engine, const Reservation *reservation);

/* Lets time pass, with the schedulers on their usual timers. */
void engine_sleep(Engine *engine, int seconds);

/* Runs the schedulers until nothing changes, and lets a few seconds pass. */
void engine_settle(Engine *engine);

/* A restart or reconfigure: the ledgers are thrown away and rebuilt from the running jobs. */
void engine_restart(Engine *engine);
