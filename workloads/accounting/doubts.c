/* Gaps in an export that no rule can fill, and that would make a replay's figures wrong. */
#include "workloads/accounting/ledger.h"

static bool ran_beside_gpus(const RowFacts *entry, const bool *all_have_gpus)
{
    if (entry->node)
        return entry->node->kind->gpus;
    return entry->partition && all_have_gpus[entry->partition->index];
}

static bool *list_gpu_partitions(const Cluster *cluster)
{
    bool *all_have_gpus = g_new(bool, cluster->partition_count);
    for (int i = 0; i < cluster->partition_count; i++) {
        all_have_gpus[i] = !nodeset_is_empty(cluster->partitions[i].nodes);
        NODESET_EACH (node, cluster->partitions[i].nodes)
            all_have_gpus[i] &= cluster->nodes[node].kind->gpus > 0;
    }
    return all_have_gpus;
}

/* By default, Slurm does not account for GPUs. */
static void doubt_gpus(const Accounting *accounting)
{
    const Trace *trace = accounting->reader->trace;
    g_autofree bool *all_have_gpus = list_gpu_partitions(accounting->site_cluster);
    int unsure = 0;
    for (int row = 0; row < trace->job_count; row++) {
        const RowFacts *entry = &accounting->entries[row];
        const Job *job = &trace->jobs[row];
        if (entry->signs.recorded_gpus)
            return;
        unsure += !entry->merged && job->outcome != JOB_PENDING && !entry->signs.options_known &&
                  !job->request->gres_count && ran_beside_gpus(entry, all_have_gpus);
    }
    if (unsure)
        notes_add(
            trace->notes, NOTE_DOUBT,
            "GPU use and waits for GPUs may be far too low: %d job%s ran on GPU nodes with no sign "
            "of a GPU, because accounting does not track them. Add gres/gpu to "
            "AccountingStorageTRES, or give these jobs --gres with a rewrite rule",
            unsure, unsure == 1 ? "" : "s");
}

/* All users' job ids are one sequence, so large gaps suggest an export of one user's jobs. */
static void doubt_one_user(const Accounting *accounting)
{
    enum { ENOUGH_JOBS = 20, MOSTLY_GAPS = 10 };
    const Trace *trace = accounting->reader->trace;
    int64_t lowest = INT64_MAX, highest = 0;
    EACH_JOB (job, trace) {
        if (job->terms->user != trace->jobs->terms->user || job->id.text)
            return;
        lowest = MIN(lowest, job->id.number);
        highest = MAX(highest, job->id.number);
    }
    if (trace->job_count >= ENOUGH_JOBS &&
        trace->jobs->terms->user != accounting->reader->no_user &&
        highest - lowest > (int64_t)MOSTLY_GAPS * trace->job_count)
        notes_add(
            trace->notes, NOTE_DOUBT,
            "Use and waits may be far too low: all jobs are one user's, and most job ids between "
            "them are missing. Export with sacct --allusers, as a user from whom PrivateData hides "
            "nothing");
}

void doubts_note(const Accounting *accounting)
{
    if (!accounting->site_cluster)
        return;
    doubt_gpus(accounting);
    doubt_one_user(accounting);
}
