#include "sim/engine/changes.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/lifecycle.h"
#include "sim/engine/tickets.h"
#include "sim/engine/waiting.h"
#include "sim/policy/accrual.h"
#include "sim/policy/limits.h"
#include "sim/policy/policy.h"
#include "sim/policy/shares.h"

static int by_sequence(const void *a, const void *b)
{
    return (*(Entry *const *)a)->run.sequence - (*(Entry *const *)b)->run.sequence;
}

GPtrArray *live_entries(const Engine *engine)
{
    GPtrArray *live = g_ptr_array_new();
    for (guint i = 0; i < engine->entries.all->len; i++)
        if (((const Entry *)engine->entries.all->pdata[i])->phase != PHASE_GONE)
            g_ptr_array_add(live, engine->entries.all->pdata[i]);
    g_ptr_array_sort(live, by_sequence);
    return live;
}

static void fail_jobs(Engine *engine, int node)
{
    const GArray *lodgers = engine->ledger->books[node].lodgers;
    for (guint i = 0; i < lodgers->len;) {
        Entry *entry = g_array_index(lodgers, Lodger, i).entry;
        if (entry->phase != PHASE_COMPLETING) {
            entry->to_requeue = job_is_requeueable(engine, entry);
            job_stop(engine, entry, JOB_NODE_FAIL);
            i = 0;
        } else {
            i++;
        }
    }
}

static void set_node_state(Engine *engine, int node, NodeState state)
{
    (state == NODE_UP ? nodeset_add : nodeset_remove)(engine->up, node);
    (state == NODE_ABSENT ? nodeset_remove : nodeset_add)(engine->present, node);
    if (state == NODE_DOWN && engine->ledger)
        fail_jobs(engine, node);
}

static bool names_partition(const Entry *entry, const void *subject)
{
    const Partition *partition = subject;
    const GPtrArray *contracts = entry->standing->contracts;
    for (guint i = 0; i < contracts->len; i++)
        if (((const Contract *)contracts->pdata[i])->partition->index == partition->index)
            return true;
    return false;
}

/* A job keeps its age in the queue, but is judged anew. */
static void reissue_tickets(Engine *engine, Entry *entry, Entry *previous)
{
    for (Entry *part = entry; part; part = part->next_component) {
        waiting_return_tickets(engine, part);
        if (tickets_issue(engine, part) && !part->tickets)
            part->barrier = &reason_partition_config;
        if (part != entry)
            part->phase = PHASE_FOLLOWING;
    }
    waiting_review(engine, entry, previous);
}

void changes_review_pending(Engine *engine, Concerns *concerns, const void *subject)
{
    if (engine->options.policy->replays_history)
        return;
    g_autoptr(GPtrArray) live = live_entries(engine);
    Entry *previous = NULL;
    for (guint i = 0; i < live->len; i++) {
        Entry *entry = live->pdata[i];
        const Entry *part = entry->phase < PHASE_RUNNING && !entry->first_component ? entry : NULL;
        while (part && !concerns(part, subject))
            part = part->next_component;
        if (part) {
            reissue_tickets(engine, entry, previous);
            previous = entry;
        }
    }
}

static void redefine(Engine *engine, const Partition *partition)
{
    engine->partitions[partition->index] = partition;
    if (engine->allocator)
        allocator_redefine(engine->allocator, partition);
    catalogue_forget(engine->catalogue);
    changes_review_pending(engine, names_partition, partition);
}

/* Running jobs go on, even above a lowered limit. */
static void modify_accounts(Engine *engine, const SiteChange *change)
{
    engine->accounts_modified_at = change->time;
    limits_modify(engine->limits, change);
    if (change->association)
        shares_modify(engine->shares, change->association);
    accrual_admit(engine->accrual);
    waiting_retry_over_limit(engine);
}

void changes_apply(Engine *engine, const SiteChange *change)
{
    TELL(engine, changed, change);
    if (change->partition)
        redefine(engine, change->partition);
    else if (change->nodes)
        NODESET_EACH (node, change->nodes)
            set_node_state(engine, node, change->state);
    else
        modify_accounts(engine, change);
    engine->site_version++;
    policy_react(engine, change->partition || change->nodes ? TRIGGER_CHANGE : TRIGGER_ACCOUNTS);
}

/* For observers a job is over once it has stopped, though its nodes come free only later. */
static void read_counters(const void *data, int node, NodeTally *tally)
{
    const Ledger *ledger = data;
    const GArray *lodgers = ledger->books[node].lodgers;
    NodeUse *use = NULL;
    for (guint i = 0; i < lodgers->len; i++) {
        const Lodger *lodger = &g_array_index(lodgers, Lodger, i);
        if (lodger->entry->run.placement)
            continue;
        if (!use)
            node_use_copy(use = node_use_new(ledger->cluster, node), ledger->occupancy[node]);
        node_use_remove(use, &lodger->entry->tenant, lodger->share);
    }
    node_use_tally(use ? use : ledger->occupancy[node], tally);
    g_clear_pointer(&use, node_use_free);
}

void changes_restart(Engine *engine)
{
    if (!engine->ledger || engine->options.policy->replays_history)
        return;
    ledger_rebuild(engine->ledger, engine->allocator);
    engine->counters = (Counters){engine->ledger, read_counters};
    TELL(engine, restarted, &engine->counters);
}
