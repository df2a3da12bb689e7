/* sacct does not keep the 3 of --array=1-9%3 once the tasks have run. But a task that the throttle
 * held back becomes eligible only when another has ended, and that shows. */
#include "workloads/accounting/ledger.h"

/* 0 if the starts are not recorded. */
static int most_at_once(const Job *tasks, int count)
{
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(Time));
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(Time));
    for (const Job *task = tasks; task < tasks + count; task++)
        if (task->history && task->history->start != TIME_NEVER) {
            Time end = MAX(task->history->end, task->history->start + 1);
            g_array_append_val(starts, task->history->start);
            g_array_append_val(ends, end);
        }
    g_array_sort(starts, by_leading_number);
    g_array_sort(ends, by_leading_number);
    guint most = 0;
    for (guint started = 0, ended = 0; started < starts->len; started++) {
        while (g_array_index(ends, Time, ended) <= g_array_index(starts, Time, started))
            ended++;
        most = MAX(most, started + 1 - ended);
    }
    return (int)most;
}

static Time eligible_of(const Job *task)
{
    return task->history ? job_first_attempt(task)->eligible : TIME_NEVER;
}

/* 0 if there is no sign of one. */
static int infer_throttle(const Job *tasks, int count)
{
    Time first = TIME_NEVER;
    int shortest_s = UNLIMITED, first_wave = 0, late = 0;
    for (const Job *task = tasks; task < tasks + count; task++) {
        first = MIN(first, eligible_of(task));
        if (task->outcome != JOB_PENDING)
            shortest_s = MIN(shortest_s, task->runtime_s);
    }
    for (const Job *task = tasks; task < tasks + count; task++)
        if (eligible_of(task) != TIME_NEVER)
            ++*(eligible_of(task) - first >= MAX(shortest_s, 2) ? &late : &first_wave);
    if (!late)
        return 0;
    int at_once = most_at_once(tasks, count);
    return at_once ? at_once : first_wave;
}

static void settle_array(Trace *trace, Job *tasks, int count)
{
    int throttle = 0;
    for (const Job *task = tasks; task < tasks + count; task++)
        throttle = MAX(throttle, task->terms->array_throttle);
    if (!throttle && (throttle = infer_throttle(tasks, count)))
        notes_add(
            trace->notes, NOTE_ASSUMED,
            "an array whose tasks became eligible in turn was throttled to as many as ran at once");
    const Terms *before = NULL, *after = NULL;
    for (Job *task = tasks; throttle && task < tasks + count; task++) {
        if (task->terms != before) {
            Terms terms = *(before = task->terms);
            terms.array_throttle = throttle;
            after = trace_terms(trace, &terms);
        }
        task->terms = after;
    }
}

void throttles_infer(Trace *trace)
{
    Job *end = trace->jobs + trace->job_count;
    for (Job *first = trace->jobs, *next; first < end; first = next) {
        for (next = first + 1; next < end && next->id.number == first->id.number;)
            next++;
        if (first->id.task != NOT_A_PART)
            settle_array(trace, first, (int)(next - first));
    }
}
