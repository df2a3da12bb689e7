/* Which nodes and cores the rules of sharing leave to a job. */
#include "model/alloc/question/question.h"

/* Does another partition with several rows hold cores here? */
static bool is_oversubscribed_elsewhere(const Question *question, const NodeUse *use)
{
    ROWS_EACH (row, use)
        if (row->partition != question->partition->index &&
            question->facts->partitions[row->partition]->max_share > 1 &&
            !coreset_is_empty(&row->cores))
            return true;
    return false;
}

/* Jobs that share cores and jobs that do not stay on different nodes. */
static bool core_sharing_agrees(const Question *question, const NodeUse *use)
{
    CoreSharing core_sharing = question->shape->core_sharing;
    if (use->by_core_sharing[CORES_EXCLUSIVE])
        return false;
    if (core_sharing == CORES_EXCLUSIVE)
        return !use->running;
    if (core_sharing == CORES_OVERSUBSCRIBED)
        return !use->by_core_sharing[CORES_NOT_SHARED];
    return !use->by_core_sharing[CORES_OVERSUBSCRIBED] ||
           !is_oversubscribed_elsewhere(question, use);
}

static bool has_memory(const Question *question, const NodeUse *use)
{
    if (!question->partition->selection.tracks_memory)
        return true;
    int64_t least_mb = shape_least_mem_mb(question->shape);
    return least_mb ? node_use_free_mem_mb(use) >= least_mb : !use->mem_held_mb;
}

/* Takes out the cores of other jobs, except those that the job may share. */
static void subtract_held(const Question *question, const NodeUse *use, CoreSet *cores)
{
    if (!question->shares_cores) {
        for (int at = 0; at < kind_core_words(use->kind); at++)
            cores->words[at] &= ~use->busy.words[at];
        return;
    }
    ROWS_EACH (row, use) {
        int closed = question->closed_rows[row->partition];
        if (closed == ALL_ROWS || closed == row->number)
            coreset_subtract(cores, &row->cores);
    }
}

static bool can_take_all(const Question *question, int node)
{
    const NodeUse *use = question->occupancy[node];
    for (int u = 0; u < use->kind->unit_count; u++)
        if (use->units[u].held)
            return false;
    CoreSet usable;
    question_usable_cores(question, node, &usable);
    CoreSet free = usable;
    subtract_held(question, use, &free);
    return coreset_equal(&free, &usable) && !question_closes_cores(question, node);
}

bool question_admits(const Question *question, int node)
{
    const AllocShape *shape = question->shape;
    const NodeUse *use = question->occupancy[node];
    if (question->mode == MODE_IF_EMPTY)
        return true;
    bool may_suspend = question->facts->site->preempt.gang && question->query->preemptable_count;
    if (!may_suspend && (use->whole_nodes || (shape->keeps_nodes && use->running)))
        return false;
    if ((shape->owner_only || use->owners_only) && !node_use_is_only(use, question->query->user))
        return false;
    return has_memory(question, use) && core_sharing_agrees(question, use) &&
           (!shape->takes_all || can_take_all(question, node));
}

/* --core-spec sets aside the node's own specialised cores first, and then goes round the sockets
 * from the last core of the last one. */
static void specialise(const Cluster *cluster, const NodeKind *kind, int count, CoreSet *cores)
{
    coreset_or(cores, &kind->spec_cores);
    CORESET_EACH (core, &kind->spec_cores)
        if (count-- > 0)
            coreset_remove(cores, core);
    for (int i = 0; i < kind->cores && count > 0; i++) {
        int turn = cluster->spec_cores_first ? i : kind->cores - 1 - i;
        int core = turn % kind->sockets * kind->cores_per_socket + turn / kind->sockets;
        count -= coreset_has(cores, core);
        coreset_remove(cores, core);
    }
}

void question_usable_cores(const Question *question, int node, CoreSet *cores)
{
    const AllocShape *shape = question->shape;
    const NodeKind *kind = question->cluster->nodes[node].kind;
    *cores = question->facts->kinds[kind - question->cluster->kinds].cores;
    int spec =
        shape->thread_spec && kind->cpus == kind->cores ? shape->thread_spec : shape->core_spec;
    if (spec)
        specialise(question->cluster, kind, spec, cores);
}

void question_view(const Question *question, int node, NodeView *view)
{
    const NodeUse *use = question->occupancy[node];
    view->shape = question->shape;
    view->cluster = question->cluster;
    view->partition = question->partition;
    view->kind = use->kind;
    view->use = use;
    view->if_empty = question->mode == MODE_IF_EMPTY;
    question_usable_cores(question, node, &view->free);
    subtract_held(question, use, &view->free);
    if (question_closes_cores(question, node))
        coreset_subtract(&view->free, &question->closed->by_node[node]);
    restriction_apply(&question->facts->kinds[use->kind - question->cluster->kinds].restriction,
                      view);
    view->partition_has_run = question->partition_has_run;
    if (!view->partition_has_run)
        return;
    coreset_clear(&view->own);
    ROWS_EACH (row, use)
        if (row->partition == view->partition->index)
            coreset_or(&view->own, &row->cores);
    coreset_subtract(&view->own, &view->free);
}
