#include "sim/controller/catalogue.h"

#include "sim/controller/associations.h"
#include "text/units.h"

struct Catalogue {
    Controller *ctld;
    JobAssocs *assocs;
    GHashTable *resolved_terms; /* Terms -> ResolvedTerms */
    GPtrArray *all_resolved_terms;
    GHashTable *shapes; /* a set of RequestShape */
};

static guint shape_hash(const void *key)
{
    const RequestShape *shape = key;
    return (guint)((uintptr_t)shape->request / sizeof(void *)) * 31 + shape->partition->index;
}

static gboolean shape_equal(const void *a, const void *b)
{
    const RequestShape *first = a, *second = b;
    return first->request == second->request && first->partition == second->partition;
}

static void shape_free(void *data)
{
    RequestShape *shape = data;
    if (!shape->demand)
        g_free((Needs *)shape->needs);
    g_free(shape->last_refusal.available);
    g_free(shape->typical);
    g_free(shape);
}

static void resolved_free(void *data)
{
    ResolvedTerms *resolved = data;
    g_ptr_array_unref(resolved->assocs);
    g_free(resolved->licenses);
    g_free(resolved->unknown_license);
    g_free(resolved);
}

Catalogue *catalogue_new(Controller *ctld)
{
    Catalogue *catalogue = g_new(Catalogue, 1);
    *catalogue = (Catalogue){
        .ctld = ctld,
        .assocs = assocs_new(ctld),
        .resolved_terms = g_hash_table_new(NULL, NULL),
        .all_resolved_terms = g_ptr_array_new_with_free_func(resolved_free),
        .shapes = g_hash_table_new_full(shape_hash, shape_equal, shape_free, NULL),
    };
    return catalogue;
}

void catalogue_free(Catalogue *catalogue)
{
    g_hash_table_unref(catalogue->shapes);
    g_ptr_array_unref(catalogue->all_resolved_terms);
    g_hash_table_unref(catalogue->resolved_terms);
    assocs_free(catalogue->assocs);
    g_free(catalogue);
}

void catalogue_forget(Catalogue *catalogue)
{
    GHashTableIter shapes;
    g_hash_table_iter_init(&shapes, catalogue->shapes);
    for (void *shape; g_hash_table_iter_next(&shapes, &shape, NULL);)
        ((RequestShape *)shape)->last_refusal.version = 0;
    g_hash_table_remove_all(catalogue->resolved_terms);
}

RequestShape *catalogue_shape(Catalogue *catalogue, const Request *request,
                              const Partition *partition)
{
    RequestShape *shape =
        g_hash_table_lookup(catalogue->shapes, &(RequestShape){request, partition});
    if (shape)
        return shape;
    shape = g_new(RequestShape, 1);
    *shape = (RequestShape){request, partition, .id = (int)g_hash_table_size(catalogue->shapes)};
    catalogue->ctld->machine->size_up(catalogue->ctld, shape);
    g_hash_table_add(catalogue->shapes, shape);
    return shape;
}

static int higher_tier_first(const void *a, const void *b)
{
    return (*(JobAssoc *const *)b)->partition->priority_tier -
           (*(JobAssoc *const *)a)->partition->priority_tier;
}

static Refusal add_assoc(Catalogue *catalogue, const Terms *terms, const Partition *partition,
                         ResolvedTerms *resolved)
{
    const JobAssoc *assoc =
        assocs_get(catalogue->assocs, terms, catalogue->ctld->partitions[partition->index]);
    if (!g_ptr_array_find(resolved->assocs, assoc, NULL))
        g_ptr_array_add(resolved->assocs, (JobAssoc *)assoc);
    return assoc->refusal;
}

static Refusal find_assocs(Catalogue *catalogue, const Terms *terms, ResolvedTerms *resolved)
{
    const Cluster *cluster = catalogue->ctld->cluster;
    if (!terms->partition || cluster->is_pool)
        return cluster->default_partition
                   ? add_assoc(catalogue, terms, cluster->default_partition, resolved)
                   : REFUSED_NO_PARTITION;
    g_auto(GStrv) names = g_strsplit(terms->partition, ",", -1);
    Refusal refusal = *names ? NOT_REFUSED : REFUSED_PARTITION_NAME;
    for (char **name = names; *name && !refusal; name++) {
        const Partition *partition = cluster_find_partition(cluster, *name);
        refusal =
            partition ? add_assoc(catalogue, terms, partition, resolved) : REFUSED_PARTITION_NAME;
    }
    g_ptr_array_sort(resolved->assocs, higher_tier_first);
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
static bool add_license(ResolvedTerms *resolved, const License *license, LicenseUse use)
{
    int at = 0;
    while (at < resolved->license_count && resolved->licenses[at].index != use.index)
        at++;
    if (at == resolved->license_count)
        resolved->licenses[resolved->license_count++] = (LicenseUse){license->name, use.index};
    return (resolved->licenses[at].count += use.count) <= license->count;
}

static Refusal find_licenses(Controller *ctld, const char *licenses, ResolvedTerms *resolved)
{
    g_auto(GStrv) items = g_strsplit_set(licenses, ",;", -1);
    resolved->licenses = g_new0(LicenseUse, g_strv_length(items));
    for (char **item = items; *item; item++) {
        char *count = strpbrk(*item, ":=");
        if (count)
            *count++ = '\0';
        LicenseUse use = {.index = find_license(ctld->site, *item), .count = 1};
        if (use.index < 0) {
            if (!resolved->unknown_license)
                resolved->unknown_license = g_strdup(*item);
            continue;
        }
        if ((count && !parse_integer(count, 0, UNLIMITED, &use.count)) ||
            !add_license(resolved, &ctld->site->licenses[use.index], use))
            return REFUSED_LICENSE;
    }
    return NOT_REFUSED;
}

const ResolvedTerms *catalogue_resolve(Catalogue *catalogue, const Terms *terms)
{
    ResolvedTerms *resolved = g_hash_table_lookup(catalogue->resolved_terms, terms);
    if (resolved)
        return resolved;
    resolved = g_new0(ResolvedTerms, 1);
    resolved->terms = terms;
    resolved->assocs = g_ptr_array_new();
    resolved->refusal = find_assocs(catalogue, terms, resolved);
    if (!resolved->refusal && terms->licenses)
        resolved->refusal = find_licenses(catalogue->ctld, terms->licenses, resolved);
    g_ptr_array_add(catalogue->all_resolved_terms, resolved);
    g_hash_table_insert(catalogue->resolved_terms, (Terms *)terms, resolved);
    return resolved;
}
