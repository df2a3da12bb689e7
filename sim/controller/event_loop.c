#include "sim/controller/event_loop.h"

#include "sim/controller/backlog.h"
#include "sim/controller/changes.h"
#include "sim/controller/lifecycle.h"
#include "sim/controller/recorded.h"
#include "sim/controller/reservations.h"
#include "sim/controller/shares.h"
#include "sim/controller/waiting.h"

void event_loop_boot(Controller *ctld)
{
    const Site *site = ctld->site;
    if (ctld->status.boot_time != TIME_NEVER)
        return;
    ctld->status.boot_time = ctld->clock.now;
    shares_boot(ctld->shares);
    if (ctld->options.policy->open)
        ctld->scheduler = ctld->options.policy->open(ctld);
    reservations_boot(ctld);
    for (int i = 0; i < site->change_count; i++) {
        if (site->changes[i].time <= ctld->clock.now)
            changes_apply(ctld, &site->changes[i]);
        else
            schedule_event(ctld, site->changes[i].time, EVENT_SITE_CHANGE, &site->changes[i]);
    }
    if (ctld->options.restart_interval_s)
        schedule_event(ctld, ctld->clock.now + ctld->options.restart_interval_s, EVENT_RESTART,
                       NULL);
}

void event_loop_advance(Controller *ctld, Time time)
{
    ctld->clock.now = time;
    pool_advance(&ctld->pool, time);
    if (time >= ctld->next_priority_calc)
        shares_catch_up(ctld->shares);
}

void job_cancel_pending(Controller *ctld, JobRecord *record, JobState state)
{
    for (JobRecord *part = record_leader(record), *next; part; part = next) {
        next = part->next_component;
        job_finish(ctld, part, state);
    }
    policy_react(ctld, TRIGGER_CHANGE);
}

static void tell_released(Controller *ctld, JobState state)
{
    policy_react(ctld,
                 state == JOB_COMPLETED || state == JOB_FAILED ? TRIGGER_RELEASE : TRIGGER_KILL);
}

void job_end(Controller *ctld, JobRecord *record, JobState state)
{
    record->to_requeue |= state == JOB_REQUEUED;
    job_stop(ctld, record, state);
    if (record->phase != PHASE_COMPLETING)
        tell_released(ctld, state);
}

static bool starts_on(Controller *ctld, QueueEntry *entry, const NodeSet *nodes)
{
    return controller_try_start(ctld, entry, nodes, STARTED_AS_RECORDED, entry->limit_s).status ==
           START_DONE;
}

/* Starts a job of the warm-up now, on its recorded nodes if they have room. */
static bool try_start_as_recorded(Controller *ctld, JobRecord *record)
{
    QueueEntry *entry = record->entries;
    const char *nodelist = job_first_work(record->run.job)->nodelist;
    if (!entry)
        return false;
    g_autoptr(NodeSet) nodes = nodelist ? cluster_parse_nodes(ctld->cluster, nodelist, NULL) : NULL;
    for (QueueEntry *other = entry; nodes && other; other = other->next)
        if ((other == entry || entry_is_magnetic(other)) && starts_on(ctld, other, nodes))
            return true;
    return starts_on(ctld, entry, NULL);
}

static void start_as_recorded(Controller *ctld, JobRecord *record)
{
    if (ctld->options.policy->replays_history) {
        recorded_start(ctld, record);
    } else if (!try_start_as_recorded(ctld, record)) {
        notes_add(ctld->notes, NOTE_ASSUMED,
                  "a job before --from found no room at its recorded start, so it queues");
        record->recorded_start_event = 0;
        backlog_remove(ctld, record);
        waiting_review(ctld, record, NULL);
        policy_react(ctld, TRIGGER_SUBMISSION);
    }
}

/* The tasks of an array that become eligible together may share queue entries again. */
static void reconsider(Controller *ctld, JobRecord *record)
{
    JobRecord *previous = ctld->last_reconsidered;
    waiting_review(ctld, record,
                   previous && previous != record && previous->run.sequence < record->run.sequence
                       ? previous
                       : NULL);
    ctld->last_reconsidered = record;
    policy_react(ctld, TRIGGER_SUBMISSION);
}

static void handle_job_event(Controller *ctld, const Event *event)
{
    JobRecord *record = event->subject;
    if (event->serial == record->give_up_event) {
        const Job *job = record->run.job;
        job_cancel_pending(ctld, record,
                           job->terms->deadline && ctld->clock.now < job->cancel &&
                                   record->run.reason != &reason_dependency_failed
                               ? JOB_DEADLINE
                               : JOB_CANCELLED);
    } else if (event->serial == record->recorded_start_event) {
        start_as_recorded(ctld, record);
    } else if (event->serial != record->awaited_event) {
        return;
    } else if (event_kind(event) == EVENT_RECONSIDER) {
        reconsider(ctld, record);
    } else if (event_kind(event) == EVENT_STEP_ASIDE) {
        waiting_step_aside(ctld, record);
        policy_react(ctld, TRIGGER_CHANGE);
    } else if (event_kind(event) == EVENT_RELEASE) {
        JobState state = record->run.state;
        job_release(ctld, record);
        tell_released(ctld, state);
    } else if (ctld->options.policy->replays_history) {
        recorded_end(ctld, record);
    } else {
        job_end(ctld, record, record->outcome);
    }
}

static void handle(Controller *ctld, const Event *event)
{
    switch (event_kind(event)) {
    case EVENT_SITE_CHANGE:
        changes_apply(ctld, event->subject);
        break;
    case EVENT_RESERVATION_EDGE:
        reservations_advance(ctld, event->subject);
        policy_react(ctld, TRIGGER_CHANGE);
        break;
    case EVENT_RESTART:
        changes_restart(ctld);
        if (ctld->status.running || ctld->submitted < ctld->expected)
            schedule_event(ctld, ctld->clock.now + ctld->options.restart_interval_s, EVENT_RESTART,
                           NULL);
        break;
    default:
        handle_job_event(ctld, event);
    }
}

bool event_loop_step(Controller *ctld, Time until)
{
    Event event;
    ClockStep step = clock_step(&ctld->clock, until, &event);
    if (step == NOTHING_DUE)
        return false;
    event_loop_advance(ctld, ctld->clock.now);
    if (step == TIMER_DUE)
        policy_react(ctld, TRIGGER_TIMER);
    else
        handle(ctld, &event);
    return true;
}

void event_loop_run_until(Controller *ctld, Time time)
{
    while (event_loop_step(ctld, time))
        continue;
    event_loop_advance(ctld, time);
}

void event_loop_handle_due(Controller *ctld)
{
    while (events_next_time(&ctld->clock.events) <= ctld->clock.now) {
        Event event = events_take(&ctld->clock.events);
        handle(ctld, &event);
    }
}
