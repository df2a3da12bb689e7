#include "reports/pages/compare.h"

#include "reports/figures/interval.h"
#include "reports/pages/groups.h"

typedef struct {
    const Side *sides[2];
    Summary *summaries[2];
    bool does_less[2]; /* work than the other run */
    int replicate_count;
} Comparison;

/* One figure of one group in both runs. */
typedef struct {
    const char *name;
    double values[2], jobs, lost[2];
    Interval interval;
} Change;

typedef enum { SAME, NOISE, BETTER, WORSE, HIGHER, LOWER, UNTESTED, WORK_LOST } Verdict;

static const char *const verdicts[] = {"same",   "noise", "better",     "worse",
                                       "higher", "lower", "not tested", "work was lost"};

static double figure_of(const Summary *summary, Grouping grouping, const char *name, Figure figure)
{
    const Group *group = summary_find(summary, grouping, name);
    return group ? group->figures[figure] : NAN;
}

static Change change_of(const Comparison *comparison, Grouping grouping, const char *name,
                        Figure figure)
{
    int count = comparison->replicate_count;
    g_autofree double *samples = g_new(double, 2 * count + 1);
    Change change = {name};
    for (int side = 0; side < 2; side++) {
        const Summary *summary = comparison->summaries[side];
        change.values[side] = figure_of(summary, grouping, name, figure);
        change.lost[side] = fmax(figure_of(summary, grouping, name, FIGURE_LOST_JOBS), 0);
        change.jobs = fmax(figure_of(summary, grouping, name, FIGURE_JOBS), change.jobs);
        for (int i = 0; i < count; i++)
            samples[side * count + i] =
                figure_of(comparison->sides[side]->replicates->pdata[i], grouping, name, figure);
    }
    change.interval = paired_interval(samples, samples + count, count);
    return change;
}

/* The replicates' mean is the better estimate, where there is one. */
static double size_of(const Change *change)
{
    return isnan(change->interval.mean) ? change->values[1] - change->values[0]
                                        : change->interval.mean;
}

static bool is_cost(Figure figure)
{
    return figure >= FIGURE_LOST_JOBS && figure <= FIGURE_SLOWDOWN;
}

static Verdict verdict_of(const Comparison *comparison, const Change *change, Figure figure)
{
    const Interval *interval = &change->interval;
    double size = size_of(change);
    bool is_wait = figure >= FIGURE_MEAN_WAIT && figure <= FIGURE_SLOWDOWN;
    if (size == 0 && !(interval->high > 0) && change->values[0] == change->values[1])
        return SAME;
    if (!isnan(interval->low) && interval_is_noise(*interval))
        return NOISE;
    /* Shorter waits are no gain for the run that leaves more undone. */
    if (is_wait &&
        (isnan(size) ? change->lost[0] != change->lost[1] : comparison->does_less[size < 0]))
        return WORK_LOST;
    if (isnan(interval->low))
        return UNTESTED;
    if (is_cost(figure))
        return size < 0 ? BETTER : WORSE;
    return size < 0 ? LOWER : HIGHER;
}

static Table *add_change_table(const Comparison *comparison, Document *document, const char *key,
                               Column first, bool of_groups)
{
    const Column counts[] = {{"jobs", "Jobs", CELL_COUNT},
                             {"lost_jobs_change", "Lost", CELL_COUNT, true}};
    const Column columns[] = {
        {"a", "A", CELL_SECONDS},
        {"b", "B", CELL_SECONDS},
        {"change", comparison->replicate_count ? "B - A" : NULL, CELL_SECONDS, true},
        {"mean_change", comparison->replicate_count ? "Replicated" : "B - A", CELL_SECONDS, true},
        {"low", "95% from", CELL_SECONDS, true},
        {"high", "to", CELL_SECONDS, true},
        {"verdict", "B is"}};
    Table *table = document_table(document, key, LAYOUT_ROWS, (Column[]){first, {0}});
    for (size_t i = 0; of_groups && i < G_N_ELEMENTS(counts); i++)
        table_add_column(table, counts[i]);
    if (!of_groups)
        table_add_column(table, (Column){"name", "Figure"});
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        table_add_column(table, columns[i]);
    return table;
}

static void add_change(const Comparison *comparison, Table *table, const Change *change,
                       Figure figure)
{
    const double amounts[] = {
        change->values[0], change->values[1],    change->values[1] - change->values[0],
        size_of(change),   change->interval.low, change->interval.high};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        table_amount(table, figure_columns[figure].kind, amounts[i]);
    table_text(table, verdicts[verdict_of(comparison, change, figure)]);
}

static void add_figures(const Comparison *comparison, Document *document)
{
    document_heading(document, "Side by side");
    Table *table =
        add_change_table(comparison, document, "figures", (Column){"figure", NULL}, false);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        Change change = change_of(comparison, BY_ALL, "all", figure);
        bool is_basic = figure == FIGURE_LOST_JOBS || figure == FIGURE_MEAN_WAIT;
        if (!is_basic && !(change.values[0] > 0 || change.values[1] > 0))
            continue;
        table_text(table, figure_columns[figure].key);
        table_text(table, figure_name(figure));
        add_change(comparison, table, &change, figure);
    }
    if (comparison->replicate_count)
        document_prose(
            document,
            "A and B are the stored runs. The replicated change and its interval come from "
            "%s of each, in which run times move by a second. A change is noise if its "
            "interval holds zero.",
            spell_count(document, comparison->replicate_count, "paired replicate"));
}

static double impact_of(const Change *change)
{
    return change->lost[0] != change->lost[1] ? INFINITY
                                              : fmax(fabs(size_of(change)) * change->jobs, 0);
}

static int greatest_impact_first(const void *a, const void *b)
{
    return (impact_of(a) < impact_of(b)) - (impact_of(a) > impact_of(b));
}

static int winners_first(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    double first = fmin(size_of(a), INFINITY), second = fmin(size_of(b), INFINITY);
    return (first > second) - (first < second);
}

/* Of many groups, those that gain or lose most in all come first, and so are the ones shown. */
static GArray *changes_of_groups(const Comparison *comparison, Grouping grouping)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (int side = 0; side < 2; side++) {
        int count = 0;
        const Group *groups = summary_groups(comparison->summaries[side], grouping, &count);
        for (int i = 0; i < count; i++) {
            if (side == 1 && summary_find(comparison->summaries[0], grouping, groups[i].name))
                continue;
            Change change = change_of(comparison, grouping, groups[i].name, FIGURE_MEAN_WAIT);
            g_array_append_val(changes, change);
        }
    }
    if (grouping >= BY_ACCOUNT) {
        g_array_sort(changes, greatest_impact_first);
        g_qsort_with_data(changes->data, (int)MIN(changes->len, MAX_SHOWN_GROUPS), sizeof(Change),
                          winners_first, NULL);
    }
    return changes;
}

static void find_extreme(const Comparison *comparison, Document *document, const GArray *changes,
                         Grouping grouping, Verdict wanted)
{
    const Change *extreme = NULL;
    int count = 0;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (verdict_of(comparison, change, FIGURE_MEAN_WAIT) != wanted)
            continue;
        count++;
        extreme = !extreme || fabs(size_of(change)) > fabs(size_of(extreme)) ? change : extreme;
    }
    if (extreme)
        document_finding(document, TONE_PLAIN, "%d of %s %s in B; %s most, by %s a job.", count,
                         spell_count(document, changes->len, grouping_columns[grouping].key),
                         wanted == WORSE ? (count == 1 ? "waits longer" : "wait longer")
                                         : (count == 1 ? "waits less" : "wait less"),
                         extreme->name, spell(document, CELL_SECONDS, fabs(size_of(extreme))));
}

static void add_groups(const Comparison *comparison, Document *document, Grouping grouping,
                       const char *chart_key)
{
    const Column *label = &grouping_columns[grouping];
    g_autoptr(GArray) changes = changes_of_groups(comparison, grouping);
    g_autofree char *key = g_strconcat("by_", label->key, NULL);
    g_autofree char *title = g_strconcat("Change in mean wait, by ", label->key, NULL);
    Table *table = add_change_table(comparison, document, key, *label, true);
    table->shown_rows = MAX_SHOWN_GROUPS;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        table_text(table, change->name);
        table_number(table, change->jobs);
        table_number(
            table, change->lost[0] + change->lost[1] > 0 ? change->lost[1] - change->lost[0] : NAN);
        add_change(comparison, table, change, FIGURE_MEAN_WAIT);
    }
    if (changes->len < 2) {
        table->layout = LAYOUT_DATA;
        return;
    }
    document_chart(
        document,
        &(Chart){
            chart_key, title, CHART_INTERVALS, table, {label->key, "mean_change", "low", "high"}});
    if (grouping == BY_ACCOUNT) {
        find_extreme(comparison, document, changes, grouping, WORSE);
        find_extreme(comparison, document, changes, grouping, BETTER);
    }
}

static void find_loss(const Comparison *comparison, Document *document)
{
    const double *figures[] = {summary_figures(comparison->summaries[0]),
                               summary_figures(comparison->summaries[1])};
    for (int side = 1; side >= 0; side--) {
        g_autofree char *loss = groups_describe_loss(document, figures[side]);
        if (figures[side][FIGURE_LOST_JOBS] > 0)
            document_finding(document, TONE_WARNING, "%c loses work in %s: %s.", 'A' + side,
                             spell_count(document, figures[side][FIGURE_LOST_JOBS], "job"), loss);
    }
    if (figures[0][FIGURE_JOBS] != figures[1][FIGURE_JOBS])
        document_finding(document, TONE_WARNING,
                         "The runs have different loads: %s in A and %s in B.",
                         spell_count(document, figures[0][FIGURE_JOBS], "job"),
                         spell(document, CELL_COUNT, figures[1][FIGURE_JOBS]));
    else if (figures[0][FIGURE_LOST_JOBS] + figures[1][FIGURE_LOST_JOBS] == 0)
        document_finding(document, TONE_GOOD, "Neither run loses a job.");
    groups_find_waste(document, figures[1], " in B");
    groups_find_waste(document, figures[0], " in A");
}

static void find_change(const Comparison *comparison, Document *document, Figure figure,
                        const char *subject)
{
    static const char *const conclusions[] = {
        [SAME] = "There is no difference",
        [NOISE] = "The difference is noise",
        [BETTER] = "B is better by more than noise",
        [WORSE] = "B is worse by more than noise",
        [UNTESTED] = "Without replicates, that may be noise",
        [WORK_LOST] = "The shorter wait is no gain, since that run does less work"};
    static const Tone tones[WORK_LOST + 1] = {
        [BETTER] = TONE_GOOD, [WORSE] = TONE_WARNING, [WORK_LOST] = TONE_WARNING};
    Change change = change_of(comparison, BY_ALL, "all", figure);
    Verdict verdict = verdict_of(comparison, &change, figure);
    if (isnan(change.values[0] + change.values[1]) ||
        (verdict == SAME && figure != FIGURE_MEAN_WAIT))
        return;
    g_autofree char *interval =
        isnan(change.interval.low) || verdict == SAME
            ? g_strdup("")
            : g_strdup_printf(" (95%% interval of the change: %s to %s)",
                              spell(document, CELL_SECONDS, change.interval.low),
                              spell(document, CELL_SECONDS, change.interval.high));
    document_finding(document, tones[verdict], "%s is %s in A and %s in B%s. %s.", subject,
                     spell(document, CELL_SECONDS, change.values[0]),
                     spell(document, CELL_SECONDS, change.values[1]), interval,
                     conclusions[verdict]);
}

static GPtrArray *read_options(Database *database)
{
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    g_auto(Rows) rows = database_query(database, "options", "");
    while (rows_next(&rows))
        g_ptr_array_add(options, g_strjoin(" ", rows_text(&rows, 0), rows_text(&rows, 1), NULL));
    return options;
}

static void add_runs(const Comparison *comparison, Document *document)
{
    static const Column columns[] = {
        {"run", "Run"}, {"database", "Database"}, {"differences", "Only this run has"}, {0}};
    g_autoptr(GPtrArray) a = read_options(comparison->sides[0]->run->database),
                         b = read_options(comparison->sides[1]->run->database);
    Table *table = document_table(document, "runs", LAYOUT_ROWS, columns);
    for (int side = 0; side < 2; side++) {
        GPtrArray *own = side ? b : a, *other = side ? a : b;
        g_autoptr(GString) only = g_string_new(NULL);
        for (guint i = 0; i < own->len; i++)
            if (!g_ptr_array_find_with_equal_func(other, own->pdata[i], g_str_equal, NULL))
                g_string_append_printf(only, "%s%s", only->len ? ", " : "", (char *)own->pdata[i]);
        table_printf(table, "%c", 'A' + side);
        table_text(table, comparison->sides[side]->run->database->path);
        table_text(table, only->len ? only->str : NULL);
    }
}

static Summary *summarise(const StoredRun *run)
{
    Summary *summary = stored_new_summary(run, BY_USER);
    g_auto(JobScan) scan = stored_jobs(run, ALL_ROWS);
    for (const StoredJob *job; (job = job_scan_next(&scan));)
        stored_add_to_summary(summary, job);
    summary_finish(summary);
    return summary;
}

static bool loses_more(const double *own, const double *other)
{
    return own[FIGURE_LOST_JOBS] > other[FIGURE_LOST_JOBS] ||
           own[FIGURE_LOST_CPU_HOURS] > other[FIGURE_LOST_CPU_HOURS] * (1 + FIGURE_SLACK) ||
           own[FIGURE_LOST_GPU_HOURS] > other[FIGURE_LOST_GPU_HOURS] * (1 + FIGURE_SLACK);
}

/* B is the proposal, so the doubt goes against it: longer waits under more load are worse, and
 * shorter ones under less load are no gain. */
static void weigh_work(Comparison *comparison)
{
    const double *a = summary_figures(comparison->summaries[0]),
                 *b = summary_figures(comparison->summaries[1]);
    comparison->does_less[1] = loses_more(b, a) || b[FIGURE_JOBS] < a[FIGURE_JOBS];
    comparison->does_less[0] = loses_more(a, b) && !comparison->does_less[1];
}

Document *compare_runs(const Side *a, const Side *b, GError **error)
{
    g_autoptr(Summary) first = summarise(a->run), second = summarise(b->run);
    Comparison comparison = {{a, b},
                             {first, second},
                             .replicate_count =
                                 a->replicates && b->replicates ? (int)a->replicates->len : 0};
    weigh_work(&comparison);
    g_autoptr(Document) document =
        document_new("%s (A) against %s (B)", a->run->database->path, b->run->database->path);
    find_loss(&comparison, document);
    find_change(&comparison, document, FIGURE_MEAN_WAIT, "The mean wait");
    find_change(&comparison, document, FIGURE_GPU_WEIGHTED_WAIT, "Weighted by GPU-hours, it");
    add_runs(&comparison, document);
    add_figures(&comparison, document);
    document_heading(document, "Winners and losers, by mean wait");
    add_groups(&comparison, document, BY_PARTITION, "change-by-partition");
    add_groups(&comparison, document, BY_SIZE, "change-by-size");
    add_groups(&comparison, document, BY_ACCOUNT, "change-by-account");
    add_groups(&comparison, document, BY_USER, "change-by-user");
    return database_check(a->run->database, error) && database_check(b->run->database, error)
               ? g_steal_pointer(&document)
               : NULL;
}
