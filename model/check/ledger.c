#include "model/check/ledger.h"

static void note_room(CheckerLedger *ledger, int node)
{
    const NodeKind *kind = ledger->cluster->nodes[node].kind;
    const NodeLoad *load = &ledger->nodes[node].load;
    (load->cpus < kind->cpus ? nodeset_add : nodeset_remove)(ledger->with_free_cpus, node);
    (load->gpus < kind->gpus ? nodeset_add : nodeset_remove)(ledger->with_free_gpus, node);
}

void ledger_init(CheckerLedger *ledger, const Cluster *cluster)
{
    *ledger = (CheckerLedger){
        .cluster = cluster,
        .nodes = g_new0(NodeLedger, cluster->node_count),
        .up = nodeset_new(cluster->node_count),
        .with_free_cpus = nodeset_new(cluster->node_count),
        .with_free_gpus = nodeset_new(cluster->node_count),
    };
    for (int node = 0; node < cluster->node_count; node++) {
        ledger->nodes[node].load.gres = g_new0(int64_t, cluster->nodes[node].kind->unit_count + 1);
        ledger_set_state(ledger, node, cluster->nodes[node].state);
        note_room(ledger, node);
    }
}

void ledger_clear(CheckerLedger *ledger)
{
    for (int node = 0; node < ledger->cluster->node_count; node++) {
        g_free(ledger->nodes[node].load.gres);
        g_free(ledger->nodes[node].holdings);
    }
    g_free(ledger->nodes);
    g_free(ledger->up);
    g_free(ledger->with_free_cpus);
    g_free(ledger->with_free_gpus);
}

void ledger_set_state(CheckerLedger *ledger, int node, NodeState state)
{
    (state == NODE_UP ? nodeset_add : nodeset_remove)(ledger->up, node);
}

/* Adds the holding's amounts to the load, or with a `sign` of -1 takes them off. */
static void load_count(NodeLoad *load, const NodeKind *kind, const NodeJob *holding, int sign)
{
    const NodeShare *share = holding->share;
    load->cpus += holding->suspended ? 0 : sign * share->cpus;
    load->mem_mb += sign * share->mem_mb;
    load->guards += holding->suspended || holding->ask->guards_node ? sign : 0;
    GRANTS_EACH (grant, holding->run->placement, share) {
        if (grant->unit >= kind->unit_count || kind->units[grant->unit].no_consume)
            continue;
        load->gres[grant->unit] += sign * grant->count;
        if (is_gpu(kind->units[grant->unit].name))
            load->gpus += sign * (int)grant->count;
    }
}

void load_add(NodeLoad *load, const NodeKind *kind, const NodeJob *holding)
{
    load_count(load, kind, holding, 1);
    if (!holding->suspended)
        coreset_or(&load->cores, &holding->share->cores);
}

int64_t load_free_gres(const NodeLoad *load, const NodeKind *kind, int unit)
{
    const GresUnit *units = kind->units;
    int device = units[unit].backing < 0 ? unit : units[unit].backing;
    if (device != unit && load->gres[device] > 0)
        return 0;
    for (int other = 0; other < kind->unit_count; other++)
        if (units[other].backing == device && other != unit && load->gres[other] > 0)
            return 0;
    return MAX(0, units[unit].count - load->gres[unit]);
}

static void add_holding(CheckerLedger *ledger, NodeJob holding)
{
    int index = holding.share->node;
    NodeLedger *node = &ledger->nodes[index];
    if (node->holding_count == node->capacity) {
        node->capacity = 2 * node->capacity + 4;
        node->holdings = g_renew(NodeJob, node->holdings, node->capacity);
    }
    node->holdings[node->holding_count++] = holding;
    node->cores_overlap |= coreset_overlaps(&node->load.cores, &holding.share->cores);
    load_add(&node->load, ledger->cluster->nodes[index].kind, &holding);
    note_room(ledger, index);
}

static NodeJob take_holding(CheckerLedger *ledger, const JobRun *run, int index)
{
    NodeLedger *node = &ledger->nodes[index];
    NodeJob *slot = node->holdings;
    while (slot->run != run)
        slot++;
    NodeJob holding = *slot;
    *slot = node->holdings[--node->holding_count];

    load_count(&node->load, ledger->cluster->nodes[index].kind, &holding, -1);
    coreset_subtract(&node->load.cores, &holding.share->cores);
    node->cores_overlap &= node->holding_count > 0;
    for (int i = 0; node->cores_overlap && i < node->holding_count; i++)
        if (!node->holdings[i].suspended)
            coreset_or(&node->load.cores, &node->holdings[i].share->cores);
    note_room(ledger, index);
    return holding;
}

void ledger_book(CheckerLedger *ledger, const JobRun *run, const Ask *ask)
{
    PLACEMENT_EACH (share, run->placement)
        add_holding(ledger, (NodeJob){run, ask, share, false});
}

void ledger_release(CheckerLedger *ledger, const JobRun *run)
{
    PLACEMENT_EACH (share, run->placement)
        take_holding(ledger, run, share->node);
}

void ledger_suspend(CheckerLedger *ledger, const JobRun *run, bool suspended)
{
    PLACEMENT_EACH (share, run->placement) {
        NodeJob holding = take_holding(ledger, run, share->node);
        holding.suspended = suspended;
        add_holding(ledger, holding);
        ledger->nodes[share->node].cores_overlap = true; /* others will take its cores */
    }
}
