#include "reports/figures/tally.h"

#include "reports/figures/capacity.h"

/* Slowdown takes a shorter run for this long, so that the shortest jobs do not drown the rest. */
enum { SLOWDOWN_BOUND_S = 10 };

void tally_clear(Tally *tally)
{
    g_free(tally->waits);
    *tally = (Tally){0};
}

static void add_wait(Tally *tally, uint32_t wait_s)
{
    if (tally->wait_count == tally->wait_room) {
        tally->wait_room = 2 * tally->wait_room + 16;
        tally->waits = g_renew(uint32_t, tally->waits, tally->wait_room);
    }
    tally->waits[tally->wait_count] = wait_s;
    tally->wait_count += wait_s > 0;
}

static void add_loss(Tally *tally, const JobOutcome *job)
{
    static const Figure figures[] = {[LOSS_REJECTED] = FIGURE_REJECTED,
                                     [LOSS_NEVER_STARTED] = FIGURE_NEVER_STARTED,
                                     [LOSS_CUT_SHORT] = FIGURE_CUT_SHORT};
    int64_t done_s = job->earlier.kept_s + (job->start == TIME_NEVER ? 0 : job->end - job->start);
    int64_t wanted_s = job->runtime_s == RUNS_UNTIL_STOPPED ? 0 : job->runtime_s;
    double hours = (double)MAX(wanted_s - done_s, 0) / HOUR_S;
    tally->sums[FIGURE_LOST_JOBS]++;
    tally->sums[figures[job->loss]]++;
    tally->sums[FIGURE_LOST_CPU_HOURS] += hours * job->held.cpus;
    tally->sums[FIGURE_LOST_GPU_HOURS] += hours * job->held.gpus;
}

void tally_add_job(Tally *tally, const JobOutcome *job)
{
    double *sums = tally->sums;
    sums[FIGURE_JOBS]++;
    sums[FIGURE_REQUEUED] += job->earlier.discarded > 0;
    sums[FIGURE_EXEMPTED] += job->exempted && job->attempts;
    if (job->loss != LOSS_NONE)
        add_loss(tally, job);
    if (job->start == TIME_NEVER)
        return;
    int64_t wait_s = job->wait_s;
    double wait = (double)wait_s, run = (double)(job->earlier.kept_s + job->end - job->start);
    double turnaround = wait + run + (double)job->earlier.discarded_s;
    double slowdown = turnaround / MAX(run, SLOWDOWN_BOUND_S), weight = run * job->held.gpus;
    sums[FIGURE_STARTED]++;
    sums[FIGURE_MEAN_WAIT] += wait;
    sums[FIGURE_LIMIT_WAIT] += (double)MIN(job->limit_wait_s, wait_s);
    sums[FIGURE_TURNAROUND] += turnaround;
    sums[FIGURE_SLOWDOWN] += MAX(slowdown, 1);
    sums[FIGURE_GPU_WEIGHTED_WAIT] += wait * weight;
    tally->gpu_weight += weight;
    add_wait(tally, (uint32_t)MIN(wait_s, UINT32_MAX));
}

void tally_merge(Tally *tally, const Tally *other)
{
    for (int i = 0; i < FIGURE_COUNT; i++)
        tally->sums[i] += other->sums[i];
    tally->gpu_weight += other->gpu_weight;
    resources_add(&tally->use_s, &other->use_s, 1);
    resources_add(&tally->wasted_s, &other->wasted_s, 1);
    for (size_t i = 0; i < other->wait_count; i++)
        add_wait(tally, other->waits[i]);
}

/* The value that sorting would put at `rank`, found a digit at a time: far cheaper than sorting. */
static uint32_t select_rank(const uint32_t *values, size_t count, size_t rank)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    uint32_t prefix = 0;
    for (int shift = 2 * DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        uint32_t counts[DIGITS] = {0}, digit = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t head = values[i] >> shift;
            if (head >> DIGIT_BITS == prefix)
                counts[head % DIGITS]++;
        }
        for (; rank >= counts[digit]; digit++)
            rank -= counts[digit];
        prefix = prefix << DIGIT_BITS | digit;
    }
    return prefix;
}

/* The smallest wait that at least this share of the started jobs did not exceed. */
static double percentile(const Tally *tally, size_t percent)
{
    size_t started = (size_t)tally->sums[FIGURE_STARTED], zeros = started - tally->wait_count;
    if (!started)
        return NAN;
    size_t rank = (started * percent + 99) / 100 - 1;
    return rank < zeros ? 0 : select_rank(tally->waits, tally->wait_count, rank - zeros);
}

void tally_figures(const Tally *tally, const Resources *capacity_s, double *figures)
{
    const double *sums = tally->sums, started = sums[FIGURE_STARTED];
    const Resources *use_s = &tally->use_s, *wasted_s = &tally->wasted_s;
    memcpy(figures, sums, sizeof tally->sums);
    figures[FIGURE_MEAN_WAIT] = ratio(sums[FIGURE_MEAN_WAIT], started);
    figures[FIGURE_MEDIAN_WAIT] = percentile(tally, 50);
    figures[FIGURE_P95_WAIT] = percentile(tally, 95);
    figures[FIGURE_MAX_WAIT] = percentile(tally, 100);
    figures[FIGURE_GPU_WEIGHTED_WAIT] = ratio(sums[FIGURE_GPU_WEIGHTED_WAIT], tally->gpu_weight);
    figures[FIGURE_LIMIT_WAIT] = ratio(sums[FIGURE_LIMIT_WAIT], started);
    figures[FIGURE_QUEUE_WAIT] = ratio(sums[FIGURE_MEAN_WAIT] - sums[FIGURE_LIMIT_WAIT], started);
    figures[FIGURE_SLOWDOWN] = ratio(sums[FIGURE_SLOWDOWN], started);
    figures[FIGURE_TURNAROUND] = ratio(sums[FIGURE_TURNAROUND], started);
    figures[FIGURE_CPU_HOURS] = (use_s->cpus - wasted_s->cpus) / HOUR_S;
    figures[FIGURE_GPU_HOURS] = (use_s->gpus - wasted_s->gpus) / HOUR_S;
    figures[FIGURE_WASTED_CPU_HOURS] = wasted_s->cpus / HOUR_S;
    figures[FIGURE_WASTED_GPU_HOURS] = wasted_s->gpus / HOUR_S;
    figures[FIGURE_CPU_UTILISATION] = ratio(use_s->cpus, capacity_s->cpus);
    figures[FIGURE_MEMORY_UTILISATION] = ratio(use_s->mem_mb, capacity_s->mem_mb);
    figures[FIGURE_GPU_UTILISATION] = ratio(use_s->gpus, capacity_s->gpus);
}
