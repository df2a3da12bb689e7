/* Sets a run up, feeds it a trace, and takes it down. */
#include "sim/engine/admission.h"
#include "sim/engine/catalogue.h"
#include "sim/engine/changes.h"
#include "sim/engine/clock.h"
#include "sim/engine/dependency.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/reservations.h"
#include "sim/policy/accrual.h"
#include "sim/policy/limits.h"
#include "sim/policy/policy.h"
#include "sim/policy/preemption.h"
#include "sim/policy/shares.h"

enum { SCENARIO_EPOCH = 1767600000 }; /* 2026-01-05T08:00:00 */

static void set_up_nodes(Engine *engine)
{
    const Cluster *cluster = engine->cluster;
    engine->up = nodeset_new(cluster->node_count);
    engine->present = nodeset_dup(engine->up);
    engine->scratch_up = nodeset_dup(engine->up);
    engine->scratch_available = nodeset_dup(engine->up);
    for (int node = 0; node < cluster->node_count; node++) {
        if (cluster->nodes[node].state == NODE_UP)
            nodeset_add(engine->up, node);
        if (cluster->nodes[node].state != NODE_ABSENT)
            nodeset_add(engine->present, node);
    }
    engine->partitions = g_new(const Partition *, cluster->partition_count);
    for (int i = 0; i < cluster->partition_count; i++)
        engine->partitions[i] = &cluster->partitions[i];
    if (cluster->is_pool) {
        engine->pool.free = cluster->nodes[0].kind->cpus;
    } else {
        engine->allocator = allocator_new(engine->site, engine->options.stages, engine->shortcuts);
        engine->ledger = ledger_new(cluster);
    }
}

Engine *engine_new(const Site *site, const EngineOptions *options)
{
    Engine *engine = g_new(Engine, 1);
    *engine = (Engine){
        .site = site,
        .cluster = &site->cluster,
        .options = *options,
        .shortcuts = !options->no_shortcuts,
        .now = SCENARIO_EPOCH,
        .origin = TIME_NEVER,
        .wake = TIME_NEVER,
        .accounts_modified_at = INT64_MIN,
        .licenses_in_use = g_new0(int64_t, site->license_count),
        .backlogs = g_ptr_array_new(),
        .reservations = g_ptr_array_new(),
        .notes = notes_new(),
    };
    stock_init(&engine->entries, sizeof(Entry));
    stock_init(&engine->tickets, sizeof(Ticket));
    set_up_nodes(engine);
    engine->catalogue = catalogue_new(engine);
    engine->limits = limits_new(engine);
    engine->accrual = accrual_new(engine);
    engine->shares = shares_new(engine);
    engine->dependencies = dependencies_new(engine);
    engine->preemption = preemption_open(engine);
    return engine;
}

static void finish_all(Engine *engine)
{
    g_autoptr(GPtrArray) live = live_entries(engine);
    for (guint i = 0; i < live->len; i++) {
        Entry *entry = live->pdata[i];
        g_free((Placement *)(engine->ledger ? entry->tenant.placement : NULL));
        job_finish(engine, entry, JOB_PENDING);
    }
}

void engine_free(Engine *engine)
{
    engine->observer_count = 0;
    finish_all(engine);
    if (engine->scheduler)
        engine->options.policy->close(engine->scheduler);
    preemption_close(engine->preemption);
    dependencies_free(engine->dependencies);
    shares_free(engine->shares);
    accrual_free(engine->accrual);
    limits_free(engine->limits);
    catalogue_free(engine->catalogue);
    g_clear_pointer(&engine->ledger, ledger_free);
    g_clear_pointer(&engine->allocator, allocator_free);
    stock_clear(&engine->entries);
    stock_clear(&engine->tickets);
    events_clear(&engine->events);
    notes_free(engine->notes);
    g_ptr_array_unref(engine->backlogs);
    reservations_close(engine);
    void *blocks[] = {
        engine->pool.steps, engine->licenses_in_use, engine->partitions,        engine->up,
        engine->present,    engine->scratch_up,      engine->scratch_available, engine};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

void engine_observe(Engine *engine, const Observer *observer)
{
    g_assert(engine->observer_count < MAX_OBSERVERS);
    engine->observers[engine->observer_count++] = *observer;
}

const Notes *engine_notes(const Engine *engine)
{
    return engine->notes;
}

Time engine_now(const Engine *engine)
{
    return engine->now;
}

/* Every user of the trace has a share from the start, and every awaited job is followed. */
static void foresee(Engine *engine, const Trace *trace)
{
    bool shares = shares_matter(engine->shares);
    dependencies_follow_only_foreseen(engine->dependencies);
    for (const Job *job = trace->jobs; job < trace->jobs + trace->job_count; job++) {
        if (shares && (job == trace->jobs || job->terms != job[-1].terms))
            catalogue_standing(engine->catalogue, job->terms);
        if (job->terms->dependency)
            dependencies_foresee(engine->dependencies, job);
    }
}

static int submission_size(const Job *jobs, const Job *end)
{
    const Job *job = jobs + 1;
    if (jobs->id.task == NOT_A_PART && jobs->id.component == NOT_A_PART)
        return 1;
    while (job < end && job->submit == jobs->submit && job->id.number == jobs->id.number &&
           !g_strcmp0(job->id.text, jobs->id.text) &&
           (job->id.task == NOT_A_PART) == (jobs->id.task == NOT_A_PART))
        job++;
    return (int)(job - jobs);
}

void engine_replay(Engine *engine, const Trace *trace)
{
    if (!trace->job_count)
        return;
    const Job *job = trace->jobs, *end = job + trace->job_count;
    engine->expected = trace->job_count;
    engine->now = job->submit;
    clock_boot(engine);
    foresee(engine, trace);
    for (int count; job < end; job += count) {
        count = submission_size(job, end);
        clock_run_until(engine, job->submit);
        admit(engine, job, count, false);
        policy_react(engine, TRIGGER_SUBMISSION);
    }
    while (engine->live && clock_step(engine, TIME_NEVER))
        continue;
    finish_all(engine);
}
