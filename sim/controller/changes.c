#include "sim/controller/changes.h"

#include "sim/controller/accrual.h"
#include "sim/controller/catalogue.h"
#include "sim/controller/lifecycle.h"
#include "sim/controller/limits.h"
#include "sim/controller/queue_entries.h"
#include "sim/controller/shares.h"
#include "sim/controller/waiting.h"

static int by_sequence(const void *a, const void *b)
{
    return (*(JobRecord *const *)a)->run.sequence - (*(JobRecord *const *)b)->run.sequence;
}

GPtrArray *live_records(const Controller *ctld)
{
    GPtrArray *live = g_ptr_array_new();
    for (guint i = 0; i < ctld->records.all->len; i++)
        if (((const JobRecord *)ctld->records.all->pdata[i])->phase != PHASE_GONE)
            g_ptr_array_add(live, ctld->records.all->pdata[i]);
    g_ptr_array_sort(live, by_sequence);
    return live;
}

static void fail_jobs(Controller *ctld, int node)
{
    const GArray *jobs = ctld->ledger->nodes[node].jobs;
    for (guint i = 0; i < jobs->len;) {
        JobRecord *record = g_array_index(jobs, JobOnNode, i).record;
        if (record->phase != PHASE_COMPLETING) {
            record->to_requeue = job_is_requeueable(ctld, record);
            job_stop(ctld, record, JOB_NODE_FAIL);
            i = 0;
        } else {
            i++;
        }
    }
}

static void set_node_state(Controller *ctld, int node, NodeState state)
{
    (state == NODE_UP ? nodeset_add : nodeset_remove)(ctld->up, node);
    (state == NODE_ABSENT ? nodeset_remove : nodeset_add)(ctld->present, node);
    if (state == NODE_DOWN && ctld->ledger)
        fail_jobs(ctld, node);
}

static bool names_partition(const JobRecord *record, const void *subject)
{
    const Partition *partition = subject;
    const GPtrArray *assocs = record->resolved->assocs;
    for (guint i = 0; i < assocs->len; i++)
        if (((const JobAssoc *)assocs->pdata[i])->partition->index == partition->index)
            return true;
    return false;
}

/* A job keeps its age in the queue, but is judged anew. */
static void renew_entries(Controller *ctld, JobRecord *record, JobRecord *previous)
{
    for (JobRecord *part = record; part; part = part->next_component) {
        waiting_drop_entries(ctld, part);
        if (entries_create(ctld, part) && !part->entries)
            part->partition_reason = &reason_partition_config;
        if (part != record)
            part->phase = PHASE_FOLLOWING;
    }
    waiting_review(ctld, record, previous);
}

void changes_review_pending(Controller *ctld, Concerns *concerns, const void *subject)
{
    if (ctld->options.policy->replays_history)
        return;
    g_autoptr(GPtrArray) live = live_records(ctld);
    JobRecord *previous = NULL;
    for (guint i = 0; i < live->len; i++) {
        JobRecord *record = live->pdata[i];
        const JobRecord *part =
            record->phase < PHASE_RUNNING && !record->first_component ? record : NULL;
        while (part && !concerns(part, subject))
            part = part->next_component;
        if (part) {
            renew_entries(ctld, record, previous);
            previous = record;
        }
    }
}

static void redefine(Controller *ctld, const Partition *partition)
{
    ctld->partitions[partition->index] = partition;
    if (ctld->allocator)
        allocator_redefine(ctld->allocator, partition);
    catalogue_forget(ctld->catalogue);
    changes_review_pending(ctld, names_partition, partition);
}

/* Running jobs go on, even above a lowered limit. */
static void modify_accounts(Controller *ctld, const SiteChange *change)
{
    ctld->accounts_modified_at = change->time;
    limits_modify(ctld->limits, change);
    if (change->association)
        shares_modify(ctld->shares, change->association);
    accrual_admit(ctld->accrual);
    waiting_retry_over_limit(ctld);
}

void changes_apply(Controller *ctld, const SiteChange *change)
{
    TELL(ctld, changed, change);
    if (change->partition)
        redefine(ctld, change->partition);
    else if (change->nodes)
        NODESET_EACH (node, change->nodes)
            set_node_state(ctld, node, change->state);
    else
        modify_accounts(ctld, change);
    ctld->status.site_version++;
    policy_react(ctld, change->partition || change->nodes ? TRIGGER_CHANGE : TRIGGER_ACCOUNTS);
}

/* For observers a job is over once it has stopped, though its nodes come free only later. */
static void read_counters(const void *data, int node, NodeTally *usage)
{
    const Ledger *ledger = data;
    const GArray *jobs = ledger->nodes[node].jobs;
    NodeUse *use = NULL;
    for (guint i = 0; i < jobs->len; i++) {
        const JobOnNode *job = &g_array_index(jobs, JobOnNode, i);
        if (job->record->run.placement)
            continue;
        if (!use)
            node_use_copy(use = node_use_new(ledger->cluster, node), ledger->occupancy[node]);
        node_use_remove(use, &job->record->allocated, job->share);
    }
    node_use_tally(use ? use : ledger->occupancy[node], usage);
    g_clear_pointer(&use, node_use_free);
}

void changes_restart(Controller *ctld)
{
    if (!ctld->ledger || ctld->options.policy->replays_history)
        return;
    ledger_rebuild(ctld->ledger, ctld->allocator);
    ctld->counters = (Counters){ctld->ledger, read_counters};
    TELL(ctld, restarted, &ctld->counters);
}
