#include "reports/analysis/comparison.h"

#include "reports/analysis/gpu_groups.h"

/* A run whose period ends with its last job is idle from then on, so it can last as long as the
 * other. */
static void share_period(Side *sides)
{
    const StoredRun *a = sides[0].run, *b = sides[1].run;
    Period shared = {MAX(a->period.from, b->period.from), MAX(a->period.to, b->period.to)};
    for (const Side *side = sides; side < sides + 2; side++)
        if (side->run->period.to < side->run->span.to)
            shared.to = MIN(shared.to, side->run->period.to);
    bool overlap = shared.from < MIN(a->period.to, b->period.to);
    for (Side *side = sides; side < sides + 2; side++)
        side->period = overlap ? shared : side->run->period;
}

static void read_side(Comparison *comparison, int index)
{
    Side *side = &comparison->sides[index];
    StoredRun over_period = *side->run;
    over_period.period = side->period;
    side->summary = stored_new_summary(&over_period, BY_GPU_TYPE);
    g_auto(JobScan) scan = stored_jobs(side->run, ALL_ROWS);
    for (const StoredJob *job; (job = job_scan_next(&scan));) {
        stored_add_to_summary(side->summary, job);
        pairing_add_job(comparison->pairing, index, job);
    }
    summarise_gpu_types(&over_period, side->summary);
    summary_extend(side->summary, side->period.to);
    summary_finish(side->summary);
}

static bool loses_more(const double *own, const double *other)
{
    return own[FIGURE_LOST_JOBS] > other[FIGURE_LOST_JOBS] ||
           own[FIGURE_LOST_CPU_HOURS] > other[FIGURE_LOST_CPU_HOURS] * (1 + FIGURE_SLACK) ||
           own[FIGURE_LOST_GPU_HOURS] > other[FIGURE_LOST_GPU_HOURS] * (1 + FIGURE_SLACK);
}

/* Marks the run that does less work. The second run is the proposal, so shorter waits under less
 * load are no gain for it, while longer waits under more load still count against it. */
static void weigh_work(Side *sides)
{
    const double *a = summary_figures(sides[0].summary), *b = summary_figures(sides[1].summary);
    sides[1].does_less = loses_more(b, a) || b[FIGURE_JOBS] < a[FIGURE_JOBS];
    sides[0].does_less = loses_more(a, b) && !sides[1].does_less;
}

Comparison *comparison_new(const StoredRun *a, const StoredRun *b, GError **error)
{
    g_autoptr(Comparison) comparison = g_new(Comparison, 1);
    *comparison = (Comparison){{{a}, {b}}, pairing_new()};
    share_period(comparison->sides);
    read_side(comparison, 0);
    read_side(comparison, 1);
    pairing_finish(comparison->pairing);
    for (int side = 0; side < 2; side++) {
        comparison->sides[side].waits = paired_waits_stored(comparison->pairing, side);
        comparison->sides[side].replicate_waits = g_ptr_array_new_with_free_func(g_free);
    }
    weigh_work(comparison->sides);
    return database_check(a->database, error) && database_check(b->database, error)
               ? g_steal_pointer(&comparison)
               : NULL;
}

void comparison_free(Comparison *comparison)
{
    for (Side *side = comparison->sides; side < comparison->sides + 2; side++) {
        summary_free(side->summary);
        g_free(side->waits);
        g_clear_pointer(&side->replicates, g_ptr_array_unref);
        g_ptr_array_unref(side->replicate_waits);
    }
    pairing_free(comparison->pairing);
    g_free(comparison);
}

Observer *comparison_watch(Comparison *comparison, int side, int count)
{
    Observer *observers = g_new(Observer, count);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(comparison->sides[side].replicate_waits,
                        paired_waits_observed(comparison->pairing, side, &observers[i]));
    return observers;
}

int comparison_replicate_count(const Comparison *comparison)
{
    const Side *sides = comparison->sides;
    return sides[0].replicates && sides[1].replicates ? (int)sides[0].replicates->len : 0;
}

static bool is_cost(Figure figure)
{
    return figure >= FIGURE_LOST_JOBS && figure <= FIGURE_SLOWDOWN;
}

static Verdict verdict_of(const Comparison *comparison, const FigureChange *change, Figure figure)
{
    const Interval *interval = &change->interval;
    const Side *lower = &comparison->sides[change->size < 0];
    if (change->size == 0 && !(interval->high > 0) && change->values[0] == change->values[1])
        return VERDICT_SAME;
    /* Where both runs do all the work, replicates differ only in what overruns the period. */
    bool does_same_work =
        (figure == FIGURE_CPU_HOURS || figure == FIGURE_GPU_HOURS) &&
        fabs(change->values[1] - change->values[0]) <= change->values[0] * FIGURE_SLACK;
    if (!isnan(interval->low) && (interval_is_noise(*interval) || does_same_work))
        return VERDICT_NOISE;
    /* Shorter waits are no gain for the run that leaves more undone. */
    if (figure_is_wait(figure) &&
        (isnan(change->size) ? comparison->sides[0].does_less || comparison->sides[1].does_less
                             : lower->does_less))
        return VERDICT_WORK_LOST;
    if (is_cost(figure) && change->size < 0 && comparison->pairing->only_exempted[1] > 0)
        return VERDICT_LIMITS_WAIVED;
    if (isnan(interval->low))
        return VERDICT_UNTESTED;
    if (is_cost(figure))
        return change->size < 0 ? VERDICT_BETTER : VERDICT_WORSE;
    return change->size < 0 ? VERDICT_LOWER : VERDICT_HIGHER;
}

/* `samples` holds for each side in turn the stored run's value and then its replicates'. */
static FigureChange change_of(const Comparison *comparison, const double *samples, Figure figure,
                              double widening)
{
    int count = comparison_replicate_count(comparison);
    const double *a = samples, *b = samples + count + 1;
    FigureChange change = {
        {*a, *b}, .interval = interval_widen(paired_interval(a + 1, b + 1, count), widening)};
    change.size = isnan(change.interval.mean) ? *b - *a : change.interval.mean;
    change.verdict = verdict_of(comparison, &change, figure);
    return change;
}

static FigureChange change_of_figure(const Comparison *comparison, Figure figure,
                                     const char *gpu_type)
{
    int count = comparison_replicate_count(comparison);
    g_autofree double *samples = g_new(double, 2 * ((size_t)count + 1));
    double *sample = samples;
    for (const Side *side = comparison->sides; side < comparison->sides + 2; side++) {
        for (int i = 0; i <= count; i++) {
            const Group *group =
                summary_find(i ? side->replicates->pdata[i - 1] : side->summary,
                             gpu_type ? BY_GPU_TYPE : BY_ALL, gpu_type ? gpu_type : "all");
            *sample++ = group ? group->figures[figure] : NAN;
        }
    }
    return change_of(comparison, samples, figure, 1);
}

/* Whether the runs replay one trace, but their windows take other jobs of it. */
static bool count_other_parts(const Comparison *comparison)
{
    const Side *a = &comparison->sides[0], *b = &comparison->sides[1];
    return comparison->pairing->is_paired &&
           (a->run->window.from != b->run->window.from || a->run->window.to != b->run->window.to) &&
           summary_figures(a->summary)[FIGURE_JOBS] != summary_figures(b->summary)[FIGURE_JOBS];
}

FigureChange comparison_figure(const Comparison *comparison, Figure figure, const char *gpu_type)
{
    FigureChange change = change_of_figure(comparison, figure, gpu_type);
    if (change.verdict == VERDICT_BETTER && figure_is_wait(figure) &&
        change_of_figure(comparison, FIGURE_TURNAROUND, gpu_type).verdict == VERDICT_WORSE)
        change.verdict = VERDICT_ENDS_LATER;
    if (is_cost(figure) && change.verdict != VERDICT_SAME && count_other_parts(comparison))
        change.verdict = VERDICT_OTHER_WINDOW;
    return change;
}

FigureChange comparison_group(const Comparison *comparison, int group, double widening)
{
    int count = comparison_replicate_count(comparison);
    g_autofree double *samples = g_new(double, 2 * ((size_t)count + 1));
    double *sample = samples;
    for (const Side *side = comparison->sides; side < comparison->sides + 2; side++)
        for (int i = 0; i <= count; i++)
            *sample++ =
                paired_mean_wait_s(i ? side->replicate_waits->pdata[i - 1] : side->waits, group);
    return change_of(comparison, samples, FIGURE_MEAN_WAIT, widening);
}
