#include "reports/figures/record.h"

static const struct {
    const char *name;
    double most_cpus, most_gpus;
} sizes[] = {
    {"1 CPU", 1, 0},
    {"2-8 CPUs", 8, 0},
    {"9-64 CPUs", 64, 0},
    {"65-512 CPUs", 512, 0},
    {"513+ CPUs", UNLIMITED, 0},
    {"part of a GPU", UNLIMITED, 0.999},
    {"1 GPU", UNLIMITED, 1},
    {"2-4 GPUs", UNLIMITED, 4},
    {"5-16 GPUs", UNLIMITED, 16},
    {"17+ GPUs", UNLIMITED, UNLIMITED},
};

int size_class(const Resources *held)
{
    int at = 0;
    while (at + 1 < (int)G_N_ELEMENTS(sizes) &&
           (held->cpus > sizes[at].most_cpus || held->gpus > sizes[at].most_gpus))
        at++;
    return at;
}

const char *size_class_name(int size_class)
{
    return sizes[size_class].name;
}

const GresUnit *gpu_of_unit(const NodeKind *kind, int unit)
{
    const GresUnit *found = &kind->units[unit];
    if (found->backing >= 0)
        return &kind->units[found->backing];
    return is_gpu(found->name) ? found : NULL;
}

/* Sets `type` from the last GPU met. */
static double count_gpus(const NodeKind *kind, const GresGrant *grants, int count,
                         const char **type)
{
    double whole = 0, parts = 0;
    for (const GresGrant *grant = grants; grant < grants + count; grant++) {
        const GresUnit *unit = &kind->units[grant->unit], *gpu = gpu_of_unit(kind, grant->unit);
        if (gpu == unit)
            whole += (double)grant->count;
        else if (gpu)
            parts += (double)grant->count / (double)MAX(unit->count, 1);
        *type = gpu ? gpu->type : *type;
    }
    /* An exclusive job may be given a GPU and its shards too. */
    return MAX(whole, parts);
}

double share_gpus(const Cluster *cluster, const Placement *placement, const NodeShare *share)
{
    const char *type = NULL;
    if (!share->grant_count)
        return 0;
    return count_gpus(cluster->nodes[share->node].kind, placement->grants + share->first_grant,
                      share->grant_count, &type);
}

const char *request_gpu_type(const Request *request)
{
    for (int i = 0; i < request->gres_count; i++)
        if (is_gpu(request->gres[i].name))
            return request->gres[i].type;
    return NULL;
}

/* How many shards or MPS shares of this name make a GPU; 0 for any other GRES. */
static int64_t parts_per_gpu(const Cluster *cluster, const char *name)
{
    for (const NodeKind *kind = cluster->kinds; kind < cluster->kinds + cluster->kind_count; kind++)
        for (int i = 0; i < kind->unit_count; i++)
            if (kind->units[i].name == name && kind->units[i].backing >= 0)
                return kind->units[i].count;
    return 0;
}

static double asked_gpu_parts(const Cluster *cluster, const JobRun *run)
{
    const Request *request = run->job->request;
    double gpus = 0;
    for (const GresRequest *gres = request->gres; gres < request->gres + request->gres_count;
         gres++) {
        int64_t parts = parts_per_gpu(cluster, gres->name);
        if (parts)
            gpus += (double)MAX(gres->per_job, gres->per_node * run->totals.nodes) / (double)parts;
    }
    return gpus;
}

/* Sets `type` if the job has any. */
static double gpus_of(const Cluster *cluster, const JobRun *run, const Placement *placement,
                      const char **type)
{
    if (!placement || !placement->grant_count)
        return run->attempt || run->totals.gpus ? run->totals.gpus : asked_gpu_parts(cluster, run);
    double gpus = 0;
    PLACEMENT_EACH (share, placement)
        gpus += count_gpus(cluster->nodes[share->node].kind, placement->grants + share->first_grant,
                           share->grant_count, type);
    return gpus;
}

static int64_t limit_wait_s(const JobRun *run)
{
    int64_t sum = 0;
    for (int i = 0; i < run->reason_time_count; i++)
        if (run->reason_times[i].reason->cause == CAUSE_LIMIT)
            sum += run->reason_times[i].seconds;
    return sum;
}

static Loss loss_of(const JobRun *run)
{
    if (run->attempt > 0)
        return run->cut_short || run->start == TIME_NEVER ? LOSS_CUT_SHORT : LOSS_NONE;
    if (run->job->outcome == JOB_PENDING)
        return LOSS_NONE;
    return run->state == JOB_REJECTED ? LOSS_REJECTED : LOSS_NEVER_STARTED;
}

JobRecord job_record(const Cluster *cluster, const JobRun *run, const Placement *placement)
{
    const Job *job = run->job;
    const char *gpu_type = run->totals.gpus ? request_gpu_type(job->request) : NULL;
    double gpus = gpus_of(cluster, run, placement, &gpu_type);
    return (JobRecord){
        .partition = run->partition ? run->partition->name : job->terms->partition,
        .account = run->account,
        .user = job->terms->user,
        .gpu_type = gpu_type,
        .refusal = refusal_text(run->refusal),
        .loss = loss_of(run),
        .in_window = run->in_window,
        .exempted = run->exempted,
        .submit = job->submit,
        .eligible = run->eligible,
        .start = run->start,
        .end = run->end,
        .wait_s = run->wait_s,
        .runtime_s = job_work_s(job),
        .limit_wait_s = limit_wait_s(run),
        .attempts = run->attempt,
        .held = {run->totals.cpus, (double)run->totals.mem_mb, gpus},
    };
}
