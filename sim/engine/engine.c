/* The virtual clock: takes the next submission, event or timer until none is left. */
#include "sim/engine/admission.h"
#include "sim/engine/attempt.h"
#include "sim/engine/catalogue.h"
#include "sim/engine/changes.h"
#include "sim/engine/dependency.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/recorded.h"
#include "sim/engine/reservations.h"
#include "sim/engine/waiting.h"
#include "sim/policy/limits.h"
#include "sim/policy/policy.h"
#include "sim/policy/preemption.h"
#include "sim/policy/shares.h"

enum {
    SCENARIO_EPOCH = 1767600000, /* 2026-01-05T08:00:00 */
    SETTLING_S = 3,
};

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
        .licenses_in_use = g_new0(int64_t, site->license_count),
        .reservations = g_ptr_array_new(),
        .notes = notes_new(),
    };
    stock_init(&engine->entries, sizeof(Entry));
    stock_init(&engine->tickets, sizeof(Ticket));
    set_up_nodes(engine);
    engine->catalogue = catalogue_new(engine);
    engine->limits = limits_new(engine);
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
    limits_free(engine->limits);
    catalogue_free(engine->catalogue);
    g_clear_pointer(&engine->ledger, ledger_free);
    g_clear_pointer(&engine->allocator, allocator_free);
    stock_clear(&engine->entries);
    stock_clear(&engine->tickets);
    events_clear(&engine->events);
    notes_free(engine->notes);
    g_ptr_array_unref(engine->reservations);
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

Occupancy engine_occupancy(const Engine *engine)
{
    return engine->ledger ? engine->ledger->occupancy : NULL;
}

Time engine_now(const Engine *engine)
{
    return engine->now;
}

/* The controller starts now, unless it has already. */
static void boot(Engine *engine)
{
    const Site *site = engine->site;
    if (engine->origin != TIME_NEVER)
        return;
    engine->origin = engine->now;
    shares_boot(engine->shares);
    if (engine->options.policy->open)
        engine->scheduler = engine->options.policy->open(engine);
    for (int i = 0; i < site->reservation_count; i++)
        reservations_add(engine, &site->reservations[i]);
    for (int i = 0; i < site->change_count; i++) {
        if (site->changes[i].time <= engine->now)
            changes_apply(engine, &site->changes[i]);
        else
            events_add(&engine->events, site->changes[i].time, EVENT_SITE_CHANGE,
                       (SiteChange *)&site->changes[i]);
    }
    if (engine->options.restart_interval_s)
        events_add(&engine->events, engine->now + engine->options.restart_interval_s, EVENT_RESTART,
                   NULL);
}

static void advance(Engine *engine, Time time)
{
    engine->now = time;
    pool_advance(&engine->pool, time);
    if (time >= engine->next_priority_tick)
        shares_catch_up(engine->shares);
}

static void cancel_pending(Engine *engine, Entry *entry, JobState state)
{
    if (entry->phase == PHASE_FOLLOWING && !entry->previous_task)
        return; /* a later component goes with the first */
    for (Entry *next; entry; entry = next) {
        next = entry->next_component;
        job_finish(engine, entry, state);
    }
    policy_react(engine, TRIGGER_CHANGE);
}

static void tell_released(Engine *engine, JobState state)
{
    policy_react(engine,
                 state == JOB_COMPLETED || state == JOB_FAILED ? TRIGGER_RELEASE : TRIGGER_KILL);
}

static void end_job(Engine *engine, Entry *entry, JobState state)
{
    job_stop(engine, entry, state);
    if (entry->phase != PHASE_COMPLETING)
        tell_released(engine, state);
}

static void start_as_recorded(Engine *engine, Entry *entry)
{
    if (engine->options.policy->replays_history) {
        recorded_start(engine, entry);
    } else if (!attempt_start_as_recorded(engine, entry)) {
        notes_add(engine->notes, NOTE_ASSUMED,
                  "a job before --from found no room at its recorded start, so it queues");
        entry->recorded_start_event = 0;
        entry->keeps_eligible_time = entry->run.eligible != TIME_NEVER;
        g_queue_remove(&engine->over_submit_limit, entry);
        waiting_review(engine, entry, NULL);
        policy_react(engine, TRIGGER_SUBMISSION);
    }
}

/* The tasks of an array that become eligible together may share tickets again. */
static void reconsider(Engine *engine, Entry *entry)
{
    Entry *previous = engine->last_reconsidered;
    waiting_review(engine, entry,
                   previous && previous != entry && previous->run.sequence < entry->run.sequence
                       ? previous
                       : NULL);
    engine->last_reconsidered = entry;
    policy_react(engine, TRIGGER_SUBMISSION);
}

static void handle_job_event(Engine *engine, const Event *event)
{
    Entry *entry = event->subject;
    if (event->serial == entry->give_up_event) {
        const Job *job = entry->run.job;
        cancel_pending(engine, entry,
                       job->terms->deadline && engine->now < job->cancel &&
                               entry->run.reason != &reason_dependency_failed
                           ? JOB_DEADLINE
                           : JOB_CANCELLED);
    } else if (event->serial == entry->recorded_start_event) {
        start_as_recorded(engine, entry);
    } else if (event->serial != entry->awaited_event) {
        return;
    } else if (event_kind(event) == EVENT_RECONSIDER) {
        reconsider(engine, entry);
    } else if (event_kind(event) == EVENT_RELEASE) {
        JobState state = entry->run.state;
        job_release(engine, entry);
        tell_released(engine, state);
    } else if (engine->options.policy->replays_history) {
        recorded_end(engine, entry);
    } else {
        end_job(engine, entry, entry->outcome);
    }
}

static void handle(Engine *engine, const Event *event)
{
    switch (event_kind(event)) {
    case EVENT_SITE_CHANGE:
        changes_apply(engine, event->subject);
        break;
    case EVENT_RESERVATION_EDGE:
        reservations_expire(engine);
        policy_react(engine, TRIGGER_CHANGE);
        break;
    case EVENT_RESTART:
        changes_restart(engine);
        if (engine->running || engine->submitted < engine->expected)
            events_add(&engine->events, engine->now + engine->options.restart_interval_s,
                       EVENT_RESTART, NULL);
        break;
    default:
        handle_job_event(engine, event);
    }
}

/* Does the next thing that is due before `until`, and says whether there was one. */
static bool step(Engine *engine, Time until)
{
    Time event_time = events_next_time(&engine->events);
    bool timer_first = engine->wakes_first && engine->wake != TIME_NEVER;
    if (timer_first ? engine->wake <= MIN(event_time, until)
                    : engine->wake < MIN(event_time, until)) {
        advance(engine, engine->wake);
        engine->wake = TIME_NEVER;
        policy_react(engine, TRIGGER_TIMER);
        return true;
    }
    if (event_time >= until)
        return false;
    Event event = events_take(&engine->events);
    advance(engine, event.time);
    handle(engine, &event);
    return true;
}

static void run_until(Engine *engine, Time time)
{
    while (step(engine, time))
        continue;
    advance(engine, time);
}

/* Every user of the trace has a share from the start, and every awaited job is followed. */
static void foresee(Engine *engine, const Trace *trace)
{
    bool shares = shares_matter(engine->shares);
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
    engine->replaying = true;
    engine->expected = trace->job_count;
    engine->now = job->submit;
    boot(engine);
    foresee(engine, trace);
    for (int count; job < end; job += count) {
        count = submission_size(job, end);
        run_until(engine, job->submit);
        admit(engine, job, count, false);
        policy_react(engine, TRIGGER_SUBMISSION);
    }
    while (engine->live && step(engine, TIME_NEVER))
        continue;
    finish_all(engine);
}

/* `--immediate` gives way to any job that is already waiting for the same nodes. */
static bool others_are_ahead(const Engine *engine, const Entry *entry)
{
    g_autoptr(GPtrArray) live = live_entries(engine);
    for (guint i = 0; i < live->len; i++) {
        const Entry *other = live->pdata[i];
        if (other != entry && other->phase == PHASE_QUEUED &&
            other->run.reason->cause == CAUSE_QUEUE &&
            other->tickets->rank >= entry->tickets->rank &&
            nodeset_overlaps(other->run.partition->nodes, entry->run.partition->nodes))
            return true;
    }
    return false;
}

/* The controller tries such a job before it asks whether the empty cluster would take it, and its
 * greedy search sometimes succeeds only on a cluster that is partly in use. */
static void start_or_cancel(Engine *engine, Entry *entry)
{
    bool may_try = entry->phase == PHASE_QUEUED && !others_are_ahead(engine, entry);
    for (Ticket *ticket = entry->tickets; may_try && ticket; ticket = ticket->next) {
        entry->run.refusal = NULL;
        if (attempt_start(engine, ticket, NULL, STARTED_BY_MAIN, ticket->limit_s).result ==
            ATTEMPT_STARTED)
            return;
    }
    cancel_pending(engine, entry, entry->run.refusal ? JOB_REJECTED : JOB_CANCELLED);
}

void engine_submit(Engine *engine, const Job *jobs, int count, bool immediate)
{
    boot(engine);
    Entry *entry = admit(engine, jobs, count, immediate);
    if (entry && immediate)
        start_or_cancel(engine, entry);
    policy_react(engine, TRIGGER_SUBMISSION);
}

void engine_cancel(Engine *engine, const JobId *id)
{
    g_autoptr(GPtrArray) live = live_entries(engine);
    for (guint i = 0; i < live->len; i++) {
        Entry *entry = live->pdata[i];
        const JobId *own = &entry->run.job->id;
        if (entry->phase == PHASE_GONE || own->number != id->number ||
            (id->task != NOT_A_PART && own->task != id->task))
            continue;
        entry->to_requeue = false;
        if (entry->phase < PHASE_RUNNING)
            cancel_pending(engine, entry, JOB_CANCELLED);
        else if (entry->phase != PHASE_COMPLETING)
            end_job(engine, entry, JOB_CANCELLED);
    }
}

void engine_change(Engine *engine, const SiteChange *change)
{
    boot(engine);
    changes_apply(engine, change);
}

void engine_reserve(Engine *engine, const Reservation *reservation)
{
    boot(engine);
    reservations_add(engine, reservation);
}

void engine_restart(Engine *engine)
{
    changes_restart(engine);
}

void engine_sleep(Engine *engine, int seconds)
{
    boot(engine);
    run_until(engine, engine->now + seconds);
}

/* The timers stand still, so that the outcome does not depend on when a command came. */
void engine_settle(Engine *engine)
{
    boot(engine);
    for (int second = 0; second < SETTLING_S; second++) {
        uint64_t scheduled;
        do {
            while (events_next_time(&engine->events) <= engine->now) {
                Event event = events_take(&engine->events);
                handle(engine, &event);
            }
            scheduled = engine->events.scheduled;
            policy_react(engine, TRIGGER_SETTLE);
        } while (scheduled != engine->events.scheduled);
        advance(engine, engine->now + 1);
    }
    engine->wake = MAX(engine->wake, engine->now);
    g_autoptr(GPtrArray) live = live_entries(engine);
    for (guint i = 0; i < live->len; i++)
        if (((Entry *)live->pdata[i])->phase == PHASE_QUEUED)
            waiting_spread_reason(live->pdata[i]);
}
