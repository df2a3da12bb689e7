#include "reports/pages/compare.h"

#include "reports/pages/about.h"
#include "reports/pages/compare_tables.h"
#include "reports/pages/groups.h"
#include "reports/pages/overview.h"

enum { MAX_SHOWN_SETTINGS = 40 };

static char *folder_name(const StoredRun *run)
{
    g_autofree char *folder = g_path_get_dirname(run->database->path);
    return g_path_get_basename(folder);
}

/* Runs of one name are told apart by their folders, or else by their order. */
static void name_runs(const Side *sides, char **names)
{
    for (int side = 0; side < 2; side++)
        names[side] = stored_run_name(sides[side].run);
    if (strcmp(names[0], names[1]) != 0)
        return;
    g_autofree char *first = folder_name(sides[0].run), *second = folder_name(sides[1].run);
    const char *marks[] = {first, second};
    if (strcmp(first, second) == 0 || *first == '.' || *second == '.') {
        marks[0] = "first";
        marks[1] = "second";
    }
    for (int side = 0; side < 2; side++) {
        g_autofree char *name = names[side];
        names[side] = g_strconcat(marks[side], " ", name, NULL);
    }
}

/* "a and b" where they differ; NULL if both are. */
static char *both(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0 ? g_strconcat(a, " and ", b, NULL) : g_strdup(a ? a : b);
}

static void add_about(const ComparePage *page)
{
    const Side *sides = page->comparison->sides;
    About a = about_stored_run(sides[0].run), b = about_stored_run(sides[1].run);
    g_autofree char *cluster = both(a.cluster, b.cluster), *release = both(a.release, b.release),
                    *rules = both(a.rules, b.rules);
    about_describe(&(About){cluster, release, rules, .period = sides[0].period}, page->document);
}

static void find_doubts(const ComparePage *page)
{
    g_autoptr(Notes) all = notes_new();
    for (int side = 0; side < 2; side++) {
        g_autoptr(Notes) notes = stored_notes(page->comparison->sides[side].run);
        EACH (const Note, note, notes->list)
            notes_add(all, note->kind, "%s", note->text)->count = note->count;
    }
    overview_find_doubts(page->document, (const Notes *[]){all, NULL});
}

static void find_versions(const ComparePage *page)
{
    const char *a = page->comparison->sides[0].run->version,
               *b = page->comparison->sides[1].run->version;
    if (a && b && strcmp(a, b) != 0)
        document_finding(page->document, TONE_WARNING,
                         "\"%s\" was run by gresim %s and \"%s\" by %s, which alone can make them "
                         "differ. Run the older one again.",
                         page->names[0], a, page->names[1], b);
}

static void find_periods(const ComparePage *page)
{
    const Side *sides = page->comparison->sides;
    if (sides[0].period.from != sides[1].period.from)
        document_finding(page->document, TONE_WARNING,
                         "The runs have no time in common: the period of \"%s\" is %s to %s.",
                         page->names[1],
                         spell(page->document, CELL_TIME, (double)sides[1].period.from),
                         spell(page->document, CELL_TIME, (double)sides[1].period.to));
}

static const double *figures_of(const ComparePage *page, int side)
{
    return summary_figures(page->comparison->sides[side].summary);
}

/* Returns whether the run has any. */
static bool find_harm(const ComparePage *page, int side)
{
    Document *document = page->document;
    const double *figures = figures_of(page, side);
    g_autofree char *loss = groups_describe_loss(document, figures);
    g_autofree char *where = g_strdup_printf(" in \"%s\"", page->names[side]);
    if (figures[FIGURE_LOST_JOBS] > 0)
        document_finding(document, TONE_WARNING, "\"%s\" loses work in %s: %s.", page->names[side],
                         spell_count(document, figures[FIGURE_LOST_JOBS], "job"), loss);
    groups_find_waste(document, figures, where);
    groups_find_exempted(document, figures, where);
    return figures[FIGURE_LOST_JOBS] + figures[FIGURE_EXEMPTED] > 0 || groups_waste_work(figures);
}

static void find_work(const ComparePage *page)
{
    Document *document = page->document;
    bool harms_second = find_harm(page, 1), harms_first = find_harm(page, 0);
    double a = figures_of(page, 0)[FIGURE_JOBS], b = figures_of(page, 1)[FIGURE_JOBS];
    if (!page->comparison->pairing->is_paired)
        document_finding(document, TONE_WARNING,
                         "The runs replay different jobs: %s in \"%s\" and %s in \"%s\". Any "
                         "difference may come from that.",
                         spell(document, CELL_COUNT, a), page->names[0],
                         spell(document, CELL_COUNT, b), page->names[1]);
    else if (a != b)
        document_finding(document, TONE_WARNING,
                         "The runs have different loads: %s in \"%s\" and %s in \"%s\".",
                         spell_count(document, a, "job"), page->names[0],
                         spell(document, CELL_COUNT, b), page->names[1]);
    else if (!harms_first && !harms_second)
        document_finding(document, TONE_GOOD, "Neither run loses a job.");
}

/* Both ends in one unit. */
static char *describe_interval(Interval interval)
{
    TimeUnit unit = time_unit_for(fmax(fabs(interval.low), fabs(interval.high)));
    g_autofree char *low = duration_format(interval.low, unit),
                    *high = duration_format(interval.high, unit);
    return g_strdup_printf(" (over replicates, the change is %s%s to %s%s at 95%% confidence)",
                           interval.low > 0 ? "+" : "", low, interval.high > 0 ? "+" : "", high);
}

static char *conclude(const ComparePage *page, const FigureChange *change)
{
    static const char *const conclusions[VERDICT_COUNT] = {
        [VERDICT_SAME] = "There is no difference",
        [VERDICT_NOISE] = "The difference is noise",
        [VERDICT_UNTESTED] = "Without replicates, that may be noise",
        [VERDICT_WORK_LOST] = "The shorter time is no gain, since that run does less work",
        [VERDICT_LIMITS_WAIVED] = "That is no gain, since the run does not keep to its own limits",
        [VERDICT_ENDS_LATER] = "That is no gain, since jobs take longer to finish",
        [VERDICT_OTHER_WINDOW] =
            "That says nothing, since --from or --to makes them count other jobs"};
    if (conclusions[change->verdict])
        return g_strdup(conclusions[change->verdict]);
    return g_strdup_printf("\"%s\" is %s by more than noise", page->names[1],
                           change->verdict == VERDICT_BETTER ? "better" : "worse");
}

static void find_change(const ComparePage *page, const FigureChange *change, const char *subject)
{
    static const Tone tones[VERDICT_COUNT] = {[VERDICT_BETTER] = TONE_GOOD,
                                              [VERDICT_WORSE] = TONE_WARNING,
                                              [VERDICT_WORK_LOST] = TONE_WARNING,
                                              [VERDICT_LIMITS_WAIVED] = TONE_WARNING,
                                              [VERDICT_ENDS_LATER] = TONE_WARNING};
    Document *document = page->document;
    if (isnan(change->values[0] + change->values[1]))
        return;
    g_autofree char *conclusion = conclude(page, change);
    g_autofree char *interval = isnan(change->interval.low) || change->verdict == VERDICT_SAME
                                    ? g_strdup("")
                                    : describe_interval(change->interval);
    document_finding(document, tones[change->verdict], "%s is %s in \"%s\" and %s in \"%s\"%s. %s.",
                     subject, spell(document, CELL_SECONDS, change->values[0]), page->names[0],
                     spell(document, CELL_SECONDS, change->values[1]), page->names[1], interval,
                     conclusion);
}

/* Turnaround tells more than the wait only if jobs run for longer or shorter. */
static void find_changes(const ComparePage *page)
{
    const Comparison *comparison = page->comparison;
    FigureChange wait = comparison_figure(comparison, FIGURE_MEAN_WAIT, NULL);
    FigureChange common = comparison_group(comparison, 0, 1);
    FigureChange turnaround = comparison_figure(comparison, FIGURE_TURNAROUND, NULL);
    FigureChange weighted = comparison_figure(comparison, FIGURE_GPU_WEIGHTED_WAIT, NULL);
    double compared = comparison->pairing->compared;
    g_autofree char *subject = g_strdup_printf("For the %s that started in both runs, it",
                                               spell_count(page->document, compared, "job"));
    find_change(page, &wait, "The mean wait");
    if (comparison->pairing->is_paired &&
        compared < fmax(figures_of(page, 0)[FIGURE_STARTED], figures_of(page, 1)[FIGURE_STARTED]))
        find_change(page, &common, subject);
    if (weighted.verdict != VERDICT_SAME)
        find_change(page, &weighted, "Weighted by GPU-hours, the wait");
    if (fabs(turnaround.values[1] - turnaround.values[0] - wait.values[1] + wait.values[0]) >= 1)
        find_change(page, &turnaround, "The mean turnaround");
}

static GPtrArray *read_options(Database *database)
{
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    g_auto(QueryRows) rows = database_query(database, "options", "");
    while (rows_next(&rows))
        if (g_strcmp0(rows_text(&rows, 0), "what-if") != 0 &&
            g_strcmp0(rows_text(&rows, 0), "name") != 0)
            g_ptr_array_add(options,
                            g_strjoin(" ", rows_text(&rows, 0), rows_text(&rows, 1), NULL));
    return options;
}

static void add_runs(const ComparePage *page)
{
    static const Column columns[] = {
        {"run"}, {"name", "Run"}, {"database"}, {"differences", "Only this run has"}, {0}};
    const Side *sides = page->comparison->sides;
    g_autoptr(GPtrArray) a = read_options(sides[0].run->database),
                         b = read_options(sides[1].run->database);
    Table *table = document_table(page->document, "runs", LAYOUT_DATA, columns);
    for (int side = 0; side < 2; side++) {
        GPtrArray *own = side ? b : a, *other = side ? a : b;
        g_autoptr(GString) only = g_string_new(NULL);
        for (guint i = 0; i < own->len; i++)
            if (!g_ptr_array_find_with_equal_func(other, own->pdata[i], g_str_equal, NULL))
                g_string_append_printf(only, "%s%s", only->len ? ", " : "", (char *)own->pdata[i]);
        table_printf(table, "%c", 'A' + side);
        table_text(table, page->names[side]);
        table_text(table, sides[side].run->database->path);
        table_text(table, only->len ? only->str : NULL);
        table->layout = only->len ? LAYOUT_ROWS : table->layout;
    }
}

static void add_settings(const ComparePage *page, const GArray *settings)
{
    const Column columns[] = {
        {"setting", "Setting"}, {"a", page->names[0]}, {"b", page->names[1]}, {0}};
    Table *table = document_table(page->document, "settings", LAYOUT_ROWS, columns);
    table->shown_rows = MAX_SHOWN_SETTINGS;
    for (guint i = 0; settings && i < settings->len; i++) {
        const Difference *changed = &g_array_index(settings, Difference, i);
        table_text(table, changed->setting);
        for (int side = 0; side < 2; side++)
            table_text(table, changed->values[side] ? changed->values[side] : "(not set)");
    }
}

Document *compare_runs(const Comparison *comparison, const GArray *settings)
{
    g_auto(GStrv) names = g_new0(char *, 3);
    name_runs(comparison->sides, names);
    Document *document = document_new("\"%s\" compared with \"%s\"", names[1], names[0]);
    ComparePage page = {comparison,
                        document,
                        {g_string_chunk_insert(document->strings, names[0]),
                         g_string_chunk_insert(document->strings, names[1])}};
    add_about(&page);
    find_doubts(&page);
    find_versions(&page);
    find_work(&page);
    find_periods(&page);
    find_changes(&page);
    document_heading(document, "What differs");
    add_runs(&page);
    add_settings(&page, settings);
    compare_add_figures(&page);
    compare_add_groups(&page);
    return document;
}
