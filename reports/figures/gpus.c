#include "reports/figures/gpus.h"

#include <stdlib.h>

/* A profile such as 3g.20gb has 3 slices. A GPU has 7, except the A30, which has 4 of 6 GB. */
double gpu_size(const char *type)
{
    const char *mark = type ? strstr(type, "g.") : NULL;
    if (!mark || mark == type || !g_ascii_isdigit(mark[-1]) || !g_ascii_isdigit(mark[2]))
        return 1;
    int slices = g_ascii_digit_value(mark[-1]);
    long gigabytes = strtol(mark + 2, NULL, 10);
    return CLAMP(slices / (gigabytes == 6L * slices ? 4.0 : 7.0), GPU_SLIVER, 1);
}

double unit_gpus(const GresUnit *unit)
{
    return is_gpu(unit->name) ? (double)unit->count * gpu_size(unit->type) : 0;
}

double kind_gpus(const NodeKind *kind)
{
    double gpus = 0;
    for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++)
        gpus += unit_gpus(unit);
    return gpus;
}

const GresUnit *gpu_of_unit(const NodeKind *kind, int unit)
{
    const GresUnit *found = &kind->units[unit];
    if (found->backing >= 0)
        return &kind->units[found->backing];
    return is_gpu(found->name) ? found : NULL;
}

const char *request_gpu_type(const Request *request)
{
    for (int i = 0; i < request->gres_count; i++)
        if (is_gpu(request->gres[i].name))
            return request->gres[i].type;
    return NULL;
}

static JobGpus granted_gpus(const NodeKind *kind, const GresGrant *grants, int count)
{
    double whole = 0, parts = 0;
    const char *type = NULL;
    for (const GresGrant *grant = grants; grant < grants + count; grant++) {
        const GresUnit *unit = &kind->units[grant->unit], *gpu = gpu_of_unit(kind, grant->unit);
        if (!gpu)
            continue;
        type = gpu->type;
        if (gpu == unit)
            whole += gpu_size(type) * (double)grant->count;
        else
            parts += gpu_size(type) * (double)grant->count / (double)MAX(unit->count, 1);
    }
    /* An exclusive job may be given a GPU and its shards too. */
    return (JobGpus){MAX(whole, parts), type};
}

JobGpus unplaced_gpus(const Request *request, int devices)
{
    const char *type = request_gpu_type(request);
    return (JobGpus){devices * gpu_size(type), type};
}

JobGpus share_gpus(const Cluster *cluster, const Request *request, const Placement *placement,
                   const NodeShare *share, int devices)
{
    const NodeKind *kind = cluster->nodes[share->node].kind;
    if (placement->grant_count)
        return granted_gpus(kind, placement->grants + share->first_grant, share->grant_count);
    if (!devices)
        return (JobGpus){0};
    const char *type = request_gpu_type(request);
    double size = type || !kind->gpus ? gpu_size(type) : kind_gpus(kind) / kind->gpus;
    return (JobGpus){size * devices / placement->share_count,
                     type ? type : kind_only_gpu_type(kind)};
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

JobGpus job_gpus(const Cluster *cluster, const JobRun *run, const Placement *placement)
{
    const Request *request = run->job->request;
    int devices = run->totals.gpus;
    if (!placement && devices)
        return unplaced_gpus(request, devices);
    if (!placement || (!placement->grant_count && !devices))
        return (JobGpus){run->attempt ? 0 : asked_gpu_parts(cluster, run)};
    JobGpus sum = {0};
    PLACEMENT_EACH (share, placement)
        job_gpus_add(&sum, share_gpus(cluster, request, placement, share, devices));
    return sum;
}
