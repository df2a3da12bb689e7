/* After the last row: counts the jobs, and drops what cannot be replayed. */
#include "workloads/accounting/ledger.h"

typedef struct {
    Note *untimed, *elsewhere, *running, *unstarted, *overruns;
} FinalNotes;

static void count_entry(Census *census, const ColumnsTell *tells, const RowFacts *entry)
{
    census->jobs++;
    if (tells->starts)
        CENSUS_ADD(census->ran, entry->has_start);
    if (tells->cpu_seconds)
        CENSUS_ADD(census->cpu_seconds, entry->cpu_seconds);
    if (tells->gpu_seconds && (!tells->doubts_gpus || entry->gpu_seconds > 0))
        CENSUS_ADD(census->gpu_seconds, entry->gpu_seconds);
}

static bool admit(const Accounting *accounting, FinalNotes *remarks, Job *job,
                  const RowFacts *entry)
{
    JobReader *reader = accounting->reader;
    if (entry->untimed) {
        reader_count(reader, &remarks->untimed, NOTE_SKIPPED,
                     "jobs without a submit time or a run time");
        return false;
    }
    if (entry->other_cluster && accounting->has_own_cluster) {
        reader_count(reader, &remarks->elsewhere, NOTE_SKIPPED, "jobs of other clusters");
        return false;
    }
    if (job->outcome == JOB_PENDING) {
        job->cancel = MIN(job->cancel, accounting->latest);
        reader_count(reader, &remarks->unstarted, NOTE_ASSUMED,
                     "a job that never started waits until it was cancelled or the trace ends, and "
                     "does not run");
    } else if (entry->unfinished && job->outcome != JOB_TIMEOUT && !entry->runaway) {
        reader_count(reader, &remarks->running, NOTE_ASSUMED,
                     "a job that was still running ends after the time it had run");
    }
    /* The export lacks the attempt that followed. */
    if (job->outcome == JOB_REQUEUED)
        job->outcome = JOB_COMPLETED;
    if (job->limit_s && job->runtime_s > job->limit_s && job->outcome != JOB_TIMEOUT)
        reader_count(reader, &remarks->overruns, NOTE_ASSUMED,
                     "a job that ran past its time limit without a TIMEOUT runs as long again");
    return true;
}

void accounting_finish(Accounting *accounting)
{
    JobReader *reader = accounting->reader;
    Trace *trace = reader->trace;
    if (accounting->site_cluster) {
        endings_infer(accounting);
        layouts_infer(accounting);
        gpu_types_infer(accounting);
        partition_lists_infer(accounting);
    }
    attempts_merge(accounting);
    doubts_note(accounting);

    FinalNotes remarks = {0};
    int kept = 0;
    for (int i = 0; i < trace->job_count; i++) {
        const RowFacts *entry = &accounting->entries[i];
        if (entry->merged)
            continue;
        count_entry(reader->census, &accounting->tells, entry);
        if (!reader->census->missing && admit(accounting, &remarks, &trace->jobs[i], entry))
            trace->jobs[kept++] = trace->jobs[i];
    }
    trace->job_count = kept;
    if (accounting->has_several_clusters && !accounting->has_own_cluster)
        notes_add(trace->notes, NOTE_ASSUMED,
                  "the jobs of several clusters run on this one, since none has its ClusterName");
    trace_sort(trace);
    throttles_infer(trace);
}
