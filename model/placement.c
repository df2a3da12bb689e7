#include "model/placement.h"

Placement *placement_dup(const Placement *placement)
{
    size_t shares_size = sizeof(NodeShare) * placement->share_count;
    size_t grants_size = sizeof(GresGrant) * placement->grant_count;
    Placement *copy = g_malloc(sizeof *copy + shares_size + grants_size);
    *copy = *placement;
    copy->shares = (NodeShare *)(copy + 1);
    copy->grants = (GresGrant *)(copy->shares + placement->share_count);
    if (shares_size)
        memcpy(copy->shares, placement->shares, shares_size);
    if (grants_size)
        memcpy(copy->grants, placement->grants, grants_size);
    return copy;
}

Totals placement_totals(const Cluster *cluster, const Placement *placement)
{
    Totals totals = {.nodes = placement->share_count};
    PLACEMENT_EACH (share, placement) {
        totals.cpus += share->cpus;
        totals.mem_mb += share->mem_mb;
        for (int g = 0; g < share->grant_count; g++) {
            const GresGrant *grant = &placement->grants[share->first_grant + g];
            if (is_gpu(cluster->nodes[share->node].kind->units[grant->unit].name))
                totals.gpus += (int)grant->count;
        }
    }
    return totals;
}

void placement_append_cpu_ids(GString *out, const Cluster *cluster, const NodeShare *share)
{
    coreset_append_list(out, &share->cores, cluster->nodes[share->node].kind->threads_per_core);
}

/* The name and type pairs that a share prints, each as one unit that has them. */
typedef struct {
    int count;
    const GresUnit *units[MAX_GRES_UNITS];
} Headings;

static bool same_heading(const GresUnit *a, const GresUnit *b)
{
    return a->name == b->name && a->type == b->type;
}

static bool headings_have(const Headings *headings, const GresUnit *unit)
{
    for (int i = 0; i < headings->count; i++)
        if (same_heading(headings->units[i], unit))
            return true;
    return false;
}

/* A request without a type lists all the node's types, even those of which it got none.
 * With `among`, other headings are left out. */
static void add_headings(Headings *headings, const Cluster *cluster, const Placement *placement,
                         const NodeShare *share, const Headings *among)
{
    const NodeKind *kind = cluster->nodes[share->node].kind;
    for (int g = 0; g < share->grant_count; g++) {
        const GresGrant *grant = &placement->grants[share->first_grant + g];
        int first = grant->any_type ? 0 : grant->unit;
        int end = grant->any_type ? kind->unit_count : grant->unit + 1;
        for (const GresUnit *unit = kind->units + first; unit < kind->units + end; unit++)
            if (unit->name == kind->units[grant->unit].name && !headings_have(headings, unit) &&
                (!among || headings_have(among, unit)))
                headings->units[headings->count++] = unit;
    }
}

static int64_t held_of_unit(const Placement *placement, const NodeShare *share, int unit)
{
    int64_t count = 0;
    for (int g = share->first_grant; g < share->first_grant + share->grant_count; g++)
        if (placement->grants[g].unit == unit)
            count += placement->grants[g].count;
    return count;
}

/* "(2/4,0/4)": the job's part of each GPU's shares. */
static void append_parts(GString *out, const NodeKind *kind, const Placement *placement,
                         const NodeShare *share, const GresUnit *heading)
{
    char separator = '(';
    for (int u = 0; u < kind->unit_count; u++) {
        const GresUnit *unit = &kind->units[u];
        if (unit->name != heading->name)
            continue;
        g_string_append_c(out, separator);
        append_integer(out, unit->type == heading->type ? held_of_unit(placement, share, u) : 0);
        g_string_append_c(out, '/');
        append_integer(out, unit->count);
        separator = ',';
    }
}

static void append_heading(GString *out, const NodeKind *kind, const Placement *placement,
                           const NodeShare *share, const GresUnit *heading)
{
    CoreSet indices = {0};
    int64_t count = 0;
    for (int g = share->first_grant; g < share->first_grant + share->grant_count; g++) {
        const GresUnit *unit = &kind->units[placement->grants[g].unit];
        if (!same_heading(unit, heading))
            continue;
        count += unit->no_consume ? 0 : placement->grants[g].count;
        if (unit->index >= 0)
            coreset_add(&indices, unit->index);
    }
    bool counted = heading->index < 0 && heading->backing < 0;
    g_string_append(out, heading->name);
    if (heading->type)
        g_string_append(g_string_append_c(out, ':'), heading->type);
    g_string_append(out, counted ? "(CNT:" : ":");
    append_integer(out, count);
    if (heading->backing >= 0)
        append_parts(out, kind, placement, share, heading);
    else if (!counted)
        coreset_append_list(g_string_append(out, "(IDX:"), &indices, 1);
    g_string_append_c(out, ')');
}

void placement_append_gres(GString *out, const Cluster *cluster, const Placement *placement,
                           const NodeShare *share)
{
    Headings own, ordered;
    own.count = ordered.count = 0;
    add_headings(&own, cluster, placement, share, NULL);
    /* They come in the order in which the job's nodes first show them. */
    const Headings *headings = own.count > 1 ? &ordered : &own;
    for (int i = 0; i < placement->share_count && headings->count < own.count; i++)
        add_headings(&ordered, cluster, placement, &placement->shares[i], &own);
    for (int i = 0; i < headings->count; i++) {
        if (i)
            g_string_append_c(out, ',');
        append_heading(out, cluster->nodes[share->node].kind, placement, share, headings->units[i]);
    }
}
