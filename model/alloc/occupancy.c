#include "model/alloc/ledger.h"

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
        for (int i = 0; i < use->layer_count; i++)
            busy |= use->layers[i].cores.words[at];
        use->busy.words[at] = busy;
        free -= __builtin_popcountll(busy | kind->spec_cores.words[at]);
    }
    use->room.cpus = free * kind_cpus_per_core(kind);
    use->room.idle = use->running == 0;
}

static void recount_memory(NodeUse *use)
{
    use->room.mem_mb = use->tracks_memory ? node_use_free_mem_mb(use) : INT64_MAX;
}

/* A GPU serves whole or in shares, never both at once. */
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
    recount_memory(use);
    recount_units(use);
    return use;
}

void node_use_free(NodeUse *use)
{
    if (use)
        g_free(use->layers);
    g_free(use);
}

static void reserve_layers(NodeUse *use, int count)
{
    if (count <= use->layer_capacity)
        return;
    use->layers = g_renew(Layer, use->layers, count);
    use->layer_capacity = count;
}

void node_use_copy(NodeUse *use, const NodeUse *other)
{
    reserve_layers(use, other->layer_count);
    Layer *layers = use->layers;
    int capacity = use->layer_capacity;
    memcpy(use, other, size_for(other->kind));
    use->layers = layers;
    use->layer_capacity = capacity;
    for (int i = 0; i < other->layer_count; i++)
        layers[i] = other->layers[i];
}

static Layer *layer_of(NodeUse *use, const AllocatedJob *tenant)
{
    for (Layer *layer = use->layers; layer < use->layers + use->layer_count; layer++)
        if (layer->partition == tenant->partition->index && layer->row == tenant->placement->row)
            return layer;
    reserve_layers(use, use->layer_count + 1);
    use->layers[use->layer_count] = (Layer){tenant->partition->index, tenant->placement->row};
    return &use->layers[use->layer_count++];
}

static void book_cores(NodeUse *use, const AllocatedJob *tenant, const NodeShare *share, int sign)
{
    const Placement *placement = tenant->placement;
    use->running += sign;
    use->cpus_held += sign * share->cpus;
    use->whole_nodes += sign * placement->whole_nodes;
    use->whole_topo += sign * placement->whole_topo;
    use->by_core_sharing[placement->core_sharing] += sign;
    uint64_t *held = layer_of(use, tenant)->cores.words;
    for (int at = 0; at < kind_core_words(use->kind); at++)
        held[at] =
            sign > 0 ? held[at] | share->cores.words[at] : held[at] & ~share->cores.words[at];
    recount_cores(use);
}

static uint64_t fingerprint(const NodeKind *kind, const AllocatedJob *tenant,
                            const NodeShare *share)
{
    const Placement *placement = tenant->placement;
    uint64_t manner = placement->core_sharing << 3 | placement->owner_only << 2 |
                      placement->whole_nodes << 1 | tenant->suspended;
    uint64_t hash = scramble(manner + 1, (uint64_t)tenant->partition->index << 32);
    hash = scramble(hash, share->mem_mb);
    for (int i = 0; i < kind_core_words(kind); i++)
        hash = scramble(hash, share->cores.words[i]);
    for (const GresGrant *grant = placement->grants + share->first_grant;
         grant < placement->grants + share->first_grant + share->grant_count; grant++)
        hash = scramble(hash, (uint64_t)grant->count * MAX_GRES_UNITS + grant->unit);
    return hash;
}

static void book(NodeUse *use, const AllocatedJob *tenant, const NodeShare *share, int sign)
{
    uint64_t user = (uint64_t)tenant->user;
    use->fingerprint += sign * fingerprint(use->kind, tenant, share);
    use->tenants += sign;
    use->owners_only += sign * tenant->placement->owner_only;
    use->user_sum += sign * user;
    use->user_square_sum += sign * user * user;
    use->mem_held_mb += sign * share->mem_mb;
    recount_memory(use);
    if (!tenant->suspended)
        book_cores(use, tenant, share, sign);
    for (int g = 0; g < share->grant_count; g++) {
        const GresGrant *grant = &tenant->placement->grants[share->first_grant + g];
        UnitUse *unit = &use->units[grant->unit];
        if (use->kind->units[grant->unit].no_consume)
            continue;
        unit->held += sign * grant->count;
        unit->counted = MAX(unit->counted + sign * grant->count, 0);
    }
    if (share->grant_count)
        recount_units(use);
}

void node_use_add(NodeUse *use, const AllocatedJob *tenant, const NodeShare *share)
{
    book(use, tenant, share, 1);
}

void node_use_remove(NodeUse *use, const AllocatedJob *tenant, const NodeShare *share)
{
    book(use, tenant, share, -1);
}

void node_use_tally(const NodeUse *use, NodeTally *tally)
{
    tally->cpus = use->cpus_held;
    tally->mem_mb = use->mem_held_mb;
    for (int u = 0; u < use->kind->unit_count; u++)
        tally->gres[u] = use->units[u].counted;
}
