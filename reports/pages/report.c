#include "reports/pages/report.h"

#include "reports/analysis/gpu_groups.h"
#include "reports/analysis/placement.h"
#include "reports/analysis/shared_nodes.h"
#include "reports/analysis/timeline.h"
#include "reports/analysis/validation.h"
#include "reports/figures/capacity.h"
#include "reports/pages/about.h"
#include "reports/pages/idle_gpus.h"
#include "reports/pages/overview.h"
#include "reports/pages/waits.h"

/* The analyses of a report. One pass over each large table feeds them all. */
typedef struct {
    Summary *summary;
    Timeline *timeline;
    Waits *waits;
    Validation *validation;
    Idle *idle; /* or NULL */
    Placements *placements;
    SharedNodes *shared_nodes;
} Analyses;

static void scan_jobs(const StoredRun *run, const Analyses *analyses)
{
    g_auto(JobScan) scan = stored_jobs(run, ALL_ROWS);
    for (const StoredJob *job; (job = job_scan_next(&scan));) {
        stored_add_to_summary(analyses->summary, job);
        timeline_add_job(analyses->timeline, job);
        waits_add_job(analyses->waits, job);
        validation_add_job(analyses->validation, job);
        if (analyses->idle)
            idle_add_job(analyses->idle, job);
    }
    summarise_gpu_types(run, analyses->summary);
    summary_finish(analyses->summary);
}

static void scan_waits(const StoredRun *run, const Analyses *analyses)
{
    g_auto(QueryRows) rows = database_query(run->database, "waits", "");
    ReasonTime spent;
    for (int64_t job; (job = stored_next_wait(run, &rows, &spent));) {
        waits_add_wait(analyses->waits, job, &spent);
        if (analyses->idle)
            idle_add_wait(analyses->idle, job, &spent);
    }
}

static void scan_shares(const StoredRun *run, const Analyses *analyses)
{
    g_auto(QueryRows) rows = database_query(run->database, "shares", "");
    for (StoredShare share; stored_next_share(run, &rows, &share);) {
        share.gres = rows_text(&rows, 8);
        shared_nodes_add_share(analyses->shared_nodes, &share);
        placements_add_share(analyses->placements, &share);
        if (analyses->idle)
            idle_add_share(analyses->idle, &share);
    }
}

static void add_examples(Document *document, const StoredRun *run)
{
    static const Column columns[] = {{"kind", "First of its kind"},
                                     {"id", NULL, CELL_COUNT},
                                     {"detail", NULL},
                                     {"explain", "See the job", CELL_COMMAND},
                                     {"extract", NULL, CELL_COMMAND},
                                     {0}};
    Table *table = document_table(document, "anomaly_examples", LAYOUT_ROWS, columns);
    const char *path = spell_word(document, run->database->path);
    g_auto(QueryRows) rows = database_query(run->database, "first_anomalies", "");
    while (rows_next(&rows)) {
        table_text(table, rows_text(&rows, 0));
        table_number(table, rows_amount(&rows, 1));
        table_text(table, rows_text(&rows, 3));
        if (rows_text(&rows, 2))
            table_printf(table, "gresim explain %s %s", path,
                         spell_word(document, rows_text(&rows, 2)));
        else
            table_text(table, NULL);
        if (run->is_pool || run->is_anonymized)
            table_text(table, NULL);
        else
            table_printf(table, "gresim extract %s %s", path, rows_text(&rows, 1));
    }
}

static void add_anomalies(Document *document, const StoredRun *run)
{
    Database *database = run->database;
    g_auto(GStrv) unchecked = database_option(database, "no-check");
    AnomalyCounts counts = {0};
    g_auto(QueryRows) rows = database_query(database, "anomaly_counts", "");
    while (rows_next(&rows)) {
        int kind = anomaly_find_kind(rows_text(&rows, 0));
        if (kind >= 0)
            counts.found[kind] = rows_integer(&rows, 1);
    }
    if (unchecked[0]) {
        document_finding(document, TONE_PLAIN, "The allocations were not checked.");
        return;
    }
    overview_add_anomalies(document, &counts, run->is_history, NULL);
    add_examples(document, run);
}

static void add_origin(Document *document, const StoredRun *run)
{
    static const Column columns[] = {{"cluster", "Cluster"},       {"from", "From", CELL_TIME},
                                     {"to", "To", CELL_TIME},      {"nodes", "Nodes", CELL_COUNT},
                                     {"cpus", "CPUs", CELL_COUNT}, {"gpus", "GPUs", CELL_NUMBER},
                                     {"version", "gresim"},        {0}};
    CapacityStep size = {0};
    EACH_VALUE (const CapacityStep, step, run->capacity)
        size = !step->partition && step->time <= run->period.to ? *step : size;
    document_heading(document, "The run");
    Table *table = document_table(document, "run", LAYOUT_FACTS, columns);
    table_text(table, run->cluster);
    table_number(table, (double)run->period.from);
    table_number(table, (double)run->period.to);
    table_number(table, run->is_pool ? NAN : (double)size.nodes);
    table_number(table, size.resources.cpus);
    table_number(table, size.resources.gpus);
    table_text(table, run->version);
    table_add_rows(document_table(document, "options", LAYOUT_ROWS,
                                  (Column[]){{"option", "Option"}, {"value", "Value"}, {0}}),
                   database_query(run->database, "options", ""));
}

static Document *new_document(const StoredRun *run)
{
    const char *noun = run->is_history ? "History" : run->is_what_if ? "What-if" : "Replay";
    const char *name = run->is_pool                ? "a pool of processors"
                       : is_own_name(run->cluster) ? run->cluster
                                                   : "a cluster";
    g_auto(GStrv) given = database_option(run->database, "name");
    if (given[0])
        return document_new("%s", given[0]);
    if (!is_calendar_time((double)run->period.from))
        return document_new("%s of %s", noun, name);
    g_autofree char *from = amount_format(CELL_TIME, (double)run->period.from),
                    *to = amount_format(CELL_TIME, (double)run->period.to);
    if (strncmp(from, to, strlen("2026-01-05")) == 0)
        return document_new("%s of %s, %.10s", noun, name, from);
    return document_new("%s of %s, %.10s to %.10s", noun, name, from, to);
}

Document *report_run(const StoredRun *run, bool with_maps, GError **error)
{
    g_autoptr(Summary) summary = stored_new_summary(run, BY_USER);
    g_autoptr(Timeline) timeline = timeline_new(run);
    g_autoptr(Waits) waits = waits_new(run);
    g_autoptr(Validation) validation = validation_new(run, NULL, false);
    g_autoptr(Idle) idle = idle_new(run);
    g_autoptr(Placements) placements = placements_new(run, with_maps);
    g_autoptr(SharedNodes) shared_nodes = shared_nodes_new(run);
    Analyses analyses = {summary, timeline, waits, validation, idle, placements, shared_nodes};
    scan_jobs(run, &analyses);
    scan_waits(run, &analyses);
    scan_shares(run, &analyses);

    g_autoptr(Document) document = new_document(run);
    About about = about_stored_run(run);
    about_describe(&about, document);
    g_autoptr(Notes) notes = stored_notes(run);
    overview_find_doubts(document, (const Notes *[]){notes, NULL});
    overview_add_summary(document, summary);
    if (!run->is_pool)
        shared_nodes_describe(shared_nodes, document);
    timeline_describe(timeline, document);
    waits_describe(waits, document, summary);
    const double *figures = summary_figures(summary);
    if (idle)
        idle_gpus_describe(
            idle_finish(idle, figures[FIGURE_GPU_HOURS] + figures[FIGURE_WASTED_GPU_HOURS]),
            document);
    if (validation_finish(validation) && !run->is_history)
        validation_describe(validation, document);
    if (!run->is_pool)
        placements_describe(placements, document);
    add_anomalies(document, run);
    overview_add_notes(document, (const Notes *[]){notes, NULL});
    add_origin(document, run);
    return database_check(run->database, error) ? g_steal_pointer(&document) : NULL;
}
