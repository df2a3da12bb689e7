/* Stages an anomaly on ever more nodes and history until it shows again, then shrinks that. */
#include "sim/extract/extract.h"

#include "sim/extract/history.h"

#include <inttypes.h>

enum { SMALL_NODES = 3, SMALL_COMMANDS = 6, MAX_SIGHTINGS = 12 };

static const struct {
    int nodes;
    Staging staging;
} tries[] = {
    {1, {0}},        {2, {0}},        {3, {0}},  {1, {64}},   {2, {64}},         {3, {64}},
    {1, {48, true}}, {3, {48, true}}, {16, {0}}, {16, {128}}, {16, {128, true}},
};

static bool is_small(const Draft *draft)
{
    return nodeset_count(draft->nodes) <= SMALL_NODES &&
           draft_command_count(draft) <= SMALL_COMMANDS;
}

static int size_of(const Draft *draft)
{
    return draft ? nodeset_count(draft->nodes) + draft_command_count(draft) : INT_MAX;
}

/* Limits come second: they may hold back the jobs that set the stage. */
static Draft *try_staging(const RunHistory *history, const Anomaly *anomaly, const NodeSet *nodes,
                          Staging staging)
{
    for (int limits = 0; limits <= 1; limits++) {
        staging.with_limits = limits;
        for (staging.pinning = PIN_NONE; staging.pinning <= PIN_ALL; staging.pinning++) {
            g_autoptr(Draft) draft = history_draft(history, anomaly, nodes, staging);
            g_autofree char *played = draft_play(draft);
            if (played) {
                draft_shrink(draft);
                return g_steal_pointer(&draft);
            }
        }
    }
    return NULL;
}

static Draft *reproduce(const RunHistory *history, const Anomaly *anomaly)
{
    g_autoptr(GArray) suspects = history_suspects(history, anomaly);
    Draft *draft = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tries) && !draft; i++) {
        g_autoptr(NodeSet) nodes = nodeset_new(history->site->cluster.node_count);
        for (guint k = 0; k < MIN(suspects->len, (guint)tries[i].nodes); k++)
            nodeset_add(nodes, g_array_index(suspects, int, k));
        draft = try_staging(history, anomaly, nodes, tries[i].staging);
    }
    return draft;
}

static GArray *read_sightings(Database *database, const char *which, guint most)
{
    GArray *sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    g_auto(QueryRows) rows = database_query(database, "anomalies_like", "s", which);
    while (sightings->len < most && rows_next(&rows)) {
        int kind = rows_text(&rows, 4) ? anomaly_find_kind(rows_text(&rows, 4)) : -1;
        Sighting sighting = {rows_integer(&rows, 0),
                             {kind, rows_time(&rows, 1), NULL, (int)rows_integer(&rows, 2),
                              (int)rows_integer(&rows, 3), rows_kept_text(&rows, 5)}};
        if (kind >= 0 && sighting.anomaly.detail)
            g_array_append_val(sightings, sighting);
    }
    return sightings;
}

/* If the one asked for will not come out small, another of its kind may. */
static char *smallest_scenario(const RunHistory *history, GArray *sightings)
{
    g_autoptr(Draft) best = NULL;
    const Sighting *source = NULL, *asked = &g_array_index(sightings, Sighting, 0);
    for (guint i = 0; i < sightings->len && !(best && is_small(best)); i++) {
        Sighting *sighting = &g_array_index(sightings, Sighting, i);
        Anomaly *anomaly = &sighting->anomaly;
        if (anomaly->sequence >= 0 && anomaly->sequence < history->trace->job_count)
            anomaly->job = &history->trace->jobs[anomaly->sequence];
        if (anomaly->node >= history->site->cluster.node_count)
            continue;
        g_autoptr(Draft) draft = reproduce(history, anomaly);
        if (draft && (is_small(draft) || size_of(draft) < size_of(best))) {
            g_clear_pointer(&best, draft_free);
            best = g_steal_pointer(&draft);
            source = sighting;
        }
    }
    if (!best)
        return NULL;
    g_autofree char *played = draft_play(best);
    const AnomalyType *type = &anomaly_types[asked->anomaly.kind];
    return g_strdup_printf(
        "# %s: %s\n# Shrunk from anomaly %" PRId64 " of a run%s.\n%s", type->name, type->rule,
        source->id, source == asked ? "" : ", as the one asked for gave nothing so small", played);
}

char *extract_scenario(Database *database, const char *which, bool exact, GError **error)
{
    g_autoptr(GArray) sightings = read_sightings(database, which, exact ? 1 : MAX_SIGHTINGS);
    if (!database_check(database, error))
        return NULL;
    if (sightings->len == 0) {
        fail(error, "%s has no anomaly \"%s\"; give an id or a kind that `gresim report` lists",
             database->path, which);
        return NULL;
    }
    g_autoptr(RunHistory) history = history_read(database, error);
    if (!history)
        return NULL;
    char *scenario = history->site->cluster.is_pool ? NULL : smallest_scenario(history, sightings);
    if (!scenario)
        fail(
            error,
            "anomaly %s does not come back on a few nodes: it may depend on reservations, outages, "
            "priorities, timing or the size of the cluster, which a scenario from here leaves out",
            which);
    return scenario;
}
