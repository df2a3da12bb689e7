#include "reports/pages/overview.h"

#include "reports/pages/groups.h"

enum { MAX_SHOWN_REFUSALS = 10, MAX_SHOWN_NOTES = 40 };

void overview_find_doubts(Document *document, const Notes *const *notes)
{
    for (; *notes; notes++) {
        for (guint i = 0; i < (*notes)->list->len; i++) {
            const Note *note = (*notes)->list->pdata[i];
            if (note->kind == NOTE_DOUBT)
                document_finding(document, TONE_WARNING, "In doubt: %s%s", note->text,
                                 g_str_has_suffix(note->text, ".") ? "" : ".");
        }
    }
}

static void find_loss(Document *document, const double *figures)
{
    double jobs = figures[FIGURE_JOBS], lost = figures[FIGURE_LOST_JOBS];
    if (!(lost > 0))
        return;
    g_autofree char *loss = groups_describe_loss(document, figures);
    bool some_never_ran = figures[FIGURE_CUT_SHORT] < lost;
    document_finding(document, TONE_WARNING, "Work was lost in %s of %s: %s.%s",
                     spell(document, CELL_COUNT, lost), spell_count(document, jobs, "job"), loss,
                     some_never_ran ? " Jobs that did not start are not in the waits." : "");
}

static void find_all_done(Document *document, const double *figures)
{
    double jobs = figures[FIGURE_JOBS], ran = figures[FIGURE_STARTED];
    if (figures[FIGURE_LOST_JOBS] > 0 || groups_waste_work(figures))
        return;
    if (ran < jobs)
        document_finding(document, TONE_GOOD,
                         "No work was lost: %s ran, and %s did not start in the trace either.",
                         spell_count(document, ran, "job"),
                         spell(document, CELL_COUNT, jobs - ran));
    else if (jobs > 0)
        document_finding(document, TONE_GOOD, "No work was lost: %s of %s ran.",
                         spell(document, CELL_COUNT, jobs), spell_count(document, jobs, "job"));
    else
        document_finding(document, TONE_WARNING, "No job was submitted in the period.");
}

static void find_waits(Document *document, const double *figures)
{
    if (figures[FIGURE_MAX_WAIT] == 0)
        document_finding(document, TONE_PLAIN, "No job had to wait.");
    else if (figures[FIGURE_STARTED] > 0)
        document_finding(document, TONE_PLAIN,
                         "Jobs waited %s on average. Half started within %s, and 95%% within %s.",
                         spell(document, CELL_SECONDS, figures[FIGURE_MEAN_WAIT]),
                         spell(document, CELL_SECONDS, figures[FIGURE_MEDIAN_WAIT]),
                         spell(document, CELL_SECONDS, figures[FIGURE_P95_WAIT]));
}

static void find_utilisation(Document *document, const double *figures, Period period)
{
    static const struct {
        Figure figure;
        const char *noun;
    } resources[] = {{FIGURE_CPU_UTILISATION, "CPUs"},
                     {FIGURE_MEMORY_UTILISATION, "memory"},
                     {FIGURE_GPU_UTILISATION, "GPUs"}};
    g_autoptr(GString) held = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
        if (figures[resources[i].figure] > 0)
            g_string_append_printf(held, "%s%s of the %s", held->len ? ", " : "",
                                   spell(document, CELL_SHARE, figures[resources[i].figure]),
                                   resources[i].noun);
    if (held->len)
        document_finding(document, TONE_PLAIN, "Over the %s from %s to %s, jobs were allocated %s.",
                         spell(document, CELL_SECONDS, (double)(period.to - period.from)),
                         spell(document, CELL_TIME, (double)period.from),
                         spell(document, CELL_TIME, (double)period.to), held->str);
}

static void find_gpu_types(Document *document, const Summary *summary)
{
    int count = 0, told = 0;
    const Group *types = summary_groups(summary, BY_GPU_TYPE, &count);
    g_autoptr(GString) parts = g_string_new(NULL);
    for (const Group *type = types; type < types + count; type++)
        if (!isnan(type->figures[FIGURE_GPU_UTILISATION]))
            g_string_append_printf(
                parts, "%s%s %s", told++ ? ", " : "", type->name,
                spell(document, CELL_SHARE, type->figures[FIGURE_GPU_UTILISATION]));
    if (told > 1)
        document_finding(document, TONE_PLAIN, "Utilisation by GPU type: %s.", parts->str);
}

static void add_gpu_types(Document *document, const Summary *summary)
{
    const FigureSet shown = FIGURE_BIT(JOBS) | FIGURE_BIT(LOST_JOBS) | FIGURE_BIT(MEAN_WAIT) |
                            FIGURE_BIT(MEDIAN_WAIT) | FIGURE_BIT(P95_WAIT) | FIGURE_BIT(GPU_HOURS) |
                            FIGURE_BIT(GPU_UTILISATION);
    document_heading(document, "GPU types");
    groups_add_chart(document, groups_add_table(document, summary, BY_GPU_TYPE, shown),
                     "waits-by-gpu-type", "Waits by GPU type");
}

static int most_often_first(const void *a, const void *b)
{
    int64_t first = (*(const Note *const *)a)->count, second = (*(const Note *const *)b)->count;
    return (first < second) - (first > second);
}

static void add_refusals(Document *document, const Notes *refusals)
{
    static const Column columns[] = {{"jobs", "Jobs", CELL_COUNT}, {"reason", "Reason"}, {0}};
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < refusals->list->len; i++)
        g_ptr_array_add(sorted, refusals->list->pdata[i]);
    g_ptr_array_sort(sorted, most_often_first);
    document_heading(document, "Rejected jobs");
    Table *table = document_table(document, "rejections", LAYOUT_ROWS, columns);
    table->shown_rows = MAX_SHOWN_REFUSALS;
    EACH (const Note, note, sorted) {
        table_number(table, (double)note->count);
        table_text(table, note->text);
    }
}

void overview_add_summary(Document *document, const Summary *summary)
{
    const FigureSet shown = FIGURE_BIT(JOBS) | FIGURE_BIT(LOST_JOBS) | FIGURE_BIT(MEAN_WAIT) |
                            FIGURE_BIT(MEDIAN_WAIT) | FIGURE_BIT(P95_WAIT) | FIGURE_BIT(SLOWDOWN) |
                            FIGURE_BIT(CPU_UTILISATION) | FIGURE_BIT(MEMORY_UTILISATION) |
                            FIGURE_BIT(GPU_UTILISATION);
    const double *figures = summary_figures(summary);
    find_loss(document, figures);
    groups_find_waste(document, figures, "");
    groups_find_exempted(document, figures, "");
    find_all_done(document, figures);
    find_waits(document, figures);
    find_utilisation(document, figures, summary_period(summary));
    find_gpu_types(document, summary);
    groups_add_table(document, summary, BY_ALL,
                     (shown & ~FIGURE_BIT(LOST_JOBS)) | FIGURE_BIT(TURNAROUND) |
                         FIGURE_BIT(WASTED_CPU_HOURS) | FIGURE_BIT(WASTED_GPU_HOURS));
    add_refusals(document, summary_refusals(summary));
    document_heading(document, "Partitions");
    groups_add_chart(document, groups_add_table(document, summary, BY_PARTITION, shown),
                     "waits-by-partition", "Waits by partition");
    add_gpu_types(document, summary);
}

static void find_anomalies(Document *document, const AnomalyCounts *counts, bool is_history)
{
    double errors = (double)anomaly_total(counts, SEVERITY_ERROR);
    if (errors > 0)
        document_finding(document, TONE_WARNING,
                         "The checker found %s in the allocations. gresim decides as Slurm does, "
                         "faults included; the manual's page on anomalies lists those known.",
                         spell_count(document, errors, "error"));
    else if (is_history)
        document_finding(document, TONE_PLAIN,
                         "Jobs started as recorded, so their allocations were not checked.");
    else
        document_finding(document, TONE_GOOD, "The checker found no error in the allocations.");
}

void overview_add_anomalies(Document *document, const AnomalyCounts *counts, bool is_history,
                            const char *database)
{
    static const Column columns[] = {{"kind", "Kind"},
                                     {"severity", "Severity"},
                                     {"count", "Count", CELL_COUNT},
                                     {"meaning", "Meaning"},
                                     {0}};
    find_anomalies(document, counts, is_history);
    document_heading(document, "Anomalies");
    Table *table = document_table(document, "anomalies", LAYOUT_ROWS, columns);
    for (Severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++) {
        for (int kind = 0; kind < ANOMALY_KIND_COUNT; kind++) {
            if (!counts->found[kind] || anomaly_types[kind].severity != severity)
                continue;
            table_text(table, anomaly_types[kind].name);
            table_text(table, severity_name(severity));
            table_number(table, (double)counts->found[kind]);
            table_text(table, anomaly_types[kind].rule);
        }
    }
    if (table_row_count(table) && database)
        document_prose(document, "For an example of each, run: gresim report %s",
                       spell_word(document, database));
}

Table *overview_add_notes(Document *document, const Notes *const *notes)
{
    static const Column columns[] = {
        {"kind", "Kind"}, {"count", "Times", CELL_COUNT}, {"text", "Note"}, {0}};
    document_heading(document, "Assumptions");
    Table *table = document_table(document, "assumptions", LAYOUT_ROWS, columns);
    table->shown_rows = MAX_SHOWN_NOTES;
    /* Doubts and what was left out come before what was assumed. */
    for (int kind = NOTE_DOUBT; kind >= NOTE_ASSUMED; kind--) {
        for (const Notes *const *source = notes; *source; source++) {
            for (guint i = 0; i < (*source)->list->len; i++) {
                const Note *note = (*source)->list->pdata[i];
                if ((int)note->kind != kind)
                    continue;
                table_text(table, note_kind_name(note->kind));
                table_number(table, (double)note->count);
                table_text(table, note->text);
            }
        }
    }
    return table;
}
