#include "reports/pages/groups.h"

static int most_jobs_first(const void *a, const void *b)
{
    const Group *first = *(const Group *const *)a, *second = *(const Group *const *)b;
    return (int)(second->figures[FIGURE_JOBS] - first->figures[FIGURE_JOBS]);
}

/* Text and HTML leave out a column that has nothing to report. */
static bool is_worth_showing(const Summary *summary, Figure figure)
{
    const FigureSet dull_if_zero = FIGURE_BIT(LOST_JOBS) | FIGURE_BIT(LIMIT_WAIT) |
                                   FIGURE_BIT(WASTED_CPU_HOURS) | FIGURE_BIT(WASTED_GPU_HOURS) |
                                   FIGURE_BIT(GPU_HOURS) | FIGURE_BIT(MEMORY_UTILISATION);
    return !(dull_if_zero >> figure & 1) || summary_figures(summary)[figure] > 0;
}

Table *groups_add_table(Document *document, const Summary *summary, Grouping grouping,
                        FigureSet shown)
{
    g_autofree char *key = g_strconcat("by_", grouping_columns[grouping].key, NULL);
    Table *table = grouping == BY_ALL ? document_table(document, "summary", LAYOUT_FACTS, NULL)
                                      : document_table(document, key, LAYOUT_ROWS, NULL);
    if (grouping != BY_ALL)
        table_add_column(table, grouping_columns[grouping]);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        Column column = figure_columns[figure];
        if (grouping == BY_ALL)
            column.heading = figure_name(figure);
        if (!(shown >> figure & 1) || !is_worth_showing(summary, figure))
            column.heading = NULL;
        table_add_column(table, column);
    }

    int count = 0;
    const Group *groups = summary_groups(summary, grouping, &count);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (int i = 0; i < count; i++)
        g_ptr_array_add(rows, (Group *)&groups[i]);
    if (grouping >= BY_ACCOUNT) {
        g_ptr_array_sort(rows, most_jobs_first);
        table->shown_rows = MAX_SHOWN_GROUPS;
    }
    for (int i = 0; i < count; i++) {
        const Group *group = rows->pdata[i];
        if (grouping != BY_ALL)
            table_text(table, group->name);
        for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
            table_number(table, group->figures[figure]);
    }
    return table;
}

void groups_add_chart(Document *document, const Table *table, const char *key, const char *title)
{
    const char *label = table_column(table, 0)->key;
    double longest_s = 0;
    for (int row = 0; row < table_row_count(table); row++)
        longest_s = fmax(longest_s, table_cell(table, row, 1 + FIGURE_MAX_WAIT)->number);
    if (table_row_count(table) > 1 && longest_s >= MINUTE_S)
        document_chart(
            document,
            &(Chart){key, title, CHART_BARS, table, {label, "mean_wait_s", "p95_wait_s"}});
}

/* "12 CPU-hours and 3 GPU-hours" */
static void append_hours(GString *text, Document *document, double cpu_hours, double gpu_hours)
{
    g_string_append_printf(text, "%s CPU-hours", spell(document, CELL_NUMBER, cpu_hours));
    if (gpu_hours > 0)
        g_string_append_printf(text, " and %s GPU-hours", spell(document, CELL_NUMBER, gpu_hours));
}

bool groups_waste_work(const double *figures)
{
    return figures[FIGURE_WASTED_CPU_HOURS] > 0 || figures[FIGURE_REQUEUED] > 0;
}

void groups_find_waste(Document *document, const double *figures, const char *where)
{
    if (!groups_waste_work(figures))
        return;
    double wasted = figures[FIGURE_WASTED_CPU_HOURS], requeued = figures[FIGURE_REQUEUED];
    g_autoptr(GString) text = g_string_new(NULL);
    if (wasted > 0) {
        append_hours(text, document, wasted, figures[FIGURE_WASTED_GPU_HOURS]);
        g_string_append_printf(
            text, ", or %s of the CPU time allocated",
            spell(document, CELL_SHARE, wasted / (wasted + figures[FIGURE_CPU_HOURS])));
    } else {
        g_string_append(text, "work outside the period");
    }
    if (requeued > 0)
        g_string_append_printf(text, "; %s had to begin again",
                               spell_count(document, requeued, "job"));
    document_finding(document, TONE_WARNING, "Preemption or outages%s wasted %s.", where,
                     text->str);
}

void groups_find_exempted(Document *document, const double *figures, const char *where)
{
    if (figures[FIGURE_EXEMPTED] > 0)
        document_finding(document, TONE_WARNING,
                         "The configuration%s would refuse %s, let past its limits here for "
                         "having really run.",
                         where, spell_count(document, figures[FIGURE_EXEMPTED], "job"));
}

char *groups_describe_loss(Document *document, const double *figures)
{
    static const char *const fates[] = {"rejected", "never started", "cut short"};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fates); i++)
        if (figures[FIGURE_REJECTED + i] > 0)
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
                                   spell(document, CELL_COUNT, figures[FIGURE_REJECTED + i]),
                                   fates[i]);
    append_hours(g_string_append(text, "; "), document, figures[FIGURE_LOST_CPU_HOURS],
                 figures[FIGURE_LOST_GPU_HOURS]);
    g_string_append(text, " not done");
    return g_string_free(text, FALSE);
}
