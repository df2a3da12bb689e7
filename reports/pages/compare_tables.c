#include "reports/pages/compare_tables.h"

#include "reports/pages/groups.h"

static const char *const verdicts[VERDICT_COUNT] = {"same",
                                                    "noise",
                                                    "better",
                                                    "worse",
                                                    "higher",
                                                    "lower",
                                                    "not tested",
                                                    "work was lost",
                                                    "limits waived",
                                                    "jobs end later",
                                                    [VERDICT_OTHER_WINDOW] = "other window"};

/* `labels` are the columns that say what a row is about. */
static Table *add_change_table(const ComparePage *page, const char *key, const Column *labels,
                               CellKind kind)
{
    bool is_replicated = comparison_replicate_count(page->comparison) > 0;
    const Column columns[] = {{"a", page->names[0], kind},
                              {"b", page->names[1], kind},
                              {"change", is_replicated ? "Change" : NULL, kind, true},
                              {"mean_change", is_replicated ? "Replicated" : "Change", kind, true},
                              {"low", "95% from", kind, true},
                              {"high", "to", kind, true},
                              {"verdict", "Verdict"}};
    Table *table = document_table(page->document, key, LAYOUT_ROWS, labels);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        table_add_column(table, columns[i]);
    return table;
}

static void add_change(Table *table, const FigureChange *change, CellKind kind)
{
    const double amounts[] = {
        change->values[0], change->values[1],    change->values[1] - change->values[0],
        change->size,      change->interval.low, change->interval.high};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        table_amount(table, kind, amounts[i]);
    table_text(table, verdicts[change->verdict]);
}

static void add_figure(Table *table, const FigureChange *change, Figure figure, const char *name)
{
    table_text(table, figure_columns[figure].key);
    table_text(table, name);
    add_change(table, change, figure_columns[figure].kind);
}

static GPtrArray *gpu_types_of_both(const Comparison *comparison)
{
    GPtrArray *types = g_ptr_array_new();
    for (const Side *side = comparison->sides; side < comparison->sides + 2; side++) {
        int count = 0;
        const Group *groups = summary_groups(side->summary, BY_GPU_TYPE, &count);
        for (const Group *group = groups; group < groups + count; group++)
            if (!isnan(group->figures[FIGURE_GPU_UTILISATION]) &&
                !g_ptr_array_find_with_equal_func(types, group->name, g_str_equal, NULL))
                g_ptr_array_add(types, (char *)group->name);
    }
    return types;
}

static void add_gpu_utilisation(const ComparePage *page, Table *table)
{
    g_autoptr(GPtrArray) types = gpu_types_of_both(page->comparison);
    for (guint i = 0; types->len > 1 && i < types->len; i++) {
        FigureChange change =
            comparison_figure(page->comparison, FIGURE_GPU_UTILISATION, types->pdata[i]);
        g_autofree char *name = g_strconcat("of type ", types->pdata[i], NULL);
        add_figure(table, &change, FIGURE_GPU_UTILISATION, name);
    }
}

/* Programs get one table of all figures, and people one for each unit. */
void compare_add_figures(const ComparePage *page)
{
    static const Column labels[] = {{"figure"}, {"name", "Figure"}, {0}};
    document_heading(page->document, "Each run as a whole");
    Table *all = add_change_table(page, "figures", labels, CELL_NUMBER);
    Table *work = add_change_table(page, "work", labels, CELL_NUMBER);
    Table *waits = add_change_table(page, "waits", labels, CELL_SECONDS);
    Table *utilisation = add_change_table(page, "utilisation", labels, CELL_SHARE);
    all->layout = LAYOUT_DATA;
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        FigureChange change = comparison_figure(page->comparison, figure, NULL);
        bool is_basic = figure == FIGURE_LOST_JOBS || figure == FIGURE_MEAN_WAIT;
        if (!is_basic && !(change.values[0] > 0 || change.values[1] > 0))
            continue;
        CellKind kind = figure_columns[figure].kind;
        add_figure(all, &change, figure, figure_name(figure));
        add_figure(kind == CELL_SECONDS ? waits
                   : kind == CELL_SHARE ? utilisation
                                        : work,
                   &change, figure, figure_name(figure));
        if (figure == FIGURE_GPU_UTILISATION)
            add_gpu_utilisation(page, utilisation);
    }
    int replicates = comparison_replicate_count(page->comparison);
    if (replicates)
        document_prose(page->document,
                       "The verdict is on \"%s\". The replicated change and its interval come from "
                       "%s of each run, in which run times move by a second. A change is noise if "
                       "its interval holds zero.",
                       page->names[1], spell_count(page->document, replicates, "paired replicate"));
}

typedef struct {
    const PairedGroup *group;
    int index; /* of the group */
    FigureChange change;
} GroupChange;

static double impact_of(const GroupChange *row)
{
    return row->group->lost[0] != row->group->lost[1]
               ? INFINITY
               : fmax(fabs(row->change.size) * row->group->jobs, 0);
}

static int greatest_impact_first(const void *a, const void *b)
{
    return (impact_of(a) < impact_of(b)) - (impact_of(a) > impact_of(b));
}

static int winners_first(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    double first = fmin(((const GroupChange *)a)->change.size, INFINITY);
    double second = fmin(((const GroupChange *)b)->change.size, INFINITY);
    return (first > second) - (first < second);
}

static int in_order(const void *a, const void *b)
{
    const PairedGroup *first = ((const GroupChange *)a)->group,
                      *second = ((const GroupChange *)b)->group;
    return first->order != second->order ? first->order - second->order
                                         : strcmp(first->name, second->name);
}

/* Of many groups, those that gain or lose most in all come first, and so are the ones shown. */
static GArray *rows_of(const Comparison *comparison, int grouping)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(GroupChange));
    const GArray *groups = comparison->pairing->groups;
    for (int i = 0; i < (int)groups->len; i++) {
        const PairedGroup *group = &g_array_index(groups, PairedGroup, i);
        if (group->grouping == grouping && group->jobs > 0)
            g_array_append_vals(rows, &(GroupChange){group, i}, 1);
    }
    double widening = interval_widening(comparison_replicate_count(comparison), (int)rows->len);
    EACH_VALUE (GroupChange, row, rows)
        row->change = comparison_group(comparison, row->index, widening);
    g_array_sort(rows, in_order);
    if (grouping >= BY_ACCOUNT || rows->len > MAX_SHOWN_GROUPS) {
        g_array_sort(rows, greatest_impact_first);
        g_qsort_with_data(rows->data, (int)MIN(rows->len, MAX_SHOWN_GROUPS), sizeof(GroupChange),
                          winners_first, NULL);
    }
    return rows;
}

static void find_extreme(const ComparePage *page, const GArray *rows, Verdict wanted)
{
    const GroupChange *extreme = NULL;
    int count = 0;
    EACH_VALUE (const GroupChange, row, rows) {
        if (row->change.verdict != wanted)
            continue;
        count++;
        extreme = !extreme || fabs(row->change.size) > fabs(extreme->change.size) ? row : extreme;
    }
    if (extreme)
        document_finding(
            page->document, TONE_PLAIN, "%d of %s %s %s in \"%s\"; %s most, by %s a job.", count,
            spell_count(page->document, rows->len, "account"), count == 1 ? "waits" : "wait",
            wanted == VERDICT_WORSE ? "longer" : "less", page->names[1], extreme->group->name,
            spell(page->document, CELL_SECONDS, fabs(extreme->change.size)));
}

static const struct {
    int grouping;
    Column label;
    const char *noun, *chart_key;
} tables[] = {
    {BY_PARTITION, {"partition", "Partition"}, "partition", "change-by-partition"},
    {BY_MOVE, {"move", "Jobs that moved"}, "move", "change-by-move"},
    {BY_GPU_TYPE, {"gpu_type", "GPU type"}, "GPU type", "change-by-gpu-type"},
    {BY_SIZE, {"size", "Job size"}, "size", "change-by-size"},
    {BY_ACCOUNT, {"account", "Account"}, "account", "change-by-account"},
    {BY_USER, {"user", "User"}, "user", "change-by-user"},
};

static void add_grouping(const ComparePage *page, size_t index)
{
    int grouping = tables[index].grouping;
    const Column labels[] = {tables[index].label,
                             {"jobs", "Jobs", CELL_COUNT},
                             {"lost_jobs_change", "Lost", CELL_COUNT, true},
                             {0}};
    g_autoptr(GArray) rows = rows_of(page->comparison, grouping);
    g_autofree char *key = g_strconcat("by_", labels->key, NULL);
    g_autofree char *title = g_strconcat("Change in mean wait, by ", tables[index].noun, NULL);
    Table *table = add_change_table(page, key, labels, CELL_SECONDS);
    table->shown_rows = MAX_SHOWN_GROUPS;
    EACH_VALUE (const GroupChange, row, rows) {
        const double *lost = row->group->lost;
        table_text(table, row->group->name);
        table_number(table, row->group->jobs);
        table_number(table, lost[0] + lost[1] > 0 ? lost[1] - lost[0] : NAN);
        add_change(table, &row->change, CELL_SECONDS);
    }
    if (rows->len < 2) {
        table->layout = grouping == BY_MOVE ? LAYOUT_ROWS : LAYOUT_DATA;
        return;
    }
    document_chart(page->document, &(Chart){tables[index].chart_key,
                                            title,
                                            CHART_INTERVALS,
                                            table,
                                            {labels->key, "mean_change", "low", "high"}});
    if (grouping == BY_ACCOUNT) {
        find_extreme(page, rows, VERDICT_WORSE);
        find_extreme(page, rows, VERDICT_BETTER);
    }
}

void compare_add_groups(const ComparePage *page)
{
    document_heading(page->document, "Winners and losers, by mean wait");
    if (page->comparison->pairing->is_paired)
        document_prose(page->document,
                       "Each row has the same jobs on both sides: those that were in its group in "
                       "\"%s\". Their waits count if they started in both runs.%s",
                       page->names[0],
                       comparison_replicate_count(page->comparison)
                           ? " The 95% holds for all the rows of a table together."
                           : "");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        add_grouping(page, i);
}
