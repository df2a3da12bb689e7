/* One attempt at a placement: on idle cores, and then on those that the job may share. */
#include "model/alloc/parts.h"

enum { MOST_ROWS = 256 };

static bool choose(Allocator *allocator, const NodeSet *nodes)
{
    return search_choose(&allocator->search, nodes) && !allocator->search.too_many_switches;
}

/* --exclusive=topo: a block is closed if such a job runs in it, and to such a job if any does. */
static const NodeSet *without_kept_blocks(const Question *question, const NodeSet *nodes,
                                          NodeSet *open)
{
    const Topology *topology = &question->cluster->topology;
    if (!question->facts->has_whole_topo || topology->kind != TOPOLOGY_BLOCK)
        return nodes;
    nodeset_copy(open, nodes);
    for (int i = 0; i < topology->switch_count; i++)
        NODESET_EACH (node, topology->switches[i].nodes) {
            const NodeUse *use = question->occupancy[node];
            if (use->whole_topo || (question->shape->whole_topo && use->running)) {
                nodeset_subtract(open, topology->switches[i].nodes);
                break;
            }
        }
    return open;
}

static bool partition_has_run(const Question *question)
{
    if (partition_counts_own_jobs(question->partition))
        NODESET_EACH (node, question->partition->nodes)
            ROWS_EACH (row, question->occupancy[node])
                if (row->partition == question->partition->index)
                    return true;
    return false;
}

/* Under preempt/partition_prio, the cores of partitions that the job cannot preempt are closed. */
static void close_higher_tiers(Question *question)
{
    const Partition *own = question->partition;
    for (int p = 0; p < question->cluster->partition_count; p++) {
        const Partition *other = question->facts->partitions[p];
        bool yields =
            other->priority_tier <= own->priority_tier && other->preempt_mode != PREEMPT_OFF;
        bool open = question->facts->site->preempt.type != PREEMPT_TYPE_PARTITION || yields ||
                    (p == own->index && own->max_share > 1);
        question->closed_rows[p] = open ? NO_ROW : ALL_ROWS;
    }
}

/* The lower partition of the highest tier whose cores are still open, or -1. */
static int next_lower_tier(const Question *question)
{
    const Partition *const *partitions = question->facts->partitions;
    int next = -1;
    for (int p = 0; p < question->cluster->partition_count; p++)
        if (question->closed_rows[p] == NO_ROW &&
            partitions[p]->priority_tier < question->partition->priority_tier &&
            (next < 0 || partitions[p]->priority_tier > partitions[next]->priority_tier))
            next = p;
    return next;
}

/* Overlaps only partitions of lower tiers, and spares as many of those as it can, highest first. */
static bool choose_over_lower_tiers(Allocator *allocator, const NodeSet *nodes)
{
    Question *question = &allocator->question;
    for (int p = 0; p < question->cluster->partition_count; p++)
        if (question->facts->partitions[p]->priority_tier == question->partition->priority_tier)
            question->closed_rows[p] = ALL_ROWS;
    if (!choose(allocator, nodes))
        return false;
    for (int p; (p = next_lower_tier(question)) >= 0;) {
        question->closed_rows[p] = ALL_ROWS;
        if (!choose(allocator, nodes)) {
            question->closed_rows[p] = NO_ROW;
            return choose(allocator, nodes);
        }
    }
    return true;
}

/* Lists the partition's rows, the fullest first, up to the first empty one. */
static int rank_rows(const Question *question, int *rows)
{
    const Partition *partition = question->partition;
    int cores[MOST_ROWS] = {0}, count = CLAMP(partition->max_share, 1, MOST_ROWS), used = 0;
    NODESET_EACH (node, partition->nodes)
        ROWS_EACH (row, question->occupancy[node])
            if (row->partition == partition->index)
                cores[row->number] += coreset_count(&row->cores);
    order_by_size(cores, count, rows);
    while (used < count && cores[rows[used]])
        used++;
    return MIN(used + 1, count);
}

static bool choose_in_a_row(Allocator *allocator, const NodeSet *nodes)
{
    Question *question = &allocator->question;
    int rows[MOST_ROWS], count = rank_rows(question, rows);
    int *own = &question->closed_rows[question->partition->index];
    close_higher_tiers(question);
    for (int i = 0; i < count && *own != ALL_ROWS; i++) {
        *own = rows[i];
        if (choose(allocator, nodes))
            return true;
    }
    return false;
}

static bool choose_over_others(Allocator *allocator, const NodeSet *nodes)
{
    Question *question = &allocator->question;
    question->shares_cores = true;
    close_higher_tiers(question);
    return choose(allocator, nodes) &&
           (choose_over_lower_tiers(allocator, nodes) || choose_in_a_row(allocator, nodes));
}

static bool fits_row(const Question *question, const Placement *placement, int number)
{
    PLACEMENT_EACH (share, placement)
        ROWS_EACH (row, question->occupancy[share->node])
            if (row->partition == question->partition->index && row->number == number &&
                coreset_overlaps(&row->cores, &share->cores))
                return false;
    return true;
}

/* The job joins the fullest row that has its cores free. */
static void assign_row(const Question *question, Placement *placement)
{
    int rows[MOST_ROWS], count = rank_rows(question, rows), i = 0;
    while (i < count - 1 && !fits_row(question, placement, rows[i]))
        i++;
    placement->row = rows[i];
}

static bool lay_out(Allocator *allocator)
{
    CachedFit *entry = allocator->search.entry_of_chosen;
    bool nodes_only = allocator->question.nodes_only;
    if (nodes_only && cache_says(entry, FIT_YES))
        return true;
    bool fits = stages_lay_out(allocator->stages, &allocator->layout, allocator->search.chosen);
    /* A failure is not kept: FIT_NO would send the job on to the next node. */
    g_assert(fits || !nodes_only || !entry || entry->fit != FIT_YES);
    cache_keep(fits ? entry : NULL, FIT_YES);
    return fits;
}

static bool fits_idle_cores(Allocator *allocator, const NodeSet *nodes)
{
    NodeSet *chosen = allocator->search.chosen;
    CachedChoice *known = cache_find_choice(&allocator->cache, &allocator->question, nodes);
    if (!known)
        return choose(allocator, nodes) && lay_out(allocator);
    if (cache_says(&known->entry, FIT_NO))
        return false;
    if (cache_says(&known->entry, FIT_YES)) {
        nodeset_copy(chosen, known->chosen);
        return true;
    }
    bool fits = choose(allocator, nodes) && lay_out(allocator);
    g_assert(known->entry.fit != FIT_YES || nodeset_equal(chosen, known->chosen));
    cache_keep(&known->entry, fits ? FIT_YES : FIT_NO);
    if (fits && !known->chosen)
        known->chosen = arena_keep(allocator->arena, nodeset_dup(chosen));
    else if (fits)
        nodeset_copy(known->chosen, chosen);
    return fits;
}

bool attempt_on(Allocator *allocator, const NodeSet *nodes)
{
    Question *question = &allocator->question;
    question->shares_cores = question->partition_has_run = false;
    if (question->mode == MODE_IF_EMPTY)
        return search_choose(&allocator->search, nodes);
    /* Before a job may share cores, it must fit with every core open to it. */
    bool may_share = question->shares_cores =
        shape_shares_cores(question->shape, allocator->facts.site);
    for (int p = 0; may_share && p < question->cluster->partition_count; p++)
        question->closed_rows[p] = NO_ROW;
    if (may_share && !choose(allocator, nodes))
        return false;
    question->shares_cores = false;
    question->partition_has_run = partition_has_run(question);
    nodes = without_kept_blocks(question, nodes, allocator->outside_kept_blocks);
    if (!may_share)
        return fits_idle_cores(allocator, nodes);
    if (!(choose(allocator, nodes) || choose_over_others(allocator, nodes)) || !lay_out(allocator))
        return false;
    if (question->partition->max_share > 1)
        assign_row(question, &allocator->layout.placement);
    return true;
}
