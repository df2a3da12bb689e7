/* The allocator's front: which nodes each attempt may use, and what a failure means. */
#include "model/alloc/preempt.h"
#include "model/alloc/recall.h"
#include "model/alloc/stages.h"

/* Slurm's own ceiling on a job's nodes. */
enum { MOST_NODES = 500000 };

struct Allocator {
    DemandPool *demands;
    Search *search;
    Eviction *eviction;
    NodeSet *nodes;            /* of the attempt in hand */
    NodeSet *scope, *gathered; /* of the counted feature in hand, and taken for earlier ones */
};

/* A search for nodes of one shape. A feature with a count makes a smaller one of its own. */
typedef struct {
    const Shape *shape;
    NodeCounts counts;
    const NodeSet *required;
    const NodeSet *nodes;
    const Features *choices; /* [a|b]; or NULL */
} Task;

Allocator *allocator_new(const Site *site, const AllocStages *stages, bool shortcuts)
{
    int nodes = site->cluster.node_count;
    Allocator *allocator = g_new(Allocator, 1);
    *allocator = (Allocator){
        .demands = demand_pool_new(site),
        .search = search_new(site, stages ? stages : &slurm_stages, shortcuts),
        .eviction = eviction_new(&site->cluster),
        .scope = nodeset_new(nodes),
        .nodes = nodeset_new(nodes),
        .gathered = nodeset_new(nodes),
    };
    return allocator;
}

void allocator_free(Allocator *allocator)
{
    if (!allocator)
        return;
    demand_pool_free(allocator->demands);
    search_free(allocator->search);
    eviction_free(allocator->eviction);
    g_free(allocator->scope);
    g_free(allocator->nodes);
    g_free(allocator->gathered);
    g_free(allocator);
}

void allocator_redefine(Allocator *allocator, const Partition *partition)
{
    allocator->search->partitions[partition->index] = partition;
    recall_forget(allocator->search);
}

const Demand *demand_new(Allocator *allocator, const Request *request, const Partition *partition,
                         Refusal *why)
{
    const Demand *demand = demand_pool_add(allocator->demands, request, partition, why);
    allocator->search->has_whole_topo |= demand && demand->shape.whole_topo;
    return demand;
}

const Needs *demand_needs(const Demand *demand)
{
    return &demand->needs;
}

void alloc_restore(const Allocator *allocator, NodeUse *use, const AllocatedJob *tenant,
                   const NodeShare *share)
{
    allocator->search->stages->restore(use, tenant, share);
}

static AllocAnswer refusal(AllocVerdict verdict)
{
    static const Refusal codes[] = {
        [ALLOC_BUSY] = REFUSED_NODES_BUSY,
        [ALLOC_UNAVAILABLE] = REFUSED_NODES_UNAVAILABLE,
        [ALLOC_NEVER] = REFUSED_NODE_CONFIG,
    };
    return (AllocAnswer){verdict, codes[verdict]};
}

static bool attempt(Search *search, const Task *task, Mode mode, const NodeSet *nodes)
{
    search->shape = task->shape;
    search->counts = task->counts;
    search->required = task->required;
    search->mode = mode;
    search->nodes_only = mode == MODE_FORECAST;
    search->occupancy = mode == MODE_IF_EMPTY ? search->empty : search->query->occupancy;
    return search_attempt(search, nodes);
}

/* The answer seldom changes, so the demand remembers the last one. */
static bool fits_if_empty(Allocator *allocator, const Task *task, const NodeSet *nodes)
{
    Search *search = allocator->search;
    const Demand *demand = search->query->demand;
    EmptyTest *last = demand->empty_test;
    if (!search->shortcuts || task->shape != &demand->shape || search->closed ||
        !nodeset_is_empty(search->penalised))
        return attempt(search, task, MODE_IF_EMPTY, nodes);
    if (!last->nodes || !nodeset_equal(last->nodes, nodes) ||
        memcmp(&last->counts, &task->counts, sizeof last->counts) != 0)
        *last = (EmptyTest){demand_pool_intern(allocator->demands, nodes), task->counts,
                            attempt(search, task, MODE_IF_EMPTY, nodes)};
    return last->fits;
}

static int choice_count(const Task *task)
{
    return task->choices ? task->choices->term_count : 1;
}

/* Leaves the nodes of the task's choice with this number, and of `among` unless that is NULL. */
static const NodeSet *nodes_of_choice(Allocator *allocator, const Task *task, int choice,
                                      const NodeSet *among)
{
    nodeset_copy(allocator->nodes, task->nodes);
    if (task->choices)
        nodeset_and(allocator->nodes, task->choices->terms[choice].nodes);
    if (among)
        nodeset_and(allocator->nodes, among);
    return allocator->nodes;
}

static bool is_possible(Allocator *allocator, const Task *task, const NodeSet *among)
{
    for (int i = 0; i < choice_count(task); i++)
        if (fits_if_empty(allocator, task, nodes_of_choice(allocator, task, i, among)))
            return true;
    return false;
}

/* Is a node that is in service closed to the job only because of the jobs on it? */
static bool is_kept_from_some_node(const Search *search, const Task *task)
{
    const AllocQuery *query = search->query;
    if (search->site->preempt.type != PREEMPT_TYPE_NONE)
        return false;
    NODESET_EACH (node, task->nodes) {
        const NodeUse *use = query->occupancy[node];
        if (nodeset_has(query->up, node) &&
            (use->whole_nodes || (task->shape->keeps_nodes && use->running)))
            return true;
    }
    return false;
}

static AllocVerdict judge_failure(Allocator *allocator, const Task *task)
{
    if (is_possible(allocator, task, allocator->search->query->up))
        return ALLOC_BUSY;
    allocator->search->closed = NULL; /* reservations end */
    if (!is_possible(allocator, task, NULL))
        return ALLOC_NEVER;
    return is_kept_from_some_node(allocator->search, task) ? ALLOC_BUSY : ALLOC_UNAVAILABLE;
}

/* The choices of [a|b] are tried from left to right, and only the last may preempt. */
static AllocAnswer place(Allocator *allocator, const Task *task, Mode mode)
{
    Search *search = allocator->search;
    const AllocQuery *query = search->query;
    AllocAnswer answer = {ALLOC_PLACED, .placement = &search->layout->placement};
    for (int i = 0; i < choice_count(task); i++) {
        if (attempt(search, task, mode, nodes_of_choice(allocator, task, i, query->available))) {
            if (mode == MODE_START && search->site->preempt.gang)
                eviction_find_overlapped(allocator->eviction, search, &answer);
            return answer;
        }
    }
    bool may_preempt = mode == MODE_START && query->preemptable_count;
    if (may_preempt && eviction_make_room(allocator->eviction, search, allocator->nodes, &answer))
        return answer;
    return refusal(ALLOC_BUSY);
}

static AllocAnswer run_task(Allocator *allocator, const Task *task, Mode mode)
{
    allocator->search->closed = allocator->search->query->closed;
    if (task->required && !nodeset_contains(task->nodes, task->required))
        return refusal(ALLOC_NEVER);
    if (task->required && !nodeset_contains(allocator->search->query->up, task->required))
        return refusal(ALLOC_UNAVAILABLE);
    if (mode == MODE_IF_EMPTY)
        return refusal(judge_failure(allocator, task));
    AllocAnswer answer = place(allocator, task, mode);
    return answer.verdict == ALLOC_PLACED || mode == MODE_FORECAST
               ? answer
               : refusal(judge_failure(allocator, task));
}

/* Each feature with a count gets its nodes first, as if for a job of that many nodes and CPUs.
 * It treats the features as choices, so it prefers nodes that also have an earlier one. The job
 * itself then requires all of those nodes. */
static AllocAnswer run_counted(Allocator *allocator, Task task, const Features *features, Mode mode)
{
    NodeSet *gathered = allocator->gathered;
    nodeset_clear(gathered);
    if (task.required)
        nodeset_copy(gathered, task.required);
    Shape shape = *task.shape;
    for (const FeatureTerm *term = features->terms; term < features->terms + features->term_count;
         term++) {
        shape.min_nodes = shape.min_cpus = task.counts.wanted = term->count;
        if (shape.tasks_per_node)
            shape.tasks = capped((int64_t)term->count * shape.tasks_per_node);
        nodeset_copy(allocator->scope, task.nodes);
        nodeset_and(allocator->scope, term->nodes);
        if (term > features->terms)
            nodeset_subtract(allocator->scope, gathered);
        Task part = {
            &shape, {term->count, term->count, task.counts.max}, NULL, allocator->scope, features};
        AllocAnswer answer = run_task(allocator, &part, mode);
        if (answer.verdict != (mode == MODE_IF_EMPTY ? ALLOC_BUSY : ALLOC_PLACED))
            return answer;
        nodeset_or(gathered, allocator->search->chosen);
    }
    int count = nodeset_count(gathered);
    shape = *task.shape;
    shape.min_cpus = MAX(shape.min_cpus, count);
    shape.min_nodes = task.counts.min = MAX(task.counts.min, count);
    task.counts.wanted = MAX(task.counts.wanted, task.counts.min);
    task.shape = &shape;
    task.required = gathered;
    return task.counts.wanted > task.counts.max ? refusal(ALLOC_NEVER)
                                                : run_task(allocator, &task, mode);
}

/* Under a limit on a group's nodes, a node weighs one more if the group does not hold it yet, but
 * holds another from the same line of slurm.conf. */
static void penalise_uncounted(Search *search, const NodeSet *nodes)
{
    const NodeSet *counted = search->query->counted;
    const Node *all = search->cluster->nodes;
    NODESET_EACH (held, counted) {
        if (!nodeset_has(nodes, held) || nodeset_has(search->penalised, held))
            continue;
        NODESET_EACH (node, nodes)
            if (all[node].line == all[held].line)
                nodeset_add(search->penalised, node);
    }
    nodeset_subtract(search->penalised, counted);
}

static AllocAnswer run_scope(Allocator *allocator, const AllocQuery *query, const Scope *scope,
                             Mode mode)
{
    const Shape *shape = &query->demand->shape;
    Search *search = allocator->search;
    search->query = query;
    search->demand = query->demand;
    int min = MAX(shape->min_nodes, query->min_nodes);
    int max = MIN(shape->max_nodes ? shape->max_nodes : MOST_NODES, query->max_nodes);
    if (max < min)
        return refusal(ALLOC_BUSY);
    nodeset_clear(search->penalised);
    if (query->counted && mode == MODE_START)
        penalise_uncounted(search, scope->nodes);
    const Features *features = scope->features;
    Task task = {shape,
                 {min, shape->wants_max_nodes ? max : min, max},
                 query->demand->needs.required,
                 scope->nodes,
                 features && features->has_choices ? features : NULL};
    if (features && features->has_counts)
        return run_counted(allocator, task, features, mode);
    return run_task(allocator, &task, mode);
}

/* --prefer stands in for --constraint on a first try. */
static AllocAnswer run_scopes(Allocator *allocator, const AllocQuery *query, Mode mode)
{
    const Demand *demand = query->demand;
    AllocAnswer answer = run_scope(allocator, query, &demand->scopes[0], mode);
    if (answer.verdict == ALLOC_PLACED || demand->scope_count == 1 || query->immediate)
        return answer;
    AllocAnswer second = run_scope(allocator, query, &demand->scopes[1], mode);
    return second.verdict < answer.verdict ? second : answer;
}

AllocAnswer alloc_select(Allocator *allocator, const AllocQuery *query)
{
    return run_scopes(allocator, query, MODE_START);
}

AllocAnswer alloc_admit(Allocator *allocator, const AllocQuery *query)
{
    return run_scope(allocator, query, &query->demand->scopes[0], MODE_IF_EMPTY);
}

bool alloc_will_run(Allocator *allocator, const AllocQuery *query, NodeSet *chosen)
{
    if (run_scopes(allocator, query, MODE_FORECAST).verdict != ALLOC_PLACED)
        return false;
    nodeset_copy(chosen, allocator->search->chosen);
    return true;
}

bool alloc_is_local(const Allocator *allocator, const Demand *demand)
{
    const Search *search = allocator->search;
    return !search->has_whole_topo && !partition_minds_own_jobs(demand->partition) &&
           !shape_shares_cores(&demand->shape, search->site);
}

int alloc_first_choice(const Allocator *allocator, const AllocQuery *query)
{
    return recall_first_choice(allocator->search, query);
}

bool alloc_is_known_to_fit(const Allocator *allocator, const Demand *demand, const NodeUse *use)
{
    return recall_fit(allocator->search, demand, use);
}
