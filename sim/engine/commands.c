/* Drives a run command by command, as a scenario does. */
#include "sim/engine/admission.h"
#include "sim/engine/attempt.h"
#include "sim/engine/changes.h"
#include "sim/engine/clock.h"
#include "sim/engine/reservations.h"
#include "sim/engine/waiting.h"
#include "sim/policy/policy.h"

enum { SETTLING_S = 3 };

/* `--immediate` gives way to any job that is already waiting for the same nodes. */
static bool others_are_ahead(const Engine *engine, const Entry *entry)
{
    g_autoptr(GPtrArray) live = live_entries(engine);
    for (guint i = 0; i < live->len; i++) {
        const Entry *other = live->pdata[i];
        if (other != entry && other->phase == PHASE_QUEUED &&
            (other->run.reason->cause == CAUSE_QUEUE ||
             other->run.reason->cause == CAUSE_SCHEDULER) &&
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
        entry->run.refusal = NOT_REFUSED;
        if (attempt_start(engine, ticket, NULL, STARTED_BY_MAIN, ticket->limit_s).result ==
            ATTEMPT_STARTED)
            return;
    }
    job_cancel_pending(engine, entry, entry->run.refusal ? JOB_REJECTED : JOB_CANCELLED);
}

void engine_submit(Engine *engine, const Job *jobs, int count, bool immediate)
{
    clock_boot(engine);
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
            job_cancel_pending(engine, entry, JOB_CANCELLED);
        else if (entry->phase != PHASE_COMPLETING)
            job_end(engine, entry, JOB_CANCELLED);
    }
}

void engine_change(Engine *engine, const SiteChange *change)
{
    clock_boot(engine);
    changes_apply(engine, change);
}

void engine_reserve(Engine *engine, const Reservation *reservation)
{
    clock_boot(engine);
    TELL(engine, reserved, reservation);
    reservations_add(engine, reservation);
}

void engine_restart(Engine *engine)
{
    changes_restart(engine);
}

void engine_sleep(Engine *engine, int seconds)
{
    clock_boot(engine);
    clock_run_until(engine, engine->now + seconds);
}

/* The timers stand still, so that the outcome does not depend on when a command came. */
void engine_settle(Engine *engine)
{
    clock_boot(engine);
    for (int second = 0; second < SETTLING_S; second++) {
        uint64_t scheduled;
        do {
            clock_handle_due_events(engine);
            scheduled = engine->events.scheduled;
            policy_react(engine, TRIGGER_SETTLE);
        } while (scheduled != engine->events.scheduled);
        clock_advance(engine, engine->now + 1);
    }
    engine->wake = MAX(engine->wake, engine->now);
    g_autoptr(GPtrArray) live = live_entries(engine);
    for (guint i = 0; i < live->len; i++)
        if (((Entry *)live->pdata[i])->phase == PHASE_QUEUED)
            waiting_spread_reason(live->pdata[i]);
}
