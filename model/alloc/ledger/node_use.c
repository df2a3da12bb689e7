#include "model/alloc/ledger/node_use.h"

static size_t size_for(const NodeKind *kind)
{
    return sizeof(NodeUse) + sizeof(UnitUse) * kind->unit_count;
}

static void recount_cores(NodeUse *use)
{
    const NodeKind *kind = use->kind;
    int free = kind->cores;
    for (int at = 0; at < kind_core_words(kind); at++) {
        uint64_t busy = 0;
        for (int i = 0; i < use->row_count; i++)
            busy |= use->rows[i].cores.words[at];
        use->busy.words[at] = busy;
        free -= __builtin_popcountll(busy | kind->spec_cores.words[at]);
    }
    use->room.cpus = free * kind_cpus_per_core(kind);
    use->room.idle = use->running == 0;
}

/* A GPU serves whole or as shared GRES, never both at once. */
static void recount_units(NodeUse *use)
{
    const GresUnit *units = use->kind->units;
    int count = use->kind->unit_count;
    for (int u = 0; u < count; u++)
        use->units[u].free = MAX(units[u].count - use->units[u].held, 0);
    for (int u = 0; u < count; u++) {
        int gpu = units[u].backing;
        if (gpu >= 0 && use->units[u].held)
            use->units[gpu].free = 0;
        if (gpu >= 0 && use->units[gpu].held)
            use->units[u].free = 0;
    }
    use->room.gpus = 0;
    for (int u = 0; u < count; u++)
        use->room.gpus += use->units[u].is_gpu ? (int)use->units[u].free : 0;
}

static bool memory_is_always_tracked(const Cluster *cluster)
{
    for (int p = 0; p < cluster->partition_count; p++)
        if (!cluster->partitions[p].selection.tracks_memory)
            return false;
    return cluster->selection.tracks_memory;
}

NodeUse *node_use_new(const Cluster *cluster, int node)
{
    const NodeKind *kind = cluster->nodes[node].kind;
    NodeUse *use = g_malloc0(size_for(kind));
    use->kind = kind;
    use->fingerprint = scramble(1, (uint64_t)(kind - cluster->kinds) << 1);
    use->tracks_memory = memory_is_always_tracked(cluster);
    for (int u = 0; u < kind->unit_count; u++)
        use->units[u].is_gpu = is_gpu(kind->units[u].name);
    recount_cores(use);
    use->room.mem_mb = use->tracks_memory ? node_use_free_mem_mb(use) : INT64_MAX;
    recount_units(use);
    return use;
}

void node_use_free(NodeUse *use)
{
    if (use)
        g_free(use->rows);
    g_free(use);
}

static void reserve_rows(NodeUse *use, int count)
{
    if (count <= use->row_capacity)
        return;
    use->rows = g_renew(PartitionRow, use->rows, count);
    use->row_capacity = count;
}

void node_use_copy(NodeUse *use, const NodeUse *other)
{
    reserve_rows(use, other->row_count);
    PartitionRow *rows = use->rows;
    int capacity = use->row_capacity;
    memcpy(use, other, size_for(other->kind));
    use->rows = rows;
    use->row_capacity = capacity;
    for (int i = 0; i < other->row_count; i++)
        rows[i] = other->rows[i];
}

static PartitionRow *row_of(NodeUse *use, const AllocatedJob *job)
{
    ROWS_EACH (row, use)
        if (row->partition == job->partition->index && row->number == job->placement->row)
            return row;
    reserve_rows(use, use->row_count + 1);
    use->rows[use->row_count] = (PartitionRow){job->partition->index, job->placement->row};
    return &use->rows[use->row_count++];
}

static void book_cores(NodeUse *use, const AllocatedJob *job, const NodeShare *share, int sign)
{
    const Placement *placement = job->placement;
    use->running += sign;
    use->cpus_held += sign * share->cpus;
    use->whole_nodes += sign * placement->whole_nodes;
    use->whole_topo += sign * placement->whole_topo;
    use->by_core_sharing[placement->core_sharing] += sign;
    uint64_t *held = row_of(use, job)->cores.words;
    for (int at = 0; at < kind_core_words(use->kind); at++)
        held[at] =
            sign > 0 ? held[at] | share->cores.words[at] : held[at] & ~share->cores.words[at];
    recount_cores(use);
}

static uint64_t fingerprint(const NodeKind *kind, const AllocatedJob *job, const NodeShare *share)
{
    const Placement *placement = job->placement;
    uint64_t flags = placement->core_sharing << 3 | placement->owner_only << 2 |
                     placement->whole_nodes << 1 | job->suspended;
    uint64_t hash = scramble(flags + 1, (uint64_t)job->partition->index << 32);
    hash = scramble(hash, share->mem_mb);
    for (int i = 0; i < kind_core_words(kind); i++)
        hash = scramble(hash, share->cores.words[i]);
    for (const GresGrant *grant = placement->grants + share->first_grant;
         grant < placement->grants + share->first_grant + share->grant_count; grant++)
        hash = scramble(hash, (uint64_t)grant->count * MAX_GRES_UNITS + grant->unit);
    return hash;
}

/* Nothing is given back that was not held, and the last job leaves nothing behind. */
static void assert_consistent(const NodeUse *use)
{
    g_assert(use->running >= 0 && use->running <= use->jobs && use->whole_nodes <= use->running);
    g_assert(use->running ? use->cpus_held >= 0
                          : !use->cpus_held && !kind_count_cores(use->kind, &use->busy));
    g_assert(use->jobs ? use->mem_held_mb >= 0 : !use->mem_held_mb && !use->user_sum);
}

static void book(NodeUse *use, const AllocatedJob *job, const NodeShare *share, int sign)
{
    uint64_t user = (uint64_t)job->user;
    use->fingerprint += sign * fingerprint(use->kind, job, share);
    use->jobs += sign;
    use->owners_only += sign * job->placement->owner_only;
    use->user_sum += sign * user;
    use->user_square_sum += sign * user * user;
    use->mem_held_mb += sign * share->mem_mb;
    if (use->tracks_memory)
        use->room.mem_mb = node_use_free_mem_mb(use);
    if (!job->suspended)
        book_cores(use, job, share, sign);
    for (int g = 0; g < share->grant_count; g++) {
        const GresGrant *grant = &job->placement->grants[share->first_grant + g];
        UnitUse *unit = &use->units[grant->unit];
        if (use->kind->units[grant->unit].no_consume)
            continue;
        unit->held += sign * grant->count;
        g_assert(unit->held >= 0);
        unit->counted = MAX(unit->counted + sign * grant->count, 0);
    }
    if (share->grant_count)
        recount_units(use);
    assert_consistent(use);
}

void node_use_add(NodeUse *use, const AllocatedJob *job, const NodeShare *share)
{
    book(use, job, share, 1);
}

void node_use_remove(NodeUse *use, const AllocatedJob *job, const NodeShare *share)
{
    book(use, job, share, -1);
}

void node_use_tally(const NodeUse *use, NodeTally *tally)
{
    tally->cpus = use->cpus_held;
    tally->mem_mb = use->mem_held_mb;
    for (int u = 0; u < use->kind->unit_count; u++)
        tally->gres[u] = use->units[u].counted;
}
