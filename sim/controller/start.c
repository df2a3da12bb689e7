/* One try at starting a queued job: limits and licences, then resources, then preemption. */
#include "sim/controller/lifecycle.h"
#include "sim/controller/limits.h"
#include "sim/controller/preemption.h"

static const Reason *throttle(const JobRecord *record)
{
    const TaskArray *array = record->array;
    return array && array->throttle && array->running >= array->throttle ? &reason_array_limit
                                                                         : NULL;
}

static const Reason *licenses(const Controller *ctld, const ResolvedTerms *resolved)
{
    for (int i = 0; i < resolved->license_count; i++) {
        const LicenseUse *use = &resolved->licenses[i];
        if (ctld->licenses_in_use[use->index] + use->count > ctld->site->licenses[use->index].count)
            return &reason_licenses;
    }
    return NULL;
}

const Reason *controller_early_blocking_reason(Controller *ctld, const QueueEntry *entry)
{
    const Reason *reason = throttle(entry->record);
    if (!reason && entry->assoc->rule_count)
        reason = limits_before_selection(ctld->limits, entry);
    return reason ? reason : licenses(ctld, entry->record->resolved);
}

bool entry_is_never_blocked_early(const QueueEntry *entry)
{
    const JobRecord *record = entry->record;
    return !(record->array && record->array->throttle) && !record->resolved->license_count &&
           !limits_count_before_selection(entry->assoc);
}

const Reason *controller_blocking_reason(Controller *ctld, const QueueEntry *entry)
{
    const Reason *reason = controller_early_blocking_reason(ctld, entry);
    return reason || !entry->assoc->rule_count ? reason : limits_on_any_nodes(ctld->limits, entry);
}

/* A job without room that would also break a limit waits for the limit, so it does not close its
 * partition. */
static StartResult refused(Controller *ctld, const QueueEntry *entry, AllocVerdict verdict)
{
    const Reason *limit = entry->assoc->rule_count ? limits_on_estimate(ctld, entry, NULL) : NULL;
    if (limit)
        return (StartResult){START_LIMITED, limit};
    if (verdict == ALLOC_BUSY)
        return (StartResult){START_BUSY, &reason_resources};
    if (verdict == ALLOC_UNAVAILABLE)
        return (StartResult){START_UNAVAILABLE,
                             entry->reservation ? &reason_reservation : &reason_nodes_unavailable};
    return (StartResult){START_SKIPPED, &reason_bad_constraints};
}

/* A job that the trace never saw run keeps its place in the queue until it could start. It has no
 * run time, so it then leaves the queue and stays pending. */
static bool steps_aside(Controller *ctld, JobRecord *record)
{
    if (record->run.job->outcome != JOB_PENDING)
        return false;
    JobRecord *leader = record_leader(record);
    leader->awaited_event = schedule_event(ctld, ctld->clock.now, EVENT_STEP_ASIDE, leader);
    return true;
}

static StartResult commit(Controller *ctld, QueueEntry *entry, const AllocAnswer *answer,
                          Starter starter, int limit_s)
{
    const Reason *limit = limits_on_placement(ctld->limits, entry, answer->placement);
    if (limit)
        return (StartResult){START_LIMITED, limit};
    if (steps_aside(ctld, entry->record))
        return (StartResult){START_LIMITED, &reason_never_ran};
    if (answer->victim_count) {
        preemption_evict(ctld->preemption, entry, answer, ctld->scratch_available);
        return (StartResult){START_PREEMPTING, &reason_resources};
    }
    job_start(ctld, entry, answer->placement, starter, limit_s);
    return (StartResult){START_DONE};
}

StartResult controller_try_start(Controller *ctld, QueueEntry *entry, const NodeSet *allowed,
                                 Starter starter, int limit_s)
{
    const Reason *blocking = controller_blocking_reason(ctld, entry);
    if (blocking)
        return (StartResult){blocking == &reason_licenses || blocking == &reason_array_limit
                                 ? START_SKIPPED
                                 : START_LIMITED,
                             blocking};
    AllocAnswer answer = ctld->machine->select(ctld, entry, allowed, limit_s, true);
    if (answer.verdict == ALLOC_NEVER && entry->record->immediate)
        entry->record->run.refusal = answer.why;
    if (answer.verdict != ALLOC_PLACED)
        return refused(ctld, entry, answer.verdict);
    StartResult result = commit(ctld, entry, &answer, starter, limit_s);
    /* Suspended victims are out of the way at once. */
    if (result.status == START_PREEMPTING && preemption_only_suspended(ctld->preemption)) {
        answer = ctld->machine->select(ctld, entry, allowed, limit_s, false);
        if (answer.verdict == ALLOC_PLACED)
            result = commit(ctld, entry, &answer, starter, limit_s);
        preemption_resume(ctld->preemption);
    }
    return result;
}

static QueueEntry *component_entry(QueueEntry *first, const JobRecord *component)
{
    return component == first->record ? first : component->entries;
}

/* Allocates the component's resources, so that the next one finds them taken. */
static bool place_tentatively(Controller *ctld, const QueueEntry *entry, const NodeSet *allowed)
{
    JobRecord *record = entry->record;
    if (controller_blocking_reason(ctld, entry))
        return false;
    AllocAnswer answer = ctld->machine->select(ctld, entry, allowed, entry->limit_s, false);
    if (answer.verdict != ALLOC_PLACED ||
        limits_on_placement(ctld->limits, entry, answer.placement) || steps_aside(ctld, record))
        return false;
    record->shape = entry->shape;
    record->expected_end = ctld->clock.now + entry->planned_s;
    record->allocated = (AllocatedJob){NULL, entry->assoc->partition, entry->assoc->user};
    ctld->machine->allocate(ctld, record, answer.placement);
    job_count_tentatively(ctld, entry, 1);
    return true;
}

bool controller_try_start_components(Controller *ctld, QueueEntry *entry, NodeSet *const *allowed)
{
    JobRecord *part = entry->record, *failed = part;
    while (failed && place_tentatively(ctld, component_entry(entry, failed), *allowed++))
        failed = failed->next_component;
    g_autoptr(GPtrArray) placements = g_ptr_array_new_with_free_func(g_free);
    for (JobRecord *placed = part; placed != failed; placed = placed->next_component) {
        g_ptr_array_add(placements, placement_dup(placed->allocated.placement));
        job_count_tentatively(ctld, component_entry(entry, placed), -1);
        ctld->machine->release(ctld, placed);
    }
    for (guint i = 0; !failed && part && i < placements->len; i++) {
        QueueEntry *own = component_entry(entry, part);
        part = g_steal_pointer(&part->next_component);
        job_start(ctld, own, placements->pdata[i], STARTED_BY_BACKFILL, own->limit_s);
    }
    return !failed;
}
