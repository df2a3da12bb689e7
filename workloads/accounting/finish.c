/* Settles the rows that share an id, counts them, and drops what cannot be replayed. */
#include "workloads/accounting/ledger.h"

typedef struct {
    Reader *reader;
    Job *jobs;
    Entry *entries;
    Note *repeats, *attempts, *resizes, *untimed, *elsewhere, *running, *unstarted, *overruns;
} Rows;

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

/* Slurm gives a requeued job a new Submit, which is soon after the end of the attempt before. An id
 * that comes round again, or is another cluster's, has no such tie. */
static bool is_requeue(const Rows *rows, int earlier, int later)
{
    const Job *a = &rows->jobs[earlier], *b = &rows->jobs[later];
    if (rows->entries[earlier].interrupted || rows->entries[earlier].unfinished)
        return true;
    return recorded_end(a) != TIME_NEVER && b->submit - HOUR_S <= recorded_end(a);
}

/* Of two exports of one attempt, the one that has seen more of it stays. */
static int merge_repeat(Rows *rows, int earlier, int later)
{
    bool newer = rows->entries[earlier].unfinished &&
                 (!rows->entries[later].unfinished ||
                  rows->jobs[later].runtime_s > rows->jobs[earlier].runtime_s);
    rows->entries[newer ? earlier : later].merged = true;
    reader_count(rows->reader, &rows->repeats, NOTE_SKIPPED, "repeated rows");
    return newer ? later : earlier;
}

static void absorb(Entry *entry, Entry *other)
{
    entry->cpu_seconds += other->cpu_seconds;
    entry->gpu_seconds += other->gpu_seconds;
    entry->has_start |= other->has_start;
    other->merged = true;
}

/* A job has a row for each size that it had. It waited for the first, and ran through them all. */
static int merge_sizes(Rows *rows, int earlier, int later)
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

/* The job is submitted when its first attempt was, and runs as long as its last. Whether it is
 * requeued on the way is for the replay's own preemption and outages to decide. */
static int merge_attempts(Rows *rows, int earlier, int later)
{
    int kept = rows->jobs[later].outcome == JOB_PENDING ? earlier : later;
    if (kept == later && rows->entries[earlier].resized)
        return merge_sizes(rows, earlier, later);
    const Job *first = &rows->jobs[earlier];
    Job *job = &rows->jobs[kept];
    if (job->history) {
        History history = *job->history;
        history.eligible = first->history ? first->history->eligible : TIME_NEVER;
        job->history = trace_keep(rows->reader->trace, &history, sizeof history);
    }
    job->submit = first->submit;
    absorb(&rows->entries[kept], &rows->entries[earlier + later - kept]);
    reader_count(
        rows->reader, &rows->attempts, NOTE_SKIPPED,
        "earlier attempts of requeued jobs: the replay decides for itself what is requeued");
    return kept;
}

static bool same_owner(const Rows *rows, int a, int b)
{
    return rows->jobs[a].terms->user == rows->jobs[b].terms->user &&
           rows->entries[a].other_cluster == rows->entries[b].other_cluster;
}

static bool same_attempt(const Job *a, const Job *b)
{
    Time first = recorded_start(a), second = recorded_start(b);
    return a->submit == b->submit && (first == second || MAX(first, second) == TIME_NEVER);
}

/* `order` holds rows of one id, by time. Repeats go first, so that each attempt is added once. */
static void settle_id(Rows *rows, int *order, int count)
{
    if (rows->entries[order[0]].foreign) {
        for (int i = 0; i < count; i++)
            rows->jobs[order[i]].id.task = i;
        return;
    }
    int last = 0;
    for (int i = 1; i < count; i++)
        if (same_owner(rows, order[last], order[i]) &&
            same_attempt(&rows->jobs[order[last]], &rows->jobs[order[i]]))
            order[last] = merge_repeat(rows, order[last], order[i]);
        else
            order[++last] = order[i];
    for (int i = 1; i <= last; i++)
        if (same_owner(rows, order[i - 1], order[i]) && is_requeue(rows, order[i - 1], order[i]))
            order[i] = merge_attempts(rows, order[i - 1], order[i]);
}

static void settle_ids(Rows *rows, int count)
{
    int rising = 1;
    while (rising < count && compare_ids(&rows->jobs[rising - 1].id, &rows->jobs[rising].id) < 0)
        rising++;
    if (rising >= count)
        return;
    g_autofree int *order = g_new(int, count);
    for (int i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, count, sizeof(int), by_id_and_time, rows->jobs);
    for (int first = 0, end; first < count; first = end) {
        for (end = first + 1;
             end < count && !compare_ids(&rows->jobs[order[first]].id, &rows->jobs[order[end]].id);)
            end++;
        if (end - first > 1)
            settle_id(rows, order + first, end - first);
    }
}

static void count_entry(Census *census, const Telling *tells, const Entry *entry)
{
    census->jobs++;
    if (tells->starts)
        CENSUS_ADD(census->ran, entry->has_start);
    if (tells->cpu_seconds)
        CENSUS_ADD(census->cpu_seconds, entry->cpu_seconds);
    if (tells->gpu_seconds && (!tells->doubts_gpus || entry->gpu_seconds > 0))
        CENSUS_ADD(census->gpu_seconds, entry->gpu_seconds);
}

static bool admit(const Accounting *accounting, Rows *rows, Job *job, const Entry *entry)
{
    Reader *reader = rows->reader;
    if (entry->untimed) {
        reader_count(reader, &rows->untimed, NOTE_SKIPPED,
                     "jobs without a submit time or a run time");
        return false;
    }
    if (entry->other_cluster && accounting->has_own_cluster) {
        reader_count(reader, &rows->elsewhere, NOTE_SKIPPED, "jobs of other clusters");
        return false;
    }
    if (job->outcome == JOB_PENDING) {
        job->cancel = MIN(job->cancel, accounting->latest);
        reader_count(reader, &rows->unstarted, NOTE_ASSUMED,
                     "a job that never started waits until it was cancelled or the trace ends, and "
                     "does not run");
    } else if (entry->unfinished) {
        reader_count(reader, &rows->running, NOTE_ASSUMED,
                     "a job that was still running ends after the time it had run");
    }
    if (job->limit_s && job->runtime_s > job->limit_s && job->outcome != JOB_TIMEOUT)
        reader_count(reader, &rows->overruns, NOTE_ASSUMED,
                     "a job that ran past its time limit without a TIMEOUT runs as long again");
    return true;
}

void accounting_finish(Accounting *accounting)
{
    Reader *reader = accounting->reader;
    Trace *trace = reader->trace;
    Rows rows = {.reader = reader, .jobs = trace->jobs, .entries = accounting->entries};
    settle_ids(&rows, trace->job_count);

    int kept = 0;
    for (int i = 0; i < trace->job_count; i++) {
        if (rows.entries[i].merged)
            continue;
        count_entry(reader->census, &accounting->tells, &rows.entries[i]);
        if (!reader->census->missing && admit(accounting, &rows, &rows.jobs[i], &rows.entries[i]))
            rows.jobs[kept++] = rows.jobs[i];
    }
    trace->job_count = kept;
    if (accounting->has_several_clusters && !accounting->has_own_cluster)
        notes_add(trace->notes, NOTE_ASSUMED,
                  "the jobs of several clusters run on this one, since none has its ClusterName");
    trace_sort(trace);
    throttles_infer(trace);
}
