/* Drives a run command by command, as a scenario does. */
#include "sim/controller/admission.h"
#include "sim/controller/changes.h"
#include "sim/controller/event_loop.h"
#include "sim/controller/reservations.h"
#include "sim/controller/waiting.h"

enum { SETTLING_S = 3 };

/* `--immediate` gives way to any job that is already waiting for the same nodes. */
static bool others_are_ahead(const Controller *ctld, const JobRecord *record)
{
    g_autoptr(GPtrArray) live = live_records(ctld);
    for (guint i = 0; i < live->len; i++) {
        const JobRecord *other = live->pdata[i];
        if (other != record && other->phase == PHASE_QUEUED && !record_is_blocked(other) &&
            other->entries->rank >= record->entries->rank &&
            nodeset_overlaps(other->run.partition->nodes, record->run.partition->nodes))
            return true;
    }
    return false;
}

/* The controller tries such a job before it asks whether the empty cluster would take it, and its
 * greedy search sometimes succeeds only on a cluster that is partly in use. */
static void start_or_cancel(Controller *ctld, JobRecord *record)
{
    bool may_try = record->phase == PHASE_QUEUED && !others_are_ahead(ctld, record);
    for (QueueEntry *entry = record->entries; may_try && entry; entry = entry->next) {
        record->run.refusal = NOT_REFUSED;
        if (controller_try_start(ctld, entry, NULL, STARTED_BY_MAIN, entry->limit_s).status ==
            START_DONE)
            return;
    }
    job_cancel_pending(ctld, record, record->run.refusal ? JOB_REJECTED : JOB_CANCELLED);
}

void controller_submit(Controller *ctld, const Job *jobs, int count, bool immediate)
{
    event_loop_boot(ctld);
    JobRecord *record = admit(ctld, jobs, count, immediate);
    if (record && immediate)
        start_or_cancel(ctld, record);
    policy_react(ctld, TRIGGER_SUBMISSION);
}

void controller_cancel(Controller *ctld, const JobId *id)
{
    g_autoptr(GPtrArray) live = live_records(ctld);
    for (guint i = 0; i < live->len; i++) {
        JobRecord *record = live->pdata[i];
        const JobId *own = &record->run.job->id;
        if (record->phase == PHASE_GONE || own->number != id->number ||
            (id->task != NOT_A_PART && own->task != id->task))
            continue;
        record->to_requeue = false;
        if (record->phase < PHASE_RUNNING)
            job_cancel_pending(ctld, record, JOB_CANCELLED);
        else if (record->phase != PHASE_COMPLETING)
            job_end(ctld, record, JOB_CANCELLED);
    }
}

void controller_change(Controller *ctld, const SiteChange *change)
{
    event_loop_boot(ctld);
    changes_apply(ctld, change);
}

void controller_reserve(Controller *ctld, const Reservation *reservation)
{
    event_loop_boot(ctld);
    TELL(ctld, reserved, reservation);
    reservations_add(ctld, reservation);
}

void controller_restart(Controller *ctld)
{
    changes_restart(ctld);
}

void controller_sleep(Controller *ctld, int seconds)
{
    event_loop_boot(ctld);
    event_loop_run_until(ctld, ctld->clock.now + seconds);
}

/* The timers stand still, so that the outcome does not depend on when a command came. */
void controller_settle(Controller *ctld)
{
    event_loop_boot(ctld);
    for (int second = 0; second < SETTLING_S; second++) {
        uint64_t scheduled;
        do {
            event_loop_handle_due(ctld);
            scheduled = ctld->clock.events.scheduled;
            policy_react(ctld, TRIGGER_SETTLE);
        } while (scheduled != ctld->clock.events.scheduled);
        event_loop_advance(ctld, ctld->clock.now + 1);
    }
    ctld->clock.timer = MAX(ctld->clock.timer, ctld->clock.now);
    g_autoptr(GPtrArray) live = live_records(ctld);
    for (guint i = 0; i < live->len; i++)
        if (((JobRecord *)live->pdata[i])->phase == PHASE_QUEUED)
            waiting_spread_reason(live->pdata[i]);
}
