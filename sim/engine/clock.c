#include "sim/engine/clock.h"

#include "sim/engine/attempt.h"
#include "sim/engine/backlog.h"
#include "sim/engine/changes.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/recorded.h"
#include "sim/engine/reservations.h"
#include "sim/engine/waiting.h"
#include "sim/policy/policy.h"
#include "sim/policy/shares.h"

void clock_boot(Engine *engine)
{
    const Site *site = engine->site;
    if (engine->origin != TIME_NEVER)
        return;
    engine->origin = engine->now;
    shares_boot(engine->shares);
    if (engine->options.policy->open)
        engine->scheduler = engine->options.policy->open(engine);
    reservations_boot(engine);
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

void clock_advance(Engine *engine, Time time)
{
    engine->now = time;
    pool_advance(&engine->pool, time);
    if (time >= engine->next_priority_tick)
        shares_catch_up(engine->shares);
}

void job_cancel_pending(Engine *engine, Entry *entry, JobState state)
{
    for (Entry *part = entry_leader(entry), *next; part; part = next) {
        next = part->next_component;
        job_finish(engine, part, state);
    }
    policy_react(engine, TRIGGER_CHANGE);
}

static void tell_released(Engine *engine, JobState state)
{
    policy_react(engine,
                 state == JOB_COMPLETED || state == JOB_FAILED ? TRIGGER_RELEASE : TRIGGER_KILL);
}

void job_end(Engine *engine, Entry *entry, JobState state)
{
    entry->to_requeue |= state == JOB_REQUEUED;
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
        backlog_remove(engine, entry);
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
        job_cancel_pending(engine, entry,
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
    } else if (event_kind(event) == EVENT_STEP_ASIDE) {
        waiting_step_aside(engine, entry);
        policy_react(engine, TRIGGER_CHANGE);
    } else if (event_kind(event) == EVENT_RELEASE) {
        JobState state = entry->run.state;
        job_release(engine, entry);
        tell_released(engine, state);
    } else if (engine->options.policy->replays_history) {
        recorded_end(engine, entry);
    } else {
        job_end(engine, entry, entry->outcome);
    }
}

static void handle(Engine *engine, const Event *event)
{
    switch (event_kind(event)) {
    case EVENT_SITE_CHANGE:
        changes_apply(engine, event->subject);
        break;
    case EVENT_RESERVATION_EDGE:
        reservations_advance(engine, event->subject);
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

bool clock_step(Engine *engine, Time until)
{
    Time event_time = events_next_time(&engine->events);
    bool timer_first = engine->wakes_first && engine->wake != TIME_NEVER;
    if (timer_first ? engine->wake <= MIN(event_time, until)
                    : engine->wake < MIN(event_time, until)) {
        clock_advance(engine, engine->wake);
        engine->wake = TIME_NEVER;
        policy_react(engine, TRIGGER_TIMER);
        return true;
    }
    if (event_time >= until)
        return false;
    Event event = events_take(&engine->events);
    clock_advance(engine, event.time);
    handle(engine, &event);
    return true;
}

void clock_run_until(Engine *engine, Time time)
{
    while (clock_step(engine, time))
        continue;
    clock_advance(engine, time);
}

void clock_handle_due_events(Engine *engine)
{
    while (events_next_time(&engine->events) <= engine->now) {
        Event event = events_take(&engine->events);
        handle(engine, &event);
    }
}
