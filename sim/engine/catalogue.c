#include "sim/engine/catalogue.h"

#include "sim/engine/contracts.h"
#include "text/units.h"

enum { RECENT_BITS = 10 };

struct Catalogue {
    Engine *engine;
    Contracts *contracts;
    GHashTable *standings; /* Terms -> Standing */
    GPtrArray *all_standings;
    GHashTable *shapes; /* a set of Shape */
    Ledger *idle;       /* the empty cluster */
    /* These answer most look-ups, at a fraction of a table's cost. */
    const Standing *recent_standings[1 << RECENT_BITS];
    Shape *recent_shapes[1 << RECENT_BITS];
};

static size_t recent_slot(const void *key, int variant)
{
    return ((uintptr_t)key + variant) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_BITS);
}

static guint shape_hash(const void *key)
{
    const Shape *shape = key;
    return (guint)((uintptr_t)shape->request / sizeof(void *)) * 31 + shape->partition->index;
}

static gboolean shape_equal(const void *a, const void *b)
{
    const Shape *first = a, *second = b;
    return first->request == second->request && first->partition == second->partition;
}

static void shape_free(void *data)
{
    Shape *shape = data;
    if (!shape->demand)
        g_free((Needs *)shape->needs);
    g_free(shape->last_refusal.available);
    g_free(shape->typical);
    g_free(shape);
}

static void standing_free(void *data)
{
    Standing *standing = data;
    g_ptr_array_unref(standing->contracts);
    g_free(standing->licenses);
    g_free(standing->unknown_license);
    g_free(standing);
}

Catalogue *catalogue_new(Engine *engine)
{
    Catalogue *catalogue = g_new(Catalogue, 1);
    *catalogue = (Catalogue){
        .engine = engine,
        .contracts = contracts_new(engine),
        .standings = g_hash_table_new(NULL, NULL),
        .all_standings = g_ptr_array_new_with_free_func(standing_free),
        .shapes = g_hash_table_new_full(shape_hash, shape_equal, shape_free, NULL),
        .idle = engine->allocator ? ledger_new(engine->cluster) : NULL,
    };
    return catalogue;
}

void catalogue_free(Catalogue *catalogue)
{
    g_clear_pointer(&catalogue->idle, ledger_free);
    g_hash_table_unref(catalogue->shapes);
    g_ptr_array_unref(catalogue->all_standings);
    g_hash_table_unref(catalogue->standings);
    contracts_free(catalogue->contracts);
    g_free(catalogue);
}

void catalogue_forget(Catalogue *catalogue)
{
    GHashTableIter shapes;
    g_hash_table_iter_init(&shapes, catalogue->shapes);
    for (void *shape; g_hash_table_iter_next(&shapes, &shape, NULL);)
        ((Shape *)shape)->last_refusal.version = 0;
    g_hash_table_remove_all(catalogue->standings);
    memset(catalogue->recent_standings, 0, sizeof catalogue->recent_standings);
}

/* A pool counts processors, and so does a job that never meets the allocator. */
static const Needs *count_processors(const Request *request, const Partition *partition)
{
    int64_t by_nodes = (int64_t)MAX(1, request->min_nodes) * MAX(1, request->tasks_per_node);
    int64_t cpus = CLAMP(by_nodes, request->tasks, UNLIMITED) * MAX(1, request->cpus_per_task);
    Totals totals = {.nodes = 1, .cpus = (int)MIN(cpus, UNLIMITED)};
    Needs *needs = g_new(Needs, 1);
    *needs = (Needs){.requested = totals,
                     .least = totals,
                     .usable = partition->nodes,
                     .considered = partition->nodes};
    return needs;
}

static AllocQuery query_when_empty(const Catalogue *catalogue, const Shape *shape)
{
    const Needs *needs = shape->needs;
    return (AllocQuery){
        .demand = shape->demand,
        .occupancy = catalogue->idle->occupancy,
        .up = shape->partition->nodes,
        .available = shape->partition->nodes,
        .user = 1,
        .max_nodes =
            MAX(shape->partition->max_nodes, MAX(needs->requested.nodes, needs->max_nodes)),
    };
}

static Refusal refusal_when_empty(const Catalogue *catalogue, const Shape *shape)
{
    const Engine *engine = catalogue->engine;
    if (!engine->allocator) {
        bool fits = shape->needs->least.cpus <= engine->cluster->nodes[0].kind->cpus;
        return fits ? NOT_REFUSED : REFUSED_TOO_MANY_CPUS;
    }
    AllocQuery query = query_when_empty(catalogue, shape);
    AllocAnswer answer = alloc_admit(engine->allocator, &query);
    return answer.verdict == ALLOC_NEVER ? answer.why : NOT_REFUSED;
}

const Placement *catalogue_typical_placement(Catalogue *catalogue, Shape *shape)
{
    if (!shape->typical && shape->demand) {
        AllocQuery query = query_when_empty(catalogue, shape);
        AllocAnswer answer = alloc_select(catalogue->engine->allocator, &query);
        shape->typical =
            placement_dup(answer.verdict == ALLOC_PLACED ? answer.placement : &(Placement){0});
        shape->typical_totals = placement_totals(catalogue->engine->cluster, shape->typical);
    }
    return shape->typical && shape->typical->share_count ? shape->typical : NULL;
}

static Shape *find_shape(Catalogue *catalogue, const Request *request, const Partition *partition)
{
    Shape *shape = g_hash_table_lookup(catalogue->shapes, &(Shape){request, partition});
    if (shape)
        return shape;
    shape = g_new(Shape, 1);
    *shape = (Shape){request, partition, .id = (int)g_hash_table_size(catalogue->shapes)};
    if (catalogue->engine->allocator)
        shape->demand =
            demand_new(catalogue->engine->allocator, request, partition, &shape->refusal);
    shape->needs =
        shape->demand ? demand_needs(shape->demand) : count_processors(request, partition);
    if (shape->demand || !catalogue->engine->allocator)
        shape->refusal = refusal_when_empty(catalogue, shape);
    g_hash_table_add(catalogue->shapes, shape);
    return shape;
}

Shape *catalogue_shape(Catalogue *catalogue, const Request *request, const Partition *partition)
{
    Shape **recent = &catalogue->recent_shapes[recent_slot(request, partition->index)];
    if (!*recent || (*recent)->request != request || (*recent)->partition != partition)
        *recent = find_shape(catalogue, request, partition);
    return *recent;
}

static int higher_tier_first(const void *a, const void *b)
{
    return (*(Contract *const *)b)->partition->priority_tier -
           (*(Contract *const *)a)->partition->priority_tier;
}

static Refusal add_contract(Catalogue *catalogue, const Terms *terms, const Partition *partition,
                            Standing *standing)
{
    const Contract *contract =
        contracts_get(catalogue->contracts, terms, catalogue->engine->partitions[partition->index]);
    if (!g_ptr_array_find(standing->contracts, contract, NULL))
        g_ptr_array_add(standing->contracts, (Contract *)contract);
    return contract->refusal;
}

static Refusal find_contracts(Catalogue *catalogue, const Terms *terms, Standing *standing)
{
    const Cluster *cluster = catalogue->engine->cluster;
    if (!terms->partition || cluster->is_pool)
        return cluster->default_partition
                   ? add_contract(catalogue, terms, cluster->default_partition, standing)
                   : REFUSED_NO_PARTITION;
    g_auto(GStrv) names = g_strsplit(terms->partition, ",", -1);
    Refusal refusal = *names ? NOT_REFUSED : REFUSED_PARTITION_NAME;
    for (char **name = names; *name && !refusal; name++) {
        const Partition *partition = cluster_find_partition(cluster, *name);
        refusal = partition ? add_contract(catalogue, terms, partition, standing)
                            : REFUSED_PARTITION_NAME;
    }
    g_ptr_array_sort(standing->contracts, higher_tier_first);
    return refusal;
}

static int find_license(const Site *site, const char *name)
{
    for (int i = 0; i < site->license_count; i++)
        if (same_word(site->licenses[i].name, name))
            return i;
    return -1;
}

/* A licence that is named twice is needed twice. False if the site has too few. */
static bool add_license(Standing *standing, const License *license, LicenseUse use)
{
    int at = 0;
    while (at < standing->license_count && standing->licenses[at].index != use.index)
        at++;
    if (at == standing->license_count)
        standing->licenses[standing->license_count++] = (LicenseUse){license->name, use.index};
    return (standing->licenses[at].count += use.count) <= license->count;
}

static Refusal find_licenses(Engine *engine, const char *licenses, Standing *standing)
{
    g_auto(GStrv) items = g_strsplit_set(licenses, ",;", -1);
    standing->licenses = g_new0(LicenseUse, g_strv_length(items));
    for (char **item = items; *item; item++) {
        char *count = strpbrk(*item, ":=");
        if (count)
            *count++ = '\0';
        LicenseUse use = {.index = find_license(engine->site, *item), .count = 1};
        if (use.index < 0) {
            if (!standing->unknown_license)
                standing->unknown_license = g_strdup(*item);
            continue;
        }
        if ((count && !parse_integer(count, 0, UNLIMITED, &use.count)) ||
            !add_license(standing, &engine->site->licenses[use.index], use))
            return REFUSED_LICENSE;
    }
    return NOT_REFUSED;
}

static const Standing *find_standing(Catalogue *catalogue, const Terms *terms)
{
    Standing *standing = g_hash_table_lookup(catalogue->standings, terms);
    if (standing)
        return standing;
    standing = g_new0(Standing, 1);
    standing->terms = terms;
    standing->contracts = g_ptr_array_new();
    standing->refusal = find_contracts(catalogue, terms, standing);
    if (!standing->refusal && terms->licenses)
        standing->refusal = find_licenses(catalogue->engine, terms->licenses, standing);
    g_ptr_array_add(catalogue->all_standings, standing);
    g_hash_table_insert(catalogue->standings, (Terms *)terms, standing);
    return standing;
}

const Standing *catalogue_standing(Catalogue *catalogue, const Terms *terms)
{
    const Standing **recent = &catalogue->recent_standings[recent_slot(terms, 0)];
    if (!*recent || (*recent)->terms != terms)
        *recent = find_standing(catalogue, terms);
    return *recent;
}
