/* Making a demand: its shape, and the nodes that could serve it. */
#include "model/alloc/demand/demand.h"
#include "model/hostlist.h"

struct DemandPool {
    const Site *site;
    const Cluster *cluster;
    GPtrArray *arena;
    GHashTable *sets;     /* NodeSet -> itself */
    GHashTable *features; /* text -> Features, or NULL if it is invalid */
    NodeSet **of_kind;
    NodeSet *nodes, *without_gres, *scope;
};

static guint hash_set(const void *key)
{
    const NodeSet *set = key;
    uint64_t hash = 0;
    for (int i = 0; i < set->word_count; i++)
        hash = scramble(hash, set->words[i]);
    return (guint)hash;
}

static gboolean equal_sets(const void *a, const void *b)
{
    return nodeset_equal(a, b);
}

DemandPool *demand_pool_new(const Site *site, GPtrArray *arena)
{
    const Cluster *cluster = &site->cluster;
    DemandPool *pool = ARENA_NEW(arena, DemandPool, 1);
    *pool = (DemandPool){
        .site = site,
        .cluster = cluster,
        .arena = arena,
        .sets = g_hash_table_new_full(hash_set, equal_sets, g_free, NULL),
        .features =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)features_free),
    };
    pool->nodes = arena_keep(arena, nodeset_new(cluster->node_count));
    pool->without_gres = arena_keep(arena, nodeset_new(cluster->node_count));
    pool->scope = arena_keep(arena, nodeset_new(cluster->node_count));
    pool->of_kind = ARENA_NEW(arena, NodeSet *, cluster->kind_count);
    for (int k = 0; k < cluster->kind_count; k++)
        pool->of_kind[k] = arena_keep(arena, nodeset_new(cluster->node_count));
    for (int node = 0; node < cluster->node_count; node++)
        nodeset_add(pool->of_kind[cluster->nodes[node].kind - cluster->kinds], node);
    return pool;
}

void demand_pool_free(DemandPool *pool)
{
    g_hash_table_unref(pool->sets);
    g_hash_table_unref(pool->features);
}

const NodeSet *demand_pool_intern(DemandPool *pool, const NodeSet *nodes)
{
    NodeSet *copy = g_hash_table_lookup(pool->sets, nodes);
    if (!copy)
        g_hash_table_add(pool->sets, copy = nodeset_dup(nodes));
    return copy;
}

static bool has_gres(const NodeKind *kind, const AllocShape *shape)
{
    for (const GresShape *gres = shape->gres; gres < shape->gres + shape->gres_count; gres++) {
        int64_t count = 0;
        for (int u = 0; u < kind->unit_count; u++)
            count += unit_serves(kind, u, gres) ? kind->units[u].count : 0;
        if (count < gres_least_per_node(gres))
            return false;
    }
    return true;
}

static bool kind_suits(const NodeKind *kind, const Demand *demand)
{
    const AllocShape *shape = &demand->shape;
    return shape->min_cpus_per_node <= kind->cpus && shape->mem.mb <= kind->mem_mb &&
           demand->options.tmp_mb <= kind->tmp_mb && shape->sockets_per_node <= kind->sockets &&
           shape->cores_per_socket <= kind->cores_per_socket &&
           shape->threads_per_core <= kind->threads_per_core && shape->core_spec < kind->cores;
}

/* Leaves the pool's `nodes` with those of suitable hardware, and returns the most that one has.
 * Those that lack only the GRES go to `without_gres`. */
static NodeRoom keep_suitable_kinds(DemandPool *pool, const Demand *demand)
{
    const AllocShape *shape = &demand->shape;
    NodeRoom largest = {0};
    nodeset_copy(pool->without_gres, pool->nodes);
    for (int k = 0; k < pool->cluster->kind_count; k++) {
        const NodeKind *kind = &pool->cluster->kinds[k];
        if (!nodeset_overlaps(pool->nodes, pool->of_kind[k]))
            continue;
        bool suits = kind_suits(kind, demand);
        if (!suits || (shape->mem.basis == MEM_PER_CPU &&
                       shape->mem.mb * shape->min_cpus_per_node > kind->mem_mb))
            nodeset_subtract(pool->without_gres, pool->of_kind[k]);
        if (!suits || !has_gres(kind, shape)) {
            nodeset_subtract(pool->nodes, pool->of_kind[k]);
            continue;
        }
        largest.cpus = MAX(largest.cpus, kind->cores * kind_cpus_per_core(kind));
        largest.gpus = MAX(largest.gpus, kind->gpus);
    }
    return largest;
}

static bool add_scope(DemandPool *pool, Demand *demand, const char *expression)
{
    void *features = NULL;
    if (expression && !g_hash_table_lookup_extended(pool->features, expression, NULL, &features)) {
        features = features_parse(pool->cluster, expression);
        g_hash_table_insert(pool->features, g_strdup(expression), features);
    }
    FeatureScope *scope = &demand->scopes[demand->scope_count++];
    scope->features = features;
    nodeset_copy(pool->scope, pool->nodes);
    if (features)
        nodeset_and(pool->scope, scope->features->allowed);
    scope->nodes = demand_pool_intern(pool, pool->scope);
    return features || !expression;
}

static bool add_scopes(DemandPool *pool, Demand *demand, const Request *request)
{
    const char *constraint =
        request->constraint && *request->constraint ? request->constraint : NULL;
    if (request->prefer && *request->prefer && !add_scope(pool, demand, request->prefer))
        return false;
    if (!add_scope(pool, demand, constraint))
        return false;
    nodeset_or(pool->scope, demand->scopes[0].nodes);
    demand->needs.usable = demand_pool_intern(pool, pool->scope);
    const Features *features = demand->scopes[demand->scope_count - 1].features;
    if (features)
        nodeset_and(pool->without_gres, features->allowed);
    nodeset_or(pool->scope, pool->without_gres);
    demand->needs.considered = demand_pool_intern(pool, pool->scope);
    return true;
}

/* --contiguous also requires the nodes between those named. A list longer than the job needs
 * is a list to choose from. */
static Refusal apply_node_lists(DemandPool *pool, Demand *demand, NodeSet *listed,
                                const char *exclude)
{
    g_autoptr(NodeSet) excluded =
        exclude ? cluster_parse_nodes(pool->cluster, exclude, NULL) : NULL;
    if (exclude && !excluded)
        return REFUSED_NODE_NAME;
    nodeset_copy(pool->nodes, demand->partition->nodes);
    if (excluded)
        nodeset_subtract(pool->nodes, excluded);
    if (!listed)
        return NOT_REFUSED;
    NODESET_EACH (node, listed)
        if (demand->options.contiguous && nodeset_next(listed, node + 1) >= 0)
            nodeset_add(listed, node + 1);
    if (nodeset_count(listed) > demand->shape.min_nodes) {
        nodeset_and(pool->nodes, listed);
        return NOT_REFUSED;
    }
    demand->needs.required = demand_pool_intern(pool, listed);
    demand->shape.min_cpus = MAX(demand->shape.min_cpus, nodeset_count(listed));
    if (pool->cluster->enforce_part_limits && !nodeset_contains(demand->partition->nodes, listed))
        return REFUSED_NODES_NOT_IN_PARTITION;
    return excluded && nodeset_overlaps(excluded, listed) ? REFUSED_NODE_NAME : NOT_REFUSED;
}

/* -m arbitrary: each mention of a node is a task. Returns their number. */
static int list_tasks(DemandPool *pool, Demand *demand, const char *nodelist)
{
    g_autoptr(GPtrArray) names = hostlist_expand(nodelist, NULL);
    int *tasks = ARENA_NEW(pool->arena, int, pool->cluster->node_count);
    for (guint i = 0; i < names->len; i++)
        tasks[cluster_find_node(pool->cluster, names->pdata[i])]++;
    demand->listed_tasks = tasks;
    return (int)names->len;
}

static Refusal fill(DemandPool *pool, Demand *demand, const Request *request)
{
    g_autoptr(NodeSet) listed = NULL;
    if (request->nodelist &&
        !(listed = cluster_parse_nodes(pool->cluster, request->nodelist, NULL)))
        return REFUSED_NODE_NAME;
    Request typed = *request;
    if (listed && request->over_nodes == DIST_ARBITRARY) {
        typed.tasks = list_tasks(pool, demand, request->nodelist);
        if (request->tasks && request->tasks != typed.tasks)
            return REFUSED_TASK_COUNT;
    }
    Refusal why = shape_normalise(&demand->shape, &typed, listed ? nodeset_count(listed) : 0,
                                  pool->cluster, demand->partition);
    if (why || (why = apply_node_lists(pool, demand, listed, request->exclude)))
        return why;
    if (demand->shape.over_memory_limit && demand->shape.mem_given &&
        pool->cluster->enforce_part_limits)
        return REFUSED_MEMORY;
    demand_find_bounds(demand, pool->site, keep_suitable_kinds(pool, demand));
    return add_scopes(pool, demand, request) ? NOT_REFUSED : REFUSED_FEATURE;
}

static void describe_needs(Demand *demand, GresRequest *totals)
{
    const AllocShape *shape = &demand->shape;
    Needs *needs = &demand->needs;
    needs->requested = (Totals){
        .nodes = shape->min_nodes,
        .cpus = shape->requested_cpus,
        .gpus = (int)shape_gpus(shape, shape->min_nodes),
        .mem_mb = shape->requested_mem_mb,
    };
    for (int g = 0; g < shape->gres_count; g++)
        totals[g] = (GresRequest){shape->gres[g].name, shape->gres[g].type, shape->gres[g].total};
    needs->gres = totals;
    needs->gres_count = shape->gres_count;
    needs->max_nodes = shape->max_nodes;
    needs->over_memory_limit = shape->over_memory_limit;
    needs->over_cpu_limit = shape->over_cpu_limit;
}

const Demand *demand_pool_add(DemandPool *pool, const Request *request, const Partition *partition,
                              Refusal *why)
{
    GresShape gres[MAX_GRES_REQUESTS];
    Demand draft = {
        .options = {request->over_nodes, request->over_sockets, request->plane_size,
                    request->switches, request->segment, request->tmp_mb, request->contiguous,
                    request->spread},
        .partition = partition,
        .shape.gres = gres,
    };
    if ((*why = fill(pool, &draft, request)))
        return NULL;
    /* One block holds the demand and the parts whose size varies. */
    size_t count = draft.shape.gres_count;
    size_t size = sizeof(EmptyTest) + (sizeof(GresShape) + sizeof(GresRequest)) * count;
    Demand *demand = arena_keep(pool->arena, g_malloc0(sizeof draft + size));
    *demand = draft;
    demand->empty_test = (EmptyTest *)(demand + 1);
    demand->shape.gres = memcpy(demand->empty_test + 1, gres, sizeof(GresShape) * count);
    describe_needs(demand, (GresRequest *)(demand->shape.gres + count));
    return demand;
}
