/* Victims are removed in order until the job fits. Those that stood in its way then move to the
 * front and the removal starts again, so that the others may be spared. */
#include "model/alloc/parts.h"

static VictimCandidate *candidate_at(const Allocator *allocator, int index)
{
    return &g_array_index(allocator->preemption.candidates, VictimCandidate, index);
}

static int nodes_among(const AllocatedJob *job, const NodeSet *nodes)
{
    int count = 0;
    PLACEMENT_EACH (share, job->placement)
        count += nodeset_has(nodes, share->node);
    return count;
}

static NodeUse *edit_node(VictimSearch *preemption, const Cluster *cluster, int node)
{
    NodeUse **copy = &preemption->copies[node];
    if (!*copy)
        *copy = node_use_new(cluster, node);
    if (preemption->occupancy[node] != *copy)
        node_use_copy(*copy, preemption->occupancy[node]);
    preemption->occupancy[node] = *copy;
    return *copy;
}

/* Returns whether any of its nodes could now be of use. */
static bool remove_job(Allocator *allocator, const AllocatedJob *job, const NodeSet *nodes)
{
    const Question *question = &allocator->question;
    AllocatedJob suspended = *job;
    suspended.suspended = true;
    bool helps = allocator->facts.has_whole_topo;
    PLACEMENT_EACH (share, job->placement) {
        NodeUse *use = edit_node(&allocator->preemption, question->cluster, share->node);
        node_use_remove(use, job, share);
        if (job->suspends)
            node_use_add(use, &suspended, share);
        helps |= nodeset_has(nodes, share->node) && !is_short_of(use, question_floor(question));
    }
    return helps;
}

/* Returns the place of the candidate whose removal makes the job fit, or -1. */
static int remove_until_it_fits(Allocator *allocator, const NodeSet *nodes)
{
    const Question *question = &allocator->question;
    memcpy(allocator->preemption.occupancy, question->query->occupancy,
           sizeof(NodeUse *) * question->cluster->node_count);
    bool has_failed = false;
    for (int i = 0; i < question->query->preemptable_count; i++) {
        const AllocatedJob *job = candidate_at(allocator, i)->job;
        if (!nodes_among(job, nodes) || (!remove_job(allocator, job, nodes) && has_failed))
            continue;
        if (attempt_on(allocator, nodes))
            return i;
        has_failed = true;
    }
    return -1;
}

static int compare_ranks(const void *a, const void *b)
{
    return ((const VictimCandidate *)b)->rank - ((const VictimCandidate *)a)->rank;
}

/* The last one removed goes first; then, unless the order is strict, those before it that hold the
 * most of the chosen nodes. The sort is stable. */
static void reorder(Allocator *allocator, int last)
{
    GArray *candidates = allocator->preemption.candidates;
    for (int i = 0; i < (int)candidates->len; i++) {
        VictimCandidate *candidate = candidate_at(allocator, i);
        bool ranked = i < last && !allocator->facts.site->preempt.strict_order;
        candidate->rank = ranked ? nodes_among(candidate->job, allocator->search.chosen) : 0;
    }
    candidate_at(allocator, last)->rank = UNLIMITED;
    g_array_sort(candidates, compare_ranks);
}

bool find_victims(Allocator *allocator, const NodeSet *nodes)
{
    VictimSearch *preemption = &allocator->preemption;
    const AllocQuery *query = allocator->question.query;
    g_array_set_size(preemption->candidates, query->preemptable_count);
    for (int i = 0; i < query->preemptable_count; i++)
        candidate_at(allocator, i)->job = query->preemptable[i];
    allocator->question.occupancy = preemption->occupancy;
    allocator->question.mode = MODE_WILL_RUN;
    int rounds =
        MIN(allocator->facts.site->preempt.reorder_count + 1, query->preemptable_count - 1);
    int last = remove_until_it_fits(allocator, nodes);
    for (; rounds > 0 && last >= 0 && !candidate_at(allocator, 0)->job->suspends; rounds--) {
        reorder(allocator, last);
        last = remove_until_it_fits(allocator, nodes);
    }
    g_ptr_array_set_size(preemption->victims, 0);
    for (int i = 0; i <= last; i++)
        if (nodes_among(candidate_at(allocator, i)->job, allocator->search.chosen))
            g_ptr_array_add(preemption->victims, (void *)candidate_at(allocator, i)->job);
    return preemption->victims->len > 0;
}

static bool share_cores(const Placement *a, const Placement *b)
{
    const NodeShare *other = b->shares, *end = b->shares + b->share_count;
    PLACEMENT_EACH (share, a) {
        while (other < end && other->node < share->node)
            other++;
        if (other < end && other->node == share->node &&
            (a->whole_nodes || b->whole_nodes || coreset_overlaps(&share->cores, &other->cores)))
            return true;
    }
    return false;
}

void find_overlapped_victims(Allocator *allocator)
{
    const AllocQuery *query = allocator->question.query;
    g_ptr_array_set_size(allocator->preemption.victims, 0);
    for (int i = 0; i < query->preemptable_count; i++) {
        const AllocatedJob *job = query->preemptable[i];
        if (!job->suspended && share_cores(job->placement, &allocator->layout.placement))
            g_ptr_array_add(allocator->preemption.victims, (void *)job);
    }
}
