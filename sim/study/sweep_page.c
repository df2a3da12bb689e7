#include "sim/study/sweep_page.h"

#include "reports/pages/groups.h"
#include "reports/pages/overview.h"

const char *const sweep_tables[] = {"about",       "variants",    "figures",
                                    "by_gpu_type", "assumptions", NULL};

typedef enum {
    REFERENCE,
    LOSES_WORK,
    LOWER,
    HIGHER,
    NOISE,
    UNKNOWN,
    WAIVES_LIMITS,
    ENDS_LATER
} VariantVerdict;

static const char *const verdict_names[] = {"reference",     "loses work",    "lower",
                                            "higher",        "noise",         "unknown",
                                            "limits waived", "jobs end later"};

typedef struct {
    const char *label, *values;
    Interval value, change;
    double lost_jobs;
    double figures[FIGURE_COUNT]; /* of all jobs */
    VariantVerdict verdict;
} VariantResult;

/* Variants may differ in load, so both the amount and the share of a loss must be higher. Hours
 * count too, since as many jobs may be larger ones. */
static bool loses_more(Result *const *results, Result *const *reference, int count)
{
    static const struct {
        Figure lost, whole;
    } losses[] = {{FIGURE_LOST_JOBS, FIGURE_JOBS},
                  {FIGURE_LOST_CPU_HOURS, FIGURE_CPU_HOURS},
                  {FIGURE_LOST_GPU_HOURS, FIGURE_GPU_HOURS}};
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
        double lost = results_mean(results, count, losses[i].lost);
        double before = results_mean(reference, count, losses[i].lost) * (1 + FIGURE_SLACK);
        if (lost > before && lost * results_mean(reference, count, losses[i].whole) >=
                                 before * results_mean(results, count, losses[i].whole))
            return true;
    }
    return false;
}

/* Shorter waits are no gain if they come from waived limits, or if jobs then take longer. Under a
 * higher load, more jobs are exempt without any limit being waived further. */
static VariantVerdict judge_fall(const Sweep *sweep, int variant, const Measure *measure)
{
    Result *const *results = sweep_results(sweep, variant), *const *first = sweep_results(sweep, 0);
    int count = sweep->replicates;
    const Measure turnaround = measure_of_same_jobs(measure, FIGURE_TURNAROUND);
    if (!figure_is_wait(measure->figure))
        return LOWER;
    if (results_interval(first, results, count, &(Measure){FIGURE_EXEMPTED}).mean > 0 &&
        results_mean(results, count, FIGURE_JOBS) <= results_mean(first, count, FIGURE_JOBS))
        return WAIVES_LIMITS;
    return results_interval(first, results, count, &turnaround).low > 0 ? ENDS_LATER : LOWER;
}

static VariantResult standing_of(const Sweep *sweep, int variant, const Measure *measure,
                                 double widening)
{
    Result *const *results = sweep_results(sweep, variant), *const *first = sweep_results(sweep, 0);
    VariantResult standing = {
        .label = sweep_variant(sweep, variant)->label,
        .values = sweep_variant(sweep, variant)->values,
        .value = results_interval(NULL, results, sweep->replicates, measure),
        .change =
            interval_widen(results_interval(first, results, sweep->replicates, measure), widening),
        .lost_jobs = results_mean(results, sweep->replicates, FIGURE_LOST_JOBS),
    };
    results_figures(results, sweep->replicates, standing.figures);
    if (variant == 0)
        standing.change = (Interval){NAN, NAN, NAN};
    else if (loses_more(results, first, sweep->replicates))
        standing.verdict = LOSES_WORK;
    else if (isnan(standing.change.low))
        standing.verdict = UNKNOWN;
    else if (interval_is_noise(standing.change))
        standing.verdict = NOISE;
    else
        standing.verdict = standing.change.mean < 0 ? judge_fall(sweep, variant, measure) : HIGHER;
    return standing;
}

static int count_verdict(const VariantResult *standings, int count, VariantVerdict verdict)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += standings[i].verdict == verdict;
    return found;
}

static void find_lost_work(Document *document, const VariantResult *standings, int count)
{
    const VariantResult *worst = NULL;
    for (const VariantResult *other = standings; other < standings + count; other++)
        if (other->verdict == LOSES_WORK && (!worst || other->lost_jobs > worst->lost_jobs))
            worst = other;
    if (worst)
        document_finding(
            document, TONE_WARNING,
            "Work is lost in %s, whose waits are therefore no improvement: with %s, "
            "%s rejected, never started or cut short.",
            spell_count(document, count_verdict(standings, count, LOSES_WORK), "variant"),
            worst->label, spell_count(document, ceil(worst->lost_jobs), "job"));
    if (standings->lost_jobs > 0)
        document_finding(document, TONE_WARNING, "The reference loses %s.",
                         spell_count(document, ceil(standings->lost_jobs), "job"));
}

/* The variant with the most of a figure, and of equals the first. */
static const VariantResult *most_of(const VariantResult *standings, int count, Figure figure)
{
    const VariantResult *most = standings;
    for (const VariantResult *other = standings; other < standings + count; other++)
        most = other->figures[figure] > most->figures[figure] ? other : most;
    return most;
}

static void find_harm(Document *document, const VariantResult *standings, int count, Figure figure,
                      void (*find)(Document *, const double *, const char *))
{
    const VariantResult *worst = most_of(standings, count, figure);
    g_autofree char *where = g_strdup_printf(" with %s", worst->label);
    if (worst != standings)
        find(document, worst->figures, where);
    find(document, standings->figures, " in the reference");
}

static void find_no_gain(Document *document, const VariantResult *standings, int count,
                         VariantVerdict verdict, const char *cause)
{
    int found = count_verdict(standings, count, verdict);
    if (found)
        document_finding(document, TONE_WARNING, "In %s it is lower, which is no gain: %s.",
                         spell_count(document, found, "variant"), cause);
}

static void find_extreme(Document *document, const VariantResult *standings, int count,
                         VariantVerdict verdict, const Measure *measure)
{
    const VariantResult *extreme = NULL;
    for (const VariantResult *other = standings; other < standings + count; other++)
        if (other->verdict == verdict &&
            (!extreme || fabs(other->change.mean) > fabs(extreme->change.mean)))
            extreme = other;
    if (extreme)
        document_finding(document, TONE_PLAIN, "It is %s in %s, and %s with %s: %s.",
                         verdict_names[verdict],
                         spell_count(document, count_verdict(standings, count, verdict), "variant"),
                         verdict == LOWER ? "lowest" : "highest", extreme->label,
                         spell(document, measure_kind(measure), extreme->value.mean));
}

static void add_findings(Document *document, const Sweep *sweep, const VariantResult *standings,
                         const Measure *measure)
{
    int count = (int)sweep->variants->len, faulty = 0;
    find_lost_work(document, standings, count);
    find_harm(document, standings, count, FIGURE_WASTED_CPU_HOURS, groups_find_waste);
    find_harm(document, standings, count, FIGURE_EXEMPTED, groups_find_exempted);
    document_finding(document, TONE_PLAIN, "The %s is %s in the reference, %s.", measure->text,
                     spell(document, measure_kind(measure), standings->value.mean),
                     standings->label);
    find_extreme(document, standings, count, LOWER, measure);
    find_extreme(document, standings, count, HIGHER, measure);
    find_no_gain(document, standings, count, WAIVES_LIMITS, "more jobs are let past limits");
    find_no_gain(document, standings, count, ENDS_LATER, "jobs take longer to finish");
    int noise = count_verdict(standings, count, NOISE);
    if (noise)
        document_finding(document, TONE_PLAIN, "In %s the difference is noise.",
                         spell_count(document, noise, "variant"));
    if (sweep->replicates < 2)
        document_finding(document, TONE_WARNING,
                         "One replicate cannot tell a difference from noise; add --replicates 5.");
    for (int run = 0; run < sweep->run_count; run++)
        faulty += sweep->results[run]->errors > 0;
    if (faulty)
        document_finding(document, TONE_WARNING,
                         "The checker found errors in the allocations of %s.",
                         spell_count(document, faulty, "run"));
}

static void add_interval(Table *table, Interval interval)
{
    table_number(table, interval.mean);
    table_number(table, interval.low);
    table_number(table, interval.high);
}

static void add_standings(Document *document, const VariantResult *standings, int count,
                          const Measure *measure)
{
    CellKind kind = measure_kind(measure);
    const Column columns[] = {{"variant", "Variant", CELL_TEXT},
                              {"values", NULL, CELL_TEXT},
                              {"lost_jobs", "Lost jobs", CELL_COUNT},
                              {"value", figure_columns[measure->figure].heading, kind},
                              {"low", NULL, kind},
                              {"high", NULL, kind},
                              {"change", "Change", kind, true},
                              {"change_low", "95% from", kind, true},
                              {"change_high", "to", kind, true},
                              {"verdict", "Verdict", CELL_TEXT},
                              {0}};
    document_heading(document, "Against the reference");
    Table *table = document_table(document, "variants", LAYOUT_ROWS, columns);
    for (const VariantResult *standing = standings; standing < standings + count; standing++) {
        table_text(table, standing->label);
        table_text(table, standing->values);
        table_number(table, standing->lost_jobs);
        add_interval(table, standing->value);
        add_interval(table, standing->change);
        table_text(table, verdict_names[standing->verdict]);
    }
    document_chart(document, &(Chart){"variants",
                                      "Each variant, with its 95% interval",
                                      CHART_INTERVALS,
                                      table,
                                      {"values", "value", "low", "high"}});
    if (count > 1)
        document_chart(document, &(Chart){"changes",
                                          "Change from the reference, with its 95% interval",
                                          CHART_INTERVALS,
                                          table,
                                          {"values", "change", "change_low", "change_high"}});
}

static void add_figures(Document *document, const Sweep *sweep, const VariantResult *standings)
{
    static const bool shown[FIGURE_COUNT] = {[FIGURE_JOBS] = true,
                                             [FIGURE_MEAN_WAIT] = true,
                                             [FIGURE_GPU_WEIGHTED_WAIT] = true,
                                             [FIGURE_P95_WAIT] = true,
                                             [FIGURE_TURNAROUND] = true,
                                             [FIGURE_CPU_UTILISATION] = true,
                                             [FIGURE_GPU_UTILISATION] = true};
    document_heading(document, "All jobs");
    Table *table = document_table(document, "figures", LAYOUT_ROWS, NULL);
    table_add_column(table, (Column){"variant", "Variant", CELL_TEXT});
    for (int i = 0; i < FIGURE_COUNT; i++) {
        Column column = figure_columns[i];
        bool is_harm =
            i == FIGURE_WASTED_CPU_HOURS || i == FIGURE_WASTED_GPU_HOURS || i == FIGURE_EXEMPTED;
        if (is_harm ? !(most_of(standings, (int)sweep->variants->len, i)->figures[i] > 0)
                    : !shown[i])
            column.heading = NULL;
        table_add_column(table, column);
    }
    for (int variant = 0; variant < (int)sweep->variants->len; variant++) {
        table_text(table, sweep_variant(sweep, variant)->label);
        for (int i = 0; i < FIGURE_COUNT; i++)
            table_number(table, results_mean(sweep_results(sweep, variant), sweep->replicates, i));
    }
    document_prose(document,
                   "Figures are means over %s, whose run times differ by up to a second. A change "
                   "is paired by seed, and is noise if its interval includes zero. The 95%% holds "
                   "for all changes together.",
                   spell_count(document, sweep->replicates, "replicate"));
}

static void add_gpu_types(Document *document, const Sweep *sweep)
{
    enum { MAX_SHOWN_ROWS = 60 };
    static const Figure shown[] = {FIGURE_JOBS, FIGURE_MEAN_WAIT, FIGURE_P95_WAIT,
                                   FIGURE_GPU_UTILISATION};
    const Column labels[] = {{"variant", "Variant"}, grouping_columns[BY_GPU_TYPE], {0}};
    document_heading(document, "By GPU type");
    Table *table = document_table(document, "by_gpu_type", LAYOUT_ROWS, labels);
    table->shown_rows = MAX_SHOWN_ROWS;
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        table_add_column(table, figure_columns[shown[i]]);
    for (int variant = 0; variant < (int)sweep->variants->len; variant++) {
        Result *const *results = sweep_results(sweep, variant);
        EACH_VALUE (const ResultRow, row, results[0]->rows) {
            if (row->grouping != BY_GPU_TYPE)
                continue;
            table_text(table, sweep_variant(sweep, variant)->label);
            table_text(table, row->group.name);
            for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
                Measure measure = {shown[i], .gpu_type = (char *)row->group.name};
                table_number(table,
                             results_interval(NULL, results, sweep->replicates, &measure).mean);
            }
        }
    }
    if (table_row_count(table) <= (int)sweep->variants->len)
        table->layout = LAYOUT_DATA;
}

void sweep_describe(Document *document, const Sweep *sweep, const Measure *measure)
{
    int count = (int)sweep->variants->len;
    g_autofree VariantResult *standings = g_new0(VariantResult, count);
    double widening = interval_widening(sweep->replicates, count - 1);
    for (int i = 0; i < count; i++)
        standings[i] = standing_of(sweep, i, measure, widening);
    const Notes *notes[] = {sweep->notes, NULL};
    overview_find_doubts(document, notes);
    add_findings(document, sweep, standings, measure);
    add_standings(document, standings, count, measure);
    add_figures(document, sweep, standings);
    add_gpu_types(document, sweep);
    overview_add_notes(document, notes);
}
