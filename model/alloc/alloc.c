/* The allocator's front: which nodes each attempt may use, and what a failure means. */
#include "model/alloc/parts.h"

/* Slurm's own ceiling on a job's nodes. */
enum { MOST_NODES = 500000 };

/* The nodes to find: a job's, or those for one feature with a count, such as rack1*2. */
typedef struct {
    const AllocShape *shape;
    NodeCounts counts;
    const NodeSet *required;
    const NodeSet *nodes;
    const Features *choices; /* [a|b]; or NULL */
} NodeRequest;

Allocator *allocator_new(const Site *site, const AllocStages *stages, bool shortcuts)
{
    const Cluster *cluster = &site->cluster;
    Allocator *allocator = g_new0(Allocator, 1);
    GPtrArray *arena = allocator->arena = g_ptr_array_new_with_free_func(g_free);
    allocator->stages = stages ? stages : &slurm_stages;
    allocator->demands = demand_pool_new(site, arena);
    allocator->facts = (ClusterFacts){site, allocator->stages->offer, shortcuts};
    facts_init(&allocator->facts, arena);
    Question *question = &allocator->question;
    *question = (Question){&allocator->facts, cluster};
    question->closed_rows = ARENA_NEW(arena, int, cluster->partition_count);
    search_init(&allocator->search, question, &allocator->cache, arena);
    layout_init(&allocator->layout, question, allocator->search.offers.of_node, arena);
    allocator->preemption =
        (VictimSearch){ARENA_NEW(arena, const NodeUse *, cluster->node_count),
                       ARENA_NEW(arena, NodeUse *, cluster->node_count),
                       g_array_new(false, false, sizeof(VictimCandidate)), g_ptr_array_new()};
    NodeSet **sets[] = {&question->penalised, &allocator->nodes, &allocator->outside_kept_blocks,
                        &allocator->of_feature, &allocator->gathered};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        *sets[i] = arena_keep(arena, nodeset_new(cluster->node_count));
    return allocator;
}

void allocator_free(Allocator *allocator)
{
    if (!allocator)
        return;
    for (int node = 0; node < allocator->question.cluster->node_count; node++)
        node_use_free(allocator->preemption.copies[node]);
    g_array_unref(allocator->preemption.candidates);
    g_ptr_array_unref(allocator->preemption.victims);
    demand_pool_free(allocator->demands);
    g_ptr_array_unref(allocator->arena);
    g_free(allocator);
}

void allocator_redefine(Allocator *allocator, const Partition *partition)
{
    allocator->facts.partitions[partition->index] = partition;
    for (int i = 0; i < FIT_CACHE_SIZE; i++)
        allocator->cache.of_node[i].fit = allocator->cache.choices[i].entry.fit = FIT_UNKNOWN;
}

const Demand *demand_new(Allocator *allocator, const Request *request, const Partition *partition,
                         Refusal *why)
{
    const Demand *demand = demand_pool_add(allocator->demands, request, partition, why);
    allocator->facts.has_whole_topo |= demand && demand->shape.whole_topo;
    return demand;
}

const Needs *demand_needs(const Demand *demand)
{
    return &demand->needs;
}

void alloc_restore(const Allocator *allocator, NodeUse *use, const AllocatedJob *job,
                   const NodeShare *share)
{
    allocator->stages->restore(use, job, share);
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

static bool attempt(Allocator *allocator, const NodeRequest *request, AllocMode mode,
                    const NodeSet *nodes)
{
    Question *question = &allocator->question;
    question->shape = request->shape;
    question->counts = request->counts;
    question->required = request->required;
    question->mode = mode;
    question->nodes_only = mode == MODE_WILL_RUN;
    question->occupancy =
        mode == MODE_IF_EMPTY ? allocator->facts.empty : question->query->occupancy;
    return attempt_on(allocator, nodes);
}

/* The answer seldom changes, so the demand remembers the last one. */
static bool fits_if_empty(Allocator *allocator, const NodeRequest *request, const NodeSet *nodes)
{
    Question *question = &allocator->question;
    const Demand *demand = question->query->demand;
    EmptyTest *last = demand->empty_test;
    if (!allocator->facts.shortcuts || request->shape != &demand->shape || question->closed ||
        !nodeset_is_empty(question->penalised))
        return attempt(allocator, request, MODE_IF_EMPTY, nodes);
    if (!last->nodes || !nodeset_equal(last->nodes, nodes) ||
        memcmp(&last->counts, &request->counts, sizeof last->counts) != 0)
        *last = (EmptyTest){demand_pool_intern(allocator->demands, nodes), request->counts,
                            attempt(allocator, request, MODE_IF_EMPTY, nodes)};
    return last->fits;
}

static int choice_count(const NodeRequest *request)
{
    return request->choices ? request->choices->term_count : 1;
}

/* Leaves the nodes of the request's choice with this number, and of `among` unless that is NULL. */
static const NodeSet *nodes_of_choice(Allocator *allocator, const NodeRequest *request, int choice,
                                      const NodeSet *among)
{
    nodeset_copy(allocator->nodes, request->nodes);
    if (request->choices)
        nodeset_and(allocator->nodes, request->choices->terms[choice].nodes);
    if (among)
        nodeset_and(allocator->nodes, among);
    return allocator->nodes;
}

static bool is_possible(Allocator *allocator, const NodeRequest *request, const NodeSet *among)
{
    for (int i = 0; i < choice_count(request); i++)
        if (fits_if_empty(allocator, request, nodes_of_choice(allocator, request, i, among)))
            return true;
    return false;
}

/* Is a node that is in service closed to the job only because of the jobs on it? */
static bool is_kept_from_some_node(const Question *question, const NodeRequest *request)
{
    const AllocQuery *query = question->query;
    if (question->facts->site->preempt.type != PREEMPT_TYPE_NONE)
        return false;
    NODESET_EACH (node, request->nodes) {
        const NodeUse *use = query->occupancy[node];
        if (nodeset_has(query->up, node) &&
            (use->whole_nodes || (request->shape->keeps_nodes && use->running)))
            return true;
    }
    return false;
}

static AllocVerdict judge_failure(Allocator *allocator, const NodeRequest *request)
{
    if (is_possible(allocator, request, allocator->question.query->up))
        return ALLOC_BUSY;
    allocator->question.closed = NULL; /* reservations end, so they refuse no job for good */
    if (!is_possible(allocator, request, NULL))
        return ALLOC_NEVER;
    return is_kept_from_some_node(&allocator->question, request) ? ALLOC_BUSY : ALLOC_UNAVAILABLE;
}

/* The choices of [a|b] are tried from left to right, and only the last may preempt. */
static AllocAnswer place(Allocator *allocator, const NodeRequest *request, AllocMode mode)
{
    const AllocQuery *query = allocator->question.query;
    GPtrArray *victims = allocator->preemption.victims;
    bool may_preempt = mode == MODE_START && query->preemptable_count, fits = false;
    for (int i = 0; i < choice_count(request) && !fits; i++)
        fits = attempt(allocator, request, mode,
                       nodes_of_choice(allocator, request, i, query->available));
    if (fits && !(may_preempt && allocator->facts.site->preempt.gang))
        return (AllocAnswer){ALLOC_PLACED, .placement = &allocator->layout.placement};
    if (fits)
        find_overlapped_victims(allocator);
    else if (!may_preempt || !find_victims(allocator, allocator->nodes))
        return refusal(ALLOC_BUSY);
    return (AllocAnswer){ALLOC_PLACED, .placement = &allocator->layout.placement,
                         .victims = (void *)victims->pdata, .victim_count = (int)victims->len};
}

static AllocAnswer run_request(Allocator *allocator, const NodeRequest *request, AllocMode mode)
{
    allocator->question.closed = allocator->question.query->closed;
    if (request->required && !nodeset_contains(request->nodes, request->required))
        return refusal(ALLOC_NEVER);
    if (request->required && !nodeset_contains(allocator->question.query->up, request->required))
        return refusal(ALLOC_UNAVAILABLE);
    if (mode == MODE_IF_EMPTY)
        return refusal(judge_failure(allocator, request));
    AllocAnswer answer = place(allocator, request, mode);
    return answer.verdict == ALLOC_PLACED || mode == MODE_WILL_RUN
               ? answer
               : refusal(judge_failure(allocator, request));
}

/* Each feature with a count gets its nodes first, as if for a job of that many nodes and CPUs.
 * It treats the features as choices, so it prefers nodes that also have an earlier one. The job
 * itself then requires all of those nodes. */
static AllocAnswer run_counted(Allocator *allocator, NodeRequest request, const Features *features,
                               AllocMode mode)
{
    NodeSet *gathered = allocator->gathered;
    nodeset_clear(gathered);
    if (request.required)
        nodeset_copy(gathered, request.required);
    AllocShape shape = *request.shape;
    for (const FeatureTerm *term = features->terms; term < features->terms + features->term_count;
         term++) {
        shape.min_nodes = shape.min_cpus = request.counts.wanted = term->count;
        if (shape.tasks_per_node)
            shape.tasks = capped((int64_t)term->count * shape.tasks_per_node);
        nodeset_copy(allocator->of_feature, request.nodes);
        nodeset_and(allocator->of_feature, term->nodes);
        if (term > features->terms)
            nodeset_subtract(allocator->of_feature, gathered);
        NodeRequest part = {&shape,
                            {term->count, term->count, request.counts.max},
                            NULL,
                            allocator->of_feature,
                            features};
        AllocAnswer answer = run_request(allocator, &part, mode);
        if (answer.verdict != (mode == MODE_IF_EMPTY ? ALLOC_BUSY : ALLOC_PLACED))
            return answer;
        nodeset_or(gathered, allocator->search.chosen);
    }
    int count = nodeset_count(gathered);
    shape = *request.shape;
    shape.min_cpus = MAX(shape.min_cpus, count);
    shape.min_nodes = request.counts.min = MAX(request.counts.min, count);
    request.counts.wanted = MAX(request.counts.wanted, request.counts.min);
    request.shape = &shape;
    request.required = gathered;
    return request.counts.wanted > request.counts.max ? refusal(ALLOC_NEVER)
                                                      : run_request(allocator, &request, mode);
}

/* Under a limit on a group's nodes, a node weighs one more if the group does not hold it yet, but
 * holds another from the same line of slurm.conf. */
static void penalise_uncounted(Question *question, const NodeSet *nodes)
{
    const NodeSet *counted = question->query->counted;
    const Node *all = question->cluster->nodes;
    NODESET_EACH (held, counted) {
        if (!nodeset_has(nodes, held) || nodeset_has(question->penalised, held))
            continue;
        NODESET_EACH (node, nodes)
            if (all[node].line == all[held].line)
                nodeset_add(question->penalised, node);
    }
    nodeset_subtract(question->penalised, counted);
}

static AllocAnswer run_scope(Allocator *allocator, const AllocQuery *query,
                             const FeatureScope *scope, AllocMode mode)
{
    const AllocShape *shape = &query->demand->shape;
    Question *question = &allocator->question;
    question->query = query;
    question->demand = query->demand;
    question->partition = query->demand->partition;
    int min = MAX(shape->min_nodes, query->min_nodes);
    int max = MIN(shape->max_nodes ? shape->max_nodes : MOST_NODES, query->max_nodes);
    if (max < min)
        return refusal(ALLOC_BUSY);
    nodeset_clear(question->penalised);
    if (query->counted && mode == MODE_START)
        penalise_uncounted(question, scope->nodes);
    const Features *features = scope->features;
    NodeRequest request = {shape,
                           {min, shape->wants_max_nodes ? max : min, max},
                           query->demand->needs.required,
                           scope->nodes,
                           features && features->has_choices ? features : NULL};
    if (features && features->has_counts)
        return run_counted(allocator, request, features, mode);
    return run_request(allocator, &request, mode);
}

/* --prefer stands in for --constraint on a first try. */
static AllocAnswer run_scopes(Allocator *allocator, const AllocQuery *query, AllocMode mode)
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
    if (run_scopes(allocator, query, MODE_WILL_RUN).verdict != ALLOC_PLACED)
        return false;
    nodeset_copy(chosen, allocator->search.chosen);
    return true;
}

bool alloc_is_local(const Allocator *allocator, const Demand *demand)
{
    return !allocator->facts.has_whole_topo && !partition_counts_own_jobs(demand->partition) &&
           !shape_shares_cores(&demand->shape, allocator->facts.site);
}

int alloc_first_choice(const Allocator *allocator, const AllocQuery *query)
{
    const Demand *demand = query->demand;
    const Features *features = demand->scopes[0].features;
    if (!allocator->facts.shortcuts || demand->shape.max_nodes != 1 || query->min_nodes > 1 ||
        query->max_nodes < 1 || demand->needs.required || query->closed ||
        (features && (features->has_choices || features->has_counts)) ||
        !alloc_is_local(allocator, demand))
        return -1;
    for (const WeightWord *nodes = allocator->facts.by_weight; nodes->word; nodes++) {
        uint64_t word = nodes->word & query->available->words[nodes->at] &
                        demand->scopes[0].nodes->words[nodes->at];
        if (word)
            return nodes->at * WORD_BITS + __builtin_ctzll(word);
    }
    return -1;
}

bool alloc_is_known_to_fit(const Allocator *allocator, const Demand *demand, const NodeUse *use)
{
    return cache_knows_fit(&allocator->cache, demand, use);
}
