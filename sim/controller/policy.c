/* The small functions of policy.h and lookahead.h. */
#include "sim/controller/state.h"

const ControllerStatus *controller_status(const Controller *ctld)
{
    return &ctld->status;
}

const Site *controller_site(const Controller *ctld)
{
    return ctld->site;
}

Notes *controller_notes(const Controller *ctld)
{
    return ctld->notes;
}

Time controller_now(const Controller *ctld)
{
    return ctld->clock.now;
}

const Clock *controller_clock(const Controller *ctld)
{
    return &ctld->clock;
}

Ledger *controller_ledger(const Controller *ctld)
{
    return ctld->ledger;
}

Allocator *controller_allocator(const Controller *ctld)
{
    return ctld->allocator;
}

Pool *controller_pool(Controller *ctld)
{
    return &ctld->pool;
}

const NodeSet *controller_nodes_up(const Controller *ctld)
{
    return ctld->up;
}

void controller_set_timer(Controller *ctld, Time time, bool first)
{
    ctld->clock.timer = time;
    ctld->clock.timer_first = first;
}

void controller_set_reason(Controller *ctld, JobRecord *record, const Reason *reason)
{
    record->run.reason = reason;
    reason_log_set(&record->reasons, ctld->clock.now, reason);
}

void controller_release_entry(Controller *ctld, QueueEntry *entry)
{
    g_assert(!entry->record && ctld->status.abandoned_entries > 0);
    ctld->status.abandoned_entries--;
    slab_return(&ctld->entries, entry);
}

void controller_tell_blocked(Controller *ctld, const QueueEntry *entry)
{
    JobRecord *record = entry->record;
    if (!ctld->ledger || record->told_blocked_at == ctld->ledger->version ||
        entry != record->entries)
        return;
    record->told_blocked_at = ctld->ledger->version;
    TELL(ctld, blocked, &record->run, ctld->scratch_available);
}

void controller_tell_planned(Controller *ctld, const JobRun *run, Time start, const NodeSet *nodes)
{
    TELL(ctld, planned, run, start, nodes);
}
