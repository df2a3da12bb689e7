/* Sets a run up, feeds it a trace, and takes it down. */
#include "sim/controller/accrual.h"
#include "sim/controller/admission.h"
#include "sim/controller/catalogue.h"
#include "sim/controller/changes.h"
#include "sim/controller/dependency.h"
#include "sim/controller/event_loop.h"
#include "sim/controller/lifecycle.h"
#include "sim/controller/limits.h"
#include "sim/controller/preemption.h"
#include "sim/controller/priority.h"
#include "sim/controller/reservations.h"
#include "sim/controller/shares.h"

enum { SCENARIO_EPOCH = 1767600000 }; /* 2026-01-05T08:00:00 */

static void set_up_nodes(Controller *ctld)
{
    const Cluster *cluster = ctld->cluster;
    ctld->up = nodeset_new(cluster->node_count);
    ctld->present = nodeset_dup(ctld->up);
    ctld->scratch_up = nodeset_dup(ctld->up);
    ctld->scratch_available = nodeset_dup(ctld->up);
    for (int node = 0; node < cluster->node_count; node++) {
        if (cluster->nodes[node].state == NODE_UP)
            nodeset_add(ctld->up, node);
        if (cluster->nodes[node].state != NODE_ABSENT)
            nodeset_add(ctld->present, node);
    }
    ctld->partitions = g_new(const Partition *, cluster->partition_count);
    for (int i = 0; i < cluster->partition_count; i++)
        ctld->partitions[i] = &cluster->partitions[i];
    ctld->machine = cluster->is_pool ? &machine_pool : &machine_cluster;
    ctld->machine->open(ctld);
}

Controller *controller_new(const Site *site, const ControllerOptions *options)
{
    Controller *ctld = g_new(Controller, 1);
    *ctld = (Controller){
        .site = site,
        .cluster = &site->cluster,
        .options = *options,
        .status = {options->policy, !options->no_shortcuts, .boot_time = TIME_NEVER},
        .clock = {SCENARIO_EPOCH, .timer = TIME_NEVER},
        .accounts_modified_at = INT64_MIN,
        .licenses_in_use = g_new0(int64_t, site->license_count),
        .backlogs = g_ptr_array_new(),
        .reservations = g_ptr_array_new(),
        .notes = notes_new(),
    };
    slab_init(&ctld->records, sizeof(JobRecord));
    slab_init(&ctld->entries, sizeof(QueueEntry));
    set_up_nodes(ctld);
    ctld->catalogue = catalogue_new(ctld);
    ctld->limits = limits_new(ctld);
    ctld->accrual = accrual_new(ctld);
    ctld->shares = shares_new(ctld);
    ctld->priorities = priorities_new(ctld);
    ctld->dependencies = dependencies_new(ctld);
    ctld->preemption = preemption_open(ctld);
    return ctld;
}

static void finish_all(Controller *ctld)
{
    g_autoptr(GPtrArray) live = live_records(ctld);
    for (guint i = 0; i < live->len; i++) {
        JobRecord *record = live->pdata[i];
        if (record->allocated.placement)
            ctld->machine->release(ctld, record);
        job_finish(ctld, record, JOB_PENDING);
    }
}

void controller_free(Controller *ctld)
{
    ctld->observer_count = 0;
    finish_all(ctld);
    if (ctld->scheduler)
        ctld->options.policy->close(ctld->scheduler);
    preemption_close(ctld->preemption);
    dependencies_free(ctld->dependencies);
    priorities_free(ctld->priorities);
    shares_free(ctld->shares);
    accrual_free(ctld->accrual);
    limits_free(ctld->limits);
    catalogue_free(ctld->catalogue);
    ctld->machine->close(ctld);
    slab_clear(&ctld->records);
    slab_clear(&ctld->entries);
    events_clear(&ctld->clock.events);
    notes_free(ctld->notes);
    g_ptr_array_unref(ctld->backlogs);
    reservations_close(ctld);
    void *blocks[] = {ctld->licenses_in_use, ctld->partitions,        ctld->up, ctld->present,
                      ctld->scratch_up,      ctld->scratch_available, ctld};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

void controller_observe(Controller *ctld, const Observer *observer)
{
    g_assert(ctld->observer_count < MAX_OBSERVERS);
    ctld->observers[ctld->observer_count++] = *observer;
}

/* Every user of the trace has a share from the start, and every awaited job is followed. */
static void foresee(Controller *ctld, const Trace *trace)
{
    bool shares = shares_matter(ctld->shares);
    dependencies_follow_only_foreseen(ctld->dependencies);
    for (const Job *job = trace->jobs; job < trace->jobs + trace->job_count; job++) {
        if (shares && (job == trace->jobs || job->terms != job[-1].terms))
            catalogue_resolve(ctld->catalogue, job->terms);
        if (job->terms->dependency)
            dependencies_foresee(ctld->dependencies, job);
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

void controller_replay(Controller *ctld, const Trace *trace)
{
    if (!trace->job_count)
        return;
    const Job *job = trace->jobs, *end = job + trace->job_count;
    ctld->expected = trace->job_count;
    ctld->clock.now = job->submit;
    event_loop_boot(ctld);
    foresee(ctld, trace);
    for (int count; job < end; job += count) {
        count = submission_size(job, end);
        event_loop_run_until(ctld, job->submit);
        admit(ctld, job, count, false);
        policy_react(ctld, TRIGGER_SUBMISSION);
    }
    while (ctld->status.live && event_loop_step(ctld, TIME_NEVER))
        continue;
    finish_all(ctld);
}
