/* Makes one job of the rows that share an id: repeats, changes of size, and attempts. */
#include "workloads/accounting/ledger.h"

typedef struct {
    JobReader *reader;
    Job *jobs;
    RowFacts *entries;
    Time preempted_since; /* the first attempt that is recorded as PREEMPTED and was requeued */
    Note *repeats, *setbacks, *requeues, *resizes;
} RowMerger;

static int compare_ids(const JobId *a, const JobId *b)
{
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return a->task != b->task ? a->task - b->task : a->component - b->component;
}

static int by_id_and_time(const void *first, const void *second, void *jobs)
{
    const Job *a = (const Job *)jobs + *(const int *)first,
              *b = (const Job *)jobs + *(const int *)second;
    int order = compare_ids(&a->id, &b->id);
    return order ? order : (a->submit > b->submit) - (a->submit < b->submit);
}

static Time recorded_start(const Job *job)
{
    return job->history ? job->history->start : TIME_NEVER;
}

static Time recorded_end(const Job *job)
{
    return job->history ? job->history->end : TIME_NEVER;
}

static bool same_owner(const RowMerger *rows, int a, int b)
{
    return rows->jobs[a].terms->user == rows->jobs[b].terms->user &&
           rows->entries[a].other_cluster == rows->entries[b].other_cluster;
}

/* Slurm gives a requeued job a new Submit, which is soon after the end of the attempt before. An id
 * that comes round again, or is another cluster's, has no such tie. */
static bool is_requeue(const RowMerger *rows, int earlier, int later)
{
    const Job *a = &rows->jobs[earlier], *b = &rows->jobs[later];
    if (!same_owner(rows, earlier, later))
        return false;
    if (rows->entries[earlier].interrupted || rows->entries[earlier].unfinished)
        return true;
    return recorded_end(a) != TIME_NEVER && b->submit - HOUR_S <= recorded_end(a);
}

/* Of two exports of one attempt, the one that has seen more of it stays. */
static int merge_repeat(RowMerger *rows, int earlier, int later)
{
    bool newer = rows->entries[earlier].unfinished &&
                 (!rows->entries[later].unfinished ||
                  rows->jobs[later].runtime_s > rows->jobs[earlier].runtime_s);
    rows->entries[newer ? earlier : later].merged = true;
    reader_count(rows->reader, &rows->repeats, NOTE_SKIPPED, "repeated rows");
    return newer ? later : earlier;
}

static void absorb(RowFacts *entry, RowFacts *other)
{
    entry->cpu_seconds += other->cpu_seconds;
    entry->gpu_seconds += other->gpu_seconds;
    entry->has_start |= other->has_start;
    other->merged = true;
}

/* A job has a row for each size that it had. It waited for the first, and ran through them all. */
static int merge_sizes(RowMerger *rows, int earlier, int later)
{
    Job *job = &rows->jobs[later], first = rows->jobs[earlier];
    first.runtime_s = (int)MIN((int64_t)first.runtime_s + job->runtime_s, UNLIMITED - 1);
    first.limit_s = job->limit_s;
    first.outcome = job->outcome;
    if (first.history) {
        History history = *first.history;
        history.end = recorded_end(job);
        first.history = trace_keep(rows->reader->trace, &history, sizeof history);
    }
    *job = first;
    absorb(&rows->entries[later], &rows->entries[earlier]);
    reader_count(rows->reader, &rows->resizes, NOTE_ASSUMED,
                 "a job that was resized keeps its first size");
    return later;
}

static bool ran(const RowMerger *rows, int row)
{
    return rows->jobs[row].outcome != JOB_PENDING;
}

static History history_of(const Job *job)
{
    return job->history ? *job->history : (History){TIME_NEVER, TIME_NEVER, TIME_NEVER};
}

/* The controller holds a requeued job for a while, counted from the attempt's end. A longer pause
 * was its owner's or scrontab's choice of a time. */
static void set_pause(EarlierAttempt *attempt, const Site *site, Time next_eligible)
{
    enum { USUAL_DELAY_S = 120, SLACK_S = 3 };
    int delay_s = site ? site->scheduler.requeue_delay_s : USUAL_DELAY_S;
    Time end = attempt->history.end;
    if (end == TIME_NEVER || next_eligible == TIME_NEVER)
        attempt->pause_s = delay_s + 1;
    else if (next_eligible - end <= delay_s + SLACK_S)
        attempt->pause_s = (int)MAX(next_eligible - end, 0);
    else
        attempt->next_begin = next_eligible;
}

/* Older releases record an attempt that preemption requeued as REQUEUED. */
static JobState earlier_outcome(const RowMerger *rows, int row)
{
    const Job *job = &rows->jobs[row];
    if (job->outcome == JOB_PREEMPTED || job->outcome == JOB_NODE_FAIL)
        return job->outcome;
    return rows->entries[row].displaced && job->submit < rows->preempted_since ? JOB_PREEMPTED
                                                                               : JOB_REQUEUED;
}

static void prepend_attempt(RowMerger *rows, Job *job, int index)
{
    const Job *row = &rows->jobs[index];
    EarlierAttempt attempt = {.next = job->earlier,
                              .history = history_of(row),
                              .runtime_s = row->runtime_s,
                              .outcome = earlier_outcome(rows, index)};
    set_pause(&attempt, rows->reader->source->site, job_first_attempt(job)->eligible);
    job->earlier = trace_keep(rows->reader->trace, &attempt, sizeof attempt);
    if (attempt.outcome != JOB_REQUEUED)
        reader_count(rows->reader, &rows->setbacks, NOTE_SKIPPED,
                     "attempts that preemption or a node's failure ended: the replay decides those "
                     "for itself");
    else
        reader_count(rows->reader, &rows->requeues, NOTE_ASSUMED,
                     "an attempt after which a job was requeued was work, and runs again");
}

/* The job is submitted when its first attempt was. Its last is the last that ran. */
static void merge_attempts(RowMerger *rows, const int *order, int count)
{
    int last = count - 1;
    while (last > 0 && !ran(rows, order[last]))
        last--;
    Job *job = &rows->jobs[order[last]];
    job->submit = rows->jobs[order[0]].submit;
    if (last > 0 && !job->history) {
        History untold = history_of(job);
        job->history = trace_keep(rows->reader->trace, &untold, sizeof untold);
    }
    for (int i = count - 1; i >= 0; i--) {
        if (i < last && ran(rows, order[i]))
            prepend_attempt(rows, job, order[i]);
        if (i != last)
            absorb(&rows->entries[order[last]], &rows->entries[order[i]]);
    }
}

static bool is_repeat(const RowMerger *rows, int earlier, int later)
{
    const Job *a = &rows->jobs[earlier], *b = &rows->jobs[later];
    Time first = recorded_start(a), second = recorded_start(b);
    return a->submit == b->submit && (first == second || MAX(first, second) == TIME_NEVER);
}

static bool is_resize(const RowMerger *rows, int earlier, int later)
{
    return rows->entries[earlier].resized && ran(rows, later);
}

/* Merges the neighbours that belong together. Returns how many rows are left. */
static int merge_pairs(RowMerger *rows, int *order, int count,
                       bool (*belong)(const RowMerger *, int, int),
                       int (*merge)(RowMerger *, int, int))
{
    int last = 0;
    for (int i = 1; i < count; i++)
        if (same_owner(rows, order[last], order[i]) && belong(rows, order[last], order[i]))
            order[last] = merge(rows, order[last], order[i]);
        else
            order[++last] = order[i];
    return last + 1;
}

/* `order` holds rows of one id, by time. Repeats go first, so that each attempt is added once. */
static void settle_id(RowMerger *rows, int *order, int count)
{
    if (rows->entries[order[0]].foreign) {
        for (int i = 0; i < count; i++)
            rows->jobs[order[i]].id.task = i;
        return;
    }
    count = merge_pairs(rows, order, count, is_repeat, merge_repeat);
    count = merge_pairs(rows, order, count, is_resize, merge_sizes);
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && is_requeue(rows, order[end - 1], order[end]))
            end++;
        merge_attempts(rows, order + first, end - first);
    }
}

static Time first_preempted(const Job *jobs, const int *order, int count)
{
    Time first = TIME_NEVER;
    for (int i = 0; i + 1 < count; i++) {
        const Job *job = &jobs[order[i]], *next = &jobs[order[i + 1]];
        if (job->outcome == JOB_PREEMPTED && !compare_ids(&job->id, &next->id) &&
            next->submit > job->submit)
            first = MIN(first, job->submit);
    }
    return first;
}

void attempts_merge(Accounting *accounting)
{
    Trace *trace = accounting->reader->trace;
    const Job *jobs = trace->jobs;
    int count = trace->job_count, rising = 1;
    while (rising < count && compare_ids(&jobs[rising - 1].id, &jobs[rising].id) < 0)
        rising++;
    if (rising >= count)
        return;
    g_autofree int *order = g_new(int, count);
    for (int i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, count, sizeof(int), by_id_and_time, trace->jobs);
    RowMerger rows = {.reader = accounting->reader,
                      .jobs = trace->jobs,
                      .entries = accounting->entries,
                      .preempted_since = first_preempted(jobs, order, count)};
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && !compare_ids(&jobs[order[first]].id, &jobs[order[end]].id))
            end++;
        if (end - first > 1)
            settle_id(&rows, order + first, end - first);
    }
}
