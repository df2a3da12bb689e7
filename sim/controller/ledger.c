#include "sim/controller/ledger.h"

static NodeUse *present(const LedgerNode *state)
{
    return state->future[0];
}

Ledger *ledger_new(const Cluster *cluster)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->cluster = cluster;
    ledger->nodes = g_new0(LedgerNode, cluster->node_count);
    ledger->occupancy = g_new(const NodeUse *, cluster->node_count);
    ledger->jobs = g_array_new(FALSE, FALSE, sizeof(LedgerJob));
    ledger->end_keys = g_array_new(FALSE, FALSE, sizeof(EndKey));
    ledger->completing = nodeset_new(cluster->node_count);
    ledger->idle = g_new0(NodeUse *, cluster->kind_count);
    ledger->version = 1;
    for (int node = 0; node < cluster->node_count; node++) {
        LedgerNode *state = &ledger->nodes[node];
        state->jobs = g_array_new(FALSE, FALSE, sizeof(JobOnNode));
        NodeUse **idle = &ledger->idle[cluster->nodes[node].kind - cluster->kinds];
        state->idle = *idle = *idle ? *idle : node_use_new(cluster, node);
        state->future = g_new(NodeUse *, 1);
        state->future[0] = node_use_new(cluster, node);
        state->future_count = state->future_known = 1;
        state->last_end = INT64_MAX;
        ledger->occupancy[node] = present(state);
    }
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    for (int node = 0; node < ledger->cluster->node_count; node++) {
        g_array_unref(ledger->nodes[node].jobs);
        for (int i = 0; i < ledger->nodes[node].future_count; i++)
            node_use_free(ledger->nodes[node].future[i]);
        g_free(ledger->nodes[node].future);
    }
    for (int kind = 0; kind < ledger->cluster->kind_count; kind++)
        g_clear_pointer(&ledger->idle[kind], node_use_free);
    g_free(ledger->idle);
    g_array_unref(ledger->jobs);
    g_array_unref(ledger->end_keys);
    g_free(ledger->completing);
    g_free(ledger->occupancy);
    g_free(ledger->nodes);
    g_free(ledger);
}

static void note_change(Ledger *ledger, int node, EndKey end)
{
    LedgerNode *state = &ledger->nodes[node];
    state->future_known = 1;
    state->last_end = state->jobs->len
                          ? g_array_index(state->jobs, JobOnNode, state->jobs->len - 1).end
                          : INT64_MAX;
    ledger->journal[ledger->version++ % JOURNAL_SIZE] = (LedgerChange){node, end};
}

static EndKey end_key_of(const JobRecord *record)
{
    return end_key_by(record->expected_end - 1) + 1 + record->run.sequence % (1 << END_KEY_SHIFT);
}

/* Backfill asks this several times for each job. Eight probes a round can be loaded side by side,
 * where those of a binary search would each wait for the one before. */
int ledger_endings_by(const Ledger *ledger, EndKey key)
{
    enum { WAYS = 8 };
    const EndKey *keys = (const EndKey *)ledger->end_keys->data;
    size_t low = 0, left = ledger->end_keys->len;
    while (left >= WAYS) {
        size_t step = left / WAYS, passed = 0;
#pragma GCC unroll 8
        for (size_t probe = 1; probe < WAYS; probe++)
            passed += keys[low + probe * step - 1] <= key;
        low += passed * step;
        left -= (WAYS - 1) * step;
    }
    size_t count = low;
    for (size_t i = 0; i < left; i++)
        count += keys[low + i] <= key;
    return (int)count;
}

bool ledger_has_ending(const Ledger *ledger, Time time)
{
    int count = ledger_endings_by(ledger, end_key_by(time));
    return count && end_key_time(g_array_index(ledger->end_keys, EndKey, count - 1)) == time;
}

static LedgerJob with_node_mask(JobRecord *record)
{
    enum { HALF = WORD_BITS / 2 };
    LedgerJob job = {record, record->allocated.placement->shares[0].node / HALF * HALF};
    PLACEMENT_EACH (share, record->allocated.placement) {
        if (share->node / HALF != job.first_node / HALF)
            return (LedgerJob){record, -1};
        job.nodes |= 1U << share->node % HALF;
    }
    return job;
}

void ledger_add(Ledger *ledger, JobRecord *record)
{
    EndKey key = end_key_of(record);
    const Placement *placement = record->allocated.placement;
    for (int i = 0; i < placement->share_count; i++) {
        JobOnNode job = {key, record, &placement->shares[i]};
        int node = job.share->node;
        g_array_insert_val(ledger->nodes[node].jobs, ledger_jobs_ended_by(ledger, node, job.end),
                           job);
        node_use_add(present(&ledger->nodes[node]), &record->allocated, job.share);
        note_change(ledger, node, key);
    }

    int at = ledger_endings_by(ledger, key);
    g_array_insert_val(ledger->end_keys, at, key);
    LedgerJob job = with_node_mask(record);
    g_array_insert_val(ledger->jobs, at, job);
}

void ledger_remove(Ledger *ledger, const JobRecord *record)
{
    EndKey key = end_key_of(record);
    PLACEMENT_EACH (share, record->allocated.placement) {
        LedgerNode *state = &ledger->nodes[share->node];
        guint at = 0;
        while (at < state->jobs->len && g_array_index(state->jobs, JobOnNode, at).record != record)
            at++;
        g_assert(at < state->jobs->len && g_array_index(state->jobs, JobOnNode, at).end == key);
        g_array_remove_index(state->jobs, at);
        node_use_remove(present(state), &record->allocated, share);
        note_change(ledger, share->node, key);
    }
    int at = ledger_endings_by(ledger, key - 1);
    while (g_array_index(ledger->jobs, LedgerJob, at).record != record)
        at++;
    g_assert(g_array_index(ledger->end_keys, EndKey, at) == key);
    g_array_remove_index(ledger->jobs, at);
    g_array_remove_index(ledger->end_keys, at);
}

void ledger_mark_completing(Ledger *ledger, const Placement *placement, bool completing)
{
    for (int i = 0; i < placement->share_count; i++) {
        int node = placement->shares[i].node;
        int jobs = ledger->nodes[node].completing += completing ? 1 : -1;
        g_assert(jobs >= 0 && jobs <= (int)ledger->nodes[node].jobs->len);
        if (jobs)
            nodeset_add(ledger->completing, node);
        else
            nodeset_remove(ledger->completing, node);
    }
}

void ledger_rebuild(Ledger *ledger, const Allocator *allocator)
{
    for (int node = 0; node < ledger->cluster->node_count; node++) {
        LedgerNode *state = &ledger->nodes[node];
        node_use_copy(present(state), state->idle);
        for (guint i = 0; i < state->jobs->len; i++) {
            const JobOnNode *job = &g_array_index(state->jobs, JobOnNode, i);
            alloc_restore(allocator, present(state), &job->record->allocated, job->share);
        }
        note_change(ledger, node, INT64_MAX);
    }
}

void ledger_extend_future(Ledger *ledger, int node, int gone)
{
    LedgerNode *state = &ledger->nodes[node];
    g_assert(gone <= (int)state->jobs->len);
    for (; state->future_count <= gone; state->future_count++) {
        state->future = g_renew(NodeUse *, state->future, state->future_count + 1);
        state->future[state->future_count] = node_use_new(ledger->cluster, node);
    }
    for (; state->future_known <= gone; state->future_known++) {
        NodeUse *use = state->future[state->future_known];
        const JobOnNode *leaving = &g_array_index(state->jobs, JobOnNode, state->future_known - 1);
        node_use_copy(use, state->future[state->future_known - 1]);
        node_use_remove(use, &leaving->record->allocated, leaving->share);
    }
}

const NodeSet *ledger_busy_nodes(const Ledger *ledger, const NodeSet *nodes, NodeSet *busy)
{
    nodeset_clear(busy);
    NODESET_EACH (node, nodes)
        if (ledger->nodes[node].jobs->len)
            nodeset_add(busy, node);
    return busy;
}
