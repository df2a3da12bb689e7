#include "reports/figures/period.h"

/* At either end of a trace, submissions are stragglers where they come this many times more slowly
 * than the rest. */
enum { STRAGGLER_SLOWNESS = 10, STRAGGLERS_ONE_IN = 20, FEWEST_TO_JUDGE = 5 };

/* Each once, so that a large array counts as one submission. */
static GArray *submit_times(const Job *jobs, int count)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(Time));
    g_array_set_size(times, count);
    Time *first = (Time *)(void *)times->data, *last = first;
    *first = jobs->submit;
    for (const Job *job = jobs; job < jobs + count; job++)
        if (job->submit != *last)
            *++last = job->submit;
    return g_array_set_size(times, (guint)(last - first) + 1);
}

/* Walks inwards from an end of the trace by `step`, to where leaving out the submissions so far
 * saves most time beyond `gap_s` for each. */
static Time past_stragglers(const Time *end, ptrdiff_t step, int most, double gap_s)
{
    Time best = *end;
    double best_saving_s = 0;
    for (int i = 1; i <= most; i++) {
        double saving_s = (double)ABS(end[i * step] - *end) - i * gap_s;
        if (saving_s > best_saving_s) {
            best = end[i * step];
            best_saving_s = saving_s;
        }
    }
    return best;
}

static Period steady_submissions(const Job *jobs, int count)
{
    g_autoptr(GArray) array = submit_times(jobs, count);
    const Time *times = (const Time *)(void *)array->data;
    int last = (int)array->len - 1, tail = last / STRAGGLERS_ONE_IN, head = tail + 1;
    if (array->len < FEWEST_TO_JUDGE) { /* a burst has no pace to judge by */
        Time burst = jobs[count / STRAGGLERS_ONE_IN].submit;
        return (Period){burst - times[0] > DAY_S ? burst : times[0], times[last]};
    }
    double gap_s =
        STRAGGLER_SLOWNESS * (double)(times[last - tail] - times[head]) / (last - tail - head);
    return (Period){past_stragglers(times, 1, head, gap_s),
                    past_stragglers(times + last, -1, tail, gap_s)};
}

static Time first_eligible(const Job *jobs, int count)
{
    Time first = TIME_NEVER;
    for (const Job *job = jobs; job < jobs + count && job->submit < first; job++)
        first = MIN(first, MAX(job->submit, job->begin));
    return first;
}

/* NULL unless the trace has the job start. */
static const History *first_attempt(const Job *job)
{
    const History *first = job->earlier ? &job->earlier->history : job->history;
    return first && first->start != TIME_NEVER ? first : NULL;
}

/* An export holds the jobs that ended after some date. Of those that ran before it, it has only the
 * longest, so it is complete from about its first end: from the last start before that. 0 if the
 * trace has no ends, or its jobs came at least half as fast before that as after it. */
static Time start_of_export(const Job *jobs, int count)
{
    Time first_end = TIME_NEVER, last_start = 0;
    int early = 0;
    for (; early < count && jobs[early].submit < first_end; early++) {
        const History *attempt = first_attempt(&jobs[early]);
        first_end = attempt ? MIN(first_end, attempt->end) : first_end;
    }
    for (const Job *job = jobs; job < jobs + early && first_end != TIME_NEVER; job++) {
        const History *attempt = first_attempt(job);
        if (attempt && (attempt->start < first_end || attempt->end == first_end))
            last_start = MAX(last_start, attempt->start);
    }
    double before_s = (double)(last_start - jobs->submit) / MAX(early, 1),
           after_s = (double)(jobs[count - 1].submit - last_start) / MAX(count - early, 1);
    return 2 * early < count && before_s > 2 * after_s ? last_start : 0;
}

/* Whether half of the jobs would still run at the last submission even if none had to wait. */
static bool is_batch(const Job *jobs, int count, Time last_submit)
{
    int done = 0;
    for (const Job *job = jobs; job < jobs + count && 2 * done <= count; job++)
        done += job_work_s(job) <= last_submit - MAX(job->submit, job->begin);
    return 2 * done <= count;
}

Period period_of_load(const Job *jobs, int count, Period window)
{
    window.to = window.to ? window.to : TIME_NEVER;
    if (!count)
        return window;
    Period load = steady_submissions(jobs, count);
    Time eligible = first_eligible(jobs, count), complete = start_of_export(jobs, count);
    load.from = MAX(load.from, eligible);
    if (complete < load.to)
        load.from = MAX(load.from, complete);
    if (load.to <= MAX(load.from, window.from) || is_batch(jobs, count, load.to))
        load.to = TIME_NEVER;
    return (Period){window.from || window.to <= load.from ? window.from : load.from,
                    window.to != TIME_NEVER ? window.to : load.to};
}

Period period_longest_pause(const Job *jobs, int count, Period period)
{
    Period longest = {0};
    for (const Job *job = jobs + 1; job < jobs + count; job++) {
        Period pause = {MAX(job[-1].submit, period.from), MIN(job->submit, period.to)};
        if (pause.to - pause.from > longest.to - longest.from)
            longest = pause;
    }
    return longest;
}

Period period_within(Period period, Period run)
{
    Time from = MAX(period.from, run.from), to = period.to ? MIN(period.to, run.to) : run.to;
    return (Period){MIN(from, to), to};
}
