/* One attempt at a placement: on idle cores, and then on those that the job may share. */
#include "model/alloc/layout/layout.h"
#include "model/alloc/recall.h"

enum { MOST_ROWS = 256 };

static bool choose(Search *search, const NodeSet *nodes)
{
    return search_choose(search, nodes) && !search->too_many_switches;
}

/* A block is out if a job keeps it, or if this job wants to keep it and another is there. */
static const NodeSet *without_kept_blocks(Search *search, const NodeSet *nodes)
{
    const Topology *topology = &search->cluster->topology;
    if (!search->has_whole_topo || topology->kind != TOPOLOGY_BLOCK)
        return nodes;
    nodeset_copy(search->unblocked, nodes);
    for (int i = 0; i < topology->switch_count; i++)
        NODESET_EACH (node, topology->switches[i].nodes) {
            const NodeUse *use = search->occupancy[node];
            if (use->whole_topo || (search->shape->whole_topo && use->running)) {
                nodeset_subtract(search->unblocked, topology->switches[i].nodes);
                break;
            }
        }
    return search->unblocked;
}

static bool has_layer(const NodeUse *use, const Partition *partition)
{
    for (int i = 0; i < use->layer_count; i++)
        if (use->layers[i].partition == partition->index)
            return true;
    return false;
}

static bool partition_has_run(const Search *search)
{
    const Partition *partition = search->demand->partition;
    if (partition_minds_own_jobs(partition))
        NODESET_EACH (node, partition->nodes)
            if (has_layer(search->occupancy[node], partition))
                return true;
    return false;
}

/* Under preempt/partition_prio, the cores of partitions that the job cannot preempt are out. */
static void block_superiors(Search *search)
{
    const Partition *own = search->demand->partition;
    for (int p = 0; p < search->cluster->partition_count; p++) {
        const Partition *other = search->partitions[p];
        bool yields =
            other->priority_tier <= own->priority_tier && other->preempt_mode != PREEMPT_OFF;
        bool open = search->site->preempt.type != PREEMPT_TYPE_PARTITION || yields ||
                    (p == own->index && own->max_share > 1);
        search->blocked[p] = open ? BLOCK_NONE : BLOCK_ALL;
    }
}

/* The lower partition of the highest tier whose cores are still open, or -1. */
static int next_inferior(const Search *search)
{
    const Partition *const *partitions = search->partitions;
    int next = -1;
    for (int p = 0; p < search->cluster->partition_count; p++)
        if (search->blocked[p] == BLOCK_NONE &&
            partitions[p]->priority_tier < search->demand->partition->priority_tier &&
            (next < 0 || partitions[p]->priority_tier > partitions[next]->priority_tier))
            next = p;
    return next;
}

/* Overlaps only partitions of lower tiers, and spares as many of those as it can, highest first. */
static bool choose_over_inferiors(Search *search, const NodeSet *nodes)
{
    for (int p = 0; p < search->cluster->partition_count; p++)
        if (search->partitions[p]->priority_tier == search->demand->partition->priority_tier)
            search->blocked[p] = BLOCK_ALL;
    if (!choose(search, nodes))
        return false;
    for (int p; (p = next_inferior(search)) >= 0;) {
        search->blocked[p] = BLOCK_ALL;
        if (!choose(search, nodes)) {
            search->blocked[p] = BLOCK_NONE;
            return choose(search, nodes);
        }
    }
    return true;
}

/* Lists the partition's rows, the fullest first, up to the first empty one. */
static int rank_rows(const Search *search, int *rows)
{
    const Partition *partition = search->demand->partition;
    int cores[MOST_ROWS] = {0}, count = CLAMP(partition->max_share, 1, MOST_ROWS), used = 0;
    NODESET_EACH (node, partition->nodes) {
        const NodeUse *use = search->occupancy[node];
        for (const Layer *layer = use->layers; layer < use->layers + use->layer_count; layer++)
            if (layer->partition == partition->index)
                cores[layer->row] += coreset_count(&layer->cores);
    }
    for (int row = 0; row < count; row++) {
        int at = row;
        for (; at && cores[rows[at - 1]] < cores[row]; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
        used += cores[row] > 0;
    }
    return MIN(used + 1, count);
}

static bool choose_in_a_row(Search *search, const NodeSet *nodes)
{
    int rows[MOST_ROWS], count = rank_rows(search, rows);
    int *own = &search->blocked[search->demand->partition->index];
    block_superiors(search);
    for (int i = 0; i < count && *own != BLOCK_ALL; i++) {
        *own = rows[i];
        if (choose(search, nodes))
            return true;
    }
    return false;
}

static bool choose_over_others(Search *search, const NodeSet *nodes)
{
    search->shares_cores = true;
    block_superiors(search);
    return choose(search, nodes) &&
           (choose_over_inferiors(search, nodes) || choose_in_a_row(search, nodes));
}

static bool fits_row(const Search *search, int row)
{
    PLACEMENT_EACH (share, &search->layout->placement) {
        const NodeUse *use = search->occupancy[share->node];
        for (const Layer *layer = use->layers; layer < use->layers + use->layer_count; layer++)
            if (layer->partition == search->demand->partition->index && layer->row == row &&
                coreset_overlaps(&layer->cores, &share->cores))
                return false;
    }
    return true;
}

/* The job joins the fullest row that has its cores free. */
static void assign_row(Search *search)
{
    int rows[MOST_ROWS], count = rank_rows(search, rows), i = 0;
    while (i < count - 1 && !fits_row(search, rows[i]))
        i++;
    search->layout->placement.row = rows[i];
}

static bool lay_out(Search *search)
{
    Verdict *verdict = search->verdict;
    if (verdict_settles(search, verdict))
        return true;
    if (!layout_make(search->layout))
        return false;
    if (verdict)
        verdict->finding = VERDICT_FITS;
    return true;
}

/* Before a job may share cores, it must fit with every core open to it. */
static bool fits_all_cores(Search *search, const NodeSet *nodes)
{
    search->shares_cores = true;
    for (int p = 0; p < search->cluster->partition_count; p++)
        search->blocked[p] = BLOCK_NONE;
    return choose(search, nodes);
}

static bool fits_idle_cores(Search *search, const NodeSet *nodes)
{
    Recollection *known = recollection_of(search, nodes);
    if (!known)
        return choose(search, nodes) && lay_out(search);
    if (known->finding == VERDICT_UNKNOWN)
        recollection_keep(known, choose(search, nodes) && lay_out(search) ? search->chosen : NULL);
    if (known->finding == VERDICT_FITS)
        nodeset_copy(search->chosen, known->chosen);
    return known->finding == VERDICT_FITS;
}

bool search_attempt(Search *search, const NodeSet *nodes)
{
    search->shares_cores = search->partition_has_run = false;
    if (search->mode == MODE_IF_EMPTY)
        return search_choose(search, nodes);
    bool may_share = shape_shares_cores(search->shape, search->site);
    if (may_share && !fits_all_cores(search, nodes))
        return false;
    search->shares_cores = false;
    search->partition_has_run = partition_has_run(search);
    nodes = without_kept_blocks(search, nodes);
    if (!may_share)
        return fits_idle_cores(search, nodes);
    if (!(choose(search, nodes) || choose_over_others(search, nodes)) || !lay_out(search))
        return false;
    if (search->demand->partition->max_share > 1)
        assign_row(search);
    return true;
}
