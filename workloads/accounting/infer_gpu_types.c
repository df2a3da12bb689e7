/* Accounting shows a GPU's type only if AccountingStorageTRES names it. But jobs that always ran on
 * one type, while the jobs around them got others, asked for it. */
#include "workloads/accounting/peers.h"

/* Chance would do this once in a hundred times at most. */
enum { ENOUGH_PASSED_OVER = 7 };

typedef struct {
    const Job *job;
    const RowFacts *entry;
    const char *type;
} GpuRun;

/* Whether `other` shows that the job could have had another type: it got nodes that Slurm prefers,
 * or started while the job waited. */
static bool passed_over(const GpuRun *run, const GpuRun *other)
{
    if (!other->job || other->type == run->type)
        return false;
    const History *own = run->job->history;
    Time start = other->job->history->start;
    Time eligible = own->eligible == TIME_NEVER ? run->job->submit : own->eligible;
    return other->entry->node->weight < run->entry->node->weight ||
           (start > eligible && start < own->start - MINUTE_S);
}

static void tally(Peers *peers, const GpuRun *run, bool passed)
{
    peers->gpu.mixed |= !run->type || (peers->gpu.type && peers->gpu.type != run->type);
    peers->gpu.type = run->type;
    peers->gpu.passed_over += passed;
}

/* Each run is set beside the one before it in its partition. */
static void tally_runs(Accounting *accounting, const char *const *types)
{
    const Trace *trace = accounting->reader->trace;
    const Cluster *cluster = accounting->site_cluster;
    g_autofree GpuRun *latest = g_new0(GpuRun, cluster->partition_count);
    for (int row = 0; row < trace->job_count; row++) {
        const RowFacts *entry = &accounting->entries[row];
        const Job *job = &trace->jobs[row];
        if (!entry->node || !entry->partition || !job->request->gres_count ||
            !entry->node->kind->gpus)
            continue;
        GpuRun run = {job, entry, types[entry->node->kind - cluster->kinds]};
        GpuRun *before = &latest[entry->partition->index];
        if (entry->signs.type_hidden) {
            bool passed = passed_over(&run, before);
            tally(entry->peers, &run, passed);
            tally(peers_of_user(entry->peers, job), &run, passed);
        }
        *before = run;
    }
}

static const char *likely_type(const Peers *peers)
{
    return !peers->gpu.mixed && peers->gpu.passed_over >= ENOUGH_PASSED_OVER ? peers->gpu.type
                                                                             : NULL;
}

void gpu_types_infer(Accounting *accounting)
{
    Trace *trace = accounting->reader->trace;
    const Cluster *cluster = accounting->site_cluster;
    g_autofree const char **types = g_new(const char *, cluster->kind_count);
    for (int k = 0; k < cluster->kind_count; k++)
        types[k] = kind_only_gpu_type(&cluster->kinds[k]);
    tally_runs(accounting, types);

    Note *note = NULL;
    for (int row = 0; row < trace->job_count; row++) {
        const RowFacts *entry = &accounting->entries[row];
        Job *job = &trace->jobs[row];
        bool on_unknown_node = !entry->node && job->history && job->history->nodelist;
        if (!entry->signs.type_hidden || !entry->peers->gpu.passed_over || on_unknown_node)
            continue;
        const char *type = likely_type(entry->peers);
        if (!type && !(type = likely_type(peers_of_user(entry->peers, job))))
            continue;
        Request request = *job->request;
        request.gres[0].type = type;
        job->request = trace_request(trace, &request);
        reader_count(accounting->reader, &note, NOTE_ASSUMED,
                     "jobs with the same request that always ran on one type of GPU, though others "
                     "were to be had, asked for it");
    }
}
