/* Turns a record's rows, or for want of them its totals, into a placement. */
#include "model/hostlist.h"
#include "model/step/cpuset.h"
#include "text/units.h"
#include "workloads/snapshot/record.h"

/* scontrol cuts a list of CPUs off at this length. */
enum { CUT_CPU_IDS_LENGTH = 127 };

typedef struct {
    const Cluster *cluster;
    GArray *shares, *grants;
    int *gpus_dealt;
    bool exact;
    bool fits; /* each node has what its row names */
} Builder;

typedef struct {
    const DetailLine *row;
    int node;
} NamedRow;

static void grant(Builder *builder, NodeShare *share, int unit, int64_t count)
{
    if (count == 0)
        return;
    builder->fits &= unit < builder->cluster->nodes[share->node].kind->unit_count;
    g_array_append_vals(builder->grants, &(GresGrant){.unit = unit, .count = count}, 1);
    share->grant_count++;
}

/* The unit with this index, else one without a file; `unit_count` if there is none. The type need
 * only be on the node, since a configuration may not tell which index has which. */
static int find_unit(const NodeKind *kind, const char *name, const char *type, int index)
{
    int found = kind->unit_count;
    bool has_type = false;
    for (int i = kind->unit_count - 1; i >= 0; i--) {
        const GresUnit *unit = &kind->units[i];
        if (!g_str_equal(unit->name, name))
            continue;
        bool typed_alike = !type || !unit->type || g_ascii_strcasecmp(unit->type, type) == 0;
        has_type |= typed_alike;
        if (index >= 0 && unit->index >= 0 ? unit->index == index : typed_alike)
            found = i;
    }
    return has_type ? found : kind->unit_count;
}

/* GPUs are dealt in turn, so they come round again only if a node's jobs hold too many. */
static void deal_gpus(Builder *builder, NodeShare *share, int64_t count)
{
    const NodeKind *kind = builder->cluster->nodes[share->node].kind;
    int *dealt = builder->gpus_dealt ? &builder->gpus_dealt[share->node] : &(int){0};
    for (int64_t i = 0; i < MIN(count, kind->gpus + 1); i++)
        grant(builder, share, find_unit(kind, "gpu", NULL, (*dealt)++ % MAX(1, kind->gpus)), 1);
}

/* "gpu:a100:2(IDX:0-1)", "gpu(IDX:0,2)", "scratch(CNT:3)" or "shard:3(3/8,0/8)", less the ")". */
static bool read_gres_item(Builder *builder, NodeShare *share, char *item)
{
    const NodeKind *kind = builder->cluster->nodes[share->node].kind;
    char *detail = strchr(item, '(');
    if (!detail || detail == item)
        return false;
    *detail++ = '\0';
    g_auto(GStrv) head = g_strsplit(item, ":", 3);
    guint last = g_strv_length(head) - 1;
    int64_t count = 0;
    bool counted = last > 0 && parse_count(head[last], &count);
    const char *type = last > counted ? head[1] : NULL;
    CpuSet indices = {0};

    if (g_str_has_prefix(detail, "CNT:")) {
        if (!parse_count(detail + strlen("CNT:"), &count))
            return false;
        int unit = find_unit(kind, head[0], type, -1);
        if (is_gpu(head[0]) && unit < kind->unit_count && kind->units[unit].index >= 0)
            deal_gpus(builder, share, count);
        else
            grant(builder, share, unit, count);
    } else if (g_str_has_prefix(detail, "IDX:")) {
        const char *list = detail + strlen("IDX:");
        if (*list && !g_str_equal(list, "N/A") && !cpuset_parse_list(list, &indices))
            return false;
        CPUSET_EACH (index, &indices) {
            int unit = find_unit(kind, head[0], type, index);
            bool shared = unit < kind->unit_count && kind->units[unit].backing >= 0;
            grant(builder, share, unit, shared ? MAX(1, count / cpuset_count(&indices)) : 1);
        }
    } else {
        g_auto(GStrv) parts = g_strsplit(detail, ",", MAX_GRES_UNITS);
        for (int index = 0; parts[index]; index++) {
            if (!parse_count(g_strchomp(g_strdelimit(parts[index], "/", '\0')), &count))
                return false;
            grant(builder, share, find_unit(kind, head[0], type, index), count);
        }
    }
    return true;
}

static bool read_gres(Builder *builder, NodeShare *share, const char *text)
{
    g_auto(GStrv) untyped = g_strsplit(text, ":(null)", -1);
    g_autofree char *plain = g_strjoinv("", untyped);
    g_auto(GStrv) items = g_strsplit(plain, ")", -1);
    for (char **item = items; *item && !g_str_equal(text, "(null)"); item++)
        if (**item && !read_gres_item(builder, share, *item + (**item == ',')))
            return false;
    return true;
}

static bool read_cpus(Builder *builder, NodeShare *share, const char *text)
{
    const NodeKind *kind = builder->cluster->nodes[share->node].kind;
    const char *last_comma = strrchr(text, ',');
    bool cut = last_comma && strlen(text) >= CUT_CPU_IDS_LENGTH - 1 &&
               strlen(text) <= CUT_CPU_IDS_LENGTH + 1;
    g_autofree char *whole = g_strndup(text, cut ? (size_t)(last_comma - text) : strlen(text));
    CpuSet cpus = {0};
    if (*whole && !cpuset_parse_list(whole, &cpus))
        return false;
    CPUSET_EACH (cpu, &cpus)
        coreset_add(&share->cores, MIN(cpu / kind->threads_per_core, MAX_CORES - 1));
    share->cpus = coreset_count(&share->cores) * MAX(1, kind->cpus / kind->cores);
    builder->exact &= !cut;
    builder->fits &= coreset_next(&share->cores, kind->cores) < 0;
    return true;
}

static NodeShare share_new(const Builder *builder, int node, int reader)
{
    return (NodeShare){.node = node, .reader = reader, .first_grant = (int)builder->grants->len};
}

/* Takes each row to be that of the node at its place in `owners`. */
static bool read_rows(Builder *builder, const GArray *rows, const GArray *owners, GError **error)
{
    g_array_set_size(builder->shares, 0);
    g_array_set_size(builder->grants, 0);
    builder->fits = true;
    for (guint i = 0; i < rows->len; i++) {
        const NamedRow *named = &g_array_index(rows, NamedRow, i);
        const DetailLine *row = named->row;
        NodeShare share = share_new(builder, g_array_index(owners, NamedRow, i).node, named->node);
        if (!read_cpus(builder, &share, row->cpu_ids))
            return fail(error, "CPU_IDs=%s is not a list such as 0-3,8", row->cpu_ids);
        if (!parse_megabytes(row->mem, &share.mem_mb))
            return fail(error, "Mem=%s is not a number of megabytes", row->mem);
        if (!read_gres(builder, &share, row->gres))
            return fail(error, "GRES=%s is not of the form gpu:a100:2(IDX:0-1)", row->gres);
        builder->fits &= share.mem_mb <= builder->cluster->nodes[share.node].kind->mem_mb;
        g_array_append_val(builder->shares, share);
    }
    return true;
}

static bool name_rows(const Cluster *cluster, const DetailLine *row, const char *hostlist,
                      GArray *named, GError **error)
{
    g_autoptr(GPtrArray) names = hostlist_expand(hostlist, error);
    for (guint i = 0; names && i < names->len; i++) {
        NamedRow next = {row, cluster_find_node(cluster, names->pdata[i])};
        if (next.node < 0)
            return fail(error, "the configuration has no node %s; is it this cluster's?",
                        (char *)names->pdata[i]);
        if ((int)named->len >= cluster->node_count)
            return fail(error, "it has more rows than the cluster has nodes");
        g_array_append_val(named, next);
    }
    return names;
}

static int compare_nodes(const void *a, const void *b)
{
    return ((const NamedRow *)a)->node - ((const NamedRow *)b)->node;
}

/* Rows that fit their nodes only when taken in the order of the node table were printed under the
 * wrong names. */
static bool place_by_rows(Builder *builder, const ShownJob *record, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(NamedRow));
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(NamedRow));
    EACH_VALUE (const DetailLine, row, record->rows)
        if (!name_rows(builder->cluster, row, row->nodes, rows, error))
            return false;
    if (!read_rows(builder, rows, rows, error))
        return false;
    if (builder->fits)
        return true;
    g_array_sort(g_array_append_vals(sorted, rows->data, rows->len), compare_nodes);
    return read_rows(builder, rows, sorted, error) &&
           (builder->fits || read_rows(builder, rows, rows, error));
}

static Totals size_of(const NodeKind *kind)
{
    return (Totals){
        .cpus = kind->cores * kind->threads_per_core, .gpus = kind->gpus, .mem_mb = kind->mem_mb};
}

/* How much more its nodes have in all than the job holds. */
static Totals slack_of(const Cluster *cluster, const ShownJob *record, const Request *request,
                       const GArray *nodes)
{
    int64_t gpus = MAX(request->gres[0].per_job, record_tres(record, "gres/gpu"));
    Totals slack = {.cpus = -MIN(record_number(record, "NumCPUs"), UNLIMITED / 2),
                    .gpus = -(int)MIN(gpus, UNLIMITED / 2),
                    .mem_mb = -MAX(0, record_tres(record, "mem"))};
    for (guint i = 0; i < nodes->len; i++) {
        Totals size = size_of(cluster->nodes[g_array_index(nodes, NamedRow, i).node].kind);
        slack.cpus += size.cpus;
        slack.gpus += size.gpus;
        slack.mem_mb += size.mem_mb;
    }
    return slack;
}

/* Without -d, only a lower bound on each node is known: what the job asks of each node, and what
 * its other nodes could not hold. */
static bool place_by_totals(Builder *builder, const ShownJob *record, const Request *request,
                            GError **error)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(NamedRow));
    if (!name_rows(builder->cluster, NULL, record_text(record, "NodeList"), nodes, error))
        return false;
    builder->exact = false;
    Totals slack = slack_of(builder->cluster, record, request, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        int node = g_array_index(nodes, NamedRow, i).node;
        NodeShare share = share_new(builder, node, node);
        Totals size = size_of(builder->cluster->nodes[node].kind);
        share.cpus = MAX(1, size.cpus - slack.cpus);
        share.mem_mb = MAX(request->mem.mb, size.mem_mb - slack.mem_mb);
        deal_gpus(builder, &share, MAX(request->gres[0].per_node, size.gpus - slack.gpus));
        g_array_append_val(builder->shares, share);
    }
    return true;
}

Placement *record_placement(const ShownJob *record, const Cluster *cluster, const Request *request,
                            int *gpus_dealt, bool *exact, GError **error)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(NodeShare));
    g_autoptr(GArray) grants = g_array_new(FALSE, FALSE, sizeof(GresGrant));
    Builder builder = {cluster, shares, grants, gpus_dealt, true};
    if (record->rows->len ? !place_by_rows(&builder, record, error)
                          : !place_by_totals(&builder, record, request, error))
        return NULL;
    *exact = builder.exact;
    return placement_dup(&(Placement){(int)shares->len, (int)grants->len, (NodeShare *)shares->data,
                                      (GresGrant *)grants->data});
}
