#include "reports/analysis/placement.h"

#include "reports/analysis/maps.h"

static const struct {
    int most;
    const char *name;
} spreads[] = {{1, "1"}, {2, "2"}, {4, "3-4"}, {8, "5-8"}, {UNLIMITED, "9+"}};

/* One stretch of one job, over all its nodes. */
typedef struct {
    int64_t job;
    Time start;
    int nodes;
    double is_local; /* NAN until a share tells */
} Current;

struct Placements {
    const StoredRun *run;
    Maps *maps; /* or NULL */
    Current current;
    GHashTable *switches; /* of the current job */
    double judged_jobs, local_jobs, multi_node_jobs;
    double spread_jobs[G_N_ELEMENTS(spreads)], spread_nodes[G_N_ELEMENTS(spreads)];
};

Placements *placements_new(const StoredRun *run, bool with_maps)
{
    Placements *placements = g_new(Placements, 1);
    *placements = (Placements){
        run, with_maps ? maps_new(run) : NULL, {.is_local = NAN}, g_hash_table_new(NULL, NULL)};
    return placements;
}

void placements_free(Placements *placements)
{
    g_clear_pointer(&placements->maps, maps_free);
    g_hash_table_unref(placements->switches);
    g_free(placements);
}

static void close_current(Placements *placements)
{
    const Current *job = &placements->current;
    placements->judged_jobs += !isnan(job->is_local);
    placements->local_jobs += job->is_local == 1;
    int switches = (int)g_hash_table_size(placements->switches), spread = 0;
    if (job->nodes > 1 && switches) {
        while (switches > spreads[spread].most)
            spread++;
        placements->multi_node_jobs++;
        placements->spread_jobs[spread]++;
        placements->spread_nodes[spread] += job->nodes;
    }
    g_hash_table_remove_all(placements->switches);
}

void placements_add_share(Placements *placements, const StoredShare *share)
{
    const StoredRun *run = placements->run;
    Current *job = &placements->current;
    if (share->end < run->period.from || share->start > run->period.to)
        return;
    if (share->job != job->job || share->start != job->start) {
        close_current(placements);
        *job = (Current){share->job, share->start, .is_local = NAN};
    }
    job->nodes++;
    job->is_local = fmin(job->is_local, share->is_local);
    int leaf_switch = stored_node(run, share->node)->leaf_switch;
    if (leaf_switch)
        g_hash_table_add(placements->switches, GINT_TO_POINTER(leaf_switch));
    if (placements->maps)
        maps_add_share(placements->maps, share);
}

static void add_spread(const Placements *placements, Document *document)
{
    static const Column columns[] = {{"switches", "Leaf switches"},
                                     {"jobs", "Multi-node jobs", CELL_COUNT},
                                     {"share", "Share", CELL_SHARE},
                                     {"mean_nodes", "Mean nodes", CELL_NUMBER},
                                     {0}};
    Table *table = document_table(document, "switch_spread", LAYOUT_ROWS, columns);
    for (size_t i = 0; i < G_N_ELEMENTS(spreads); i++) {
        double jobs = placements->spread_jobs[i];
        if (jobs == 0)
            continue;
        table_text(table, spreads[i].name);
        table_number(table, jobs);
        table_number(table, jobs / placements->multi_node_jobs);
        table_number(table, placements->spread_nodes[i] / jobs);
    }
}

void placements_describe(Placements *placements, Document *document)
{
    static const Column columns[] = {
        {"gpu_jobs_judged", NULL, CELL_COUNT},
        {"gpu_local_share", "GPU jobs with cores near their GPUs", CELL_SHARE},
        {"one_switch_share", "Multi-node jobs under one switch", CELL_SHARE},
        {0}};
    close_current(placements);
    double local = ratio(placements->local_jobs, placements->judged_jobs);
    if (local < 0.95)
        document_finding(document, TONE_PLAIN,
                         "%s of GPU jobs had a GPU with none of their cores near.",
                         spell(document, CELL_SHARE, 1 - local));
    document_heading(document, "Placement");
    Table *table = document_table(document, "placement", LAYOUT_FACTS, columns);
    table_number(table, placements->judged_jobs);
    table_number(table, local);
    table_number(table, ratio(placements->spread_jobs[0], placements->multi_node_jobs));
    add_spread(placements, document);
    if (placements->maps)
        maps_describe(placements->maps, document);
}
