/* A request's memory: the first of the likely options that gives the recorded total. */
#include "workloads/accounting/rebuild.h"
#include "workloads/capacity.h"

#include <math.h>

/* What memory can be counted by, and the total that the record shows. */
typedef struct {
    int64_t nodes, cpus, gpus, mem_mb;
} Counts;

static Counts counts_of(const Request *request, const Evidence *evidence)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    bool ran = got->mem_mb && !evidence->never_started;
    const Amounts *amounts = ran ? got : asked;
    Counts counts = {recorded_nodes(evidence), (int64_t)ceil(amounts->cpus), amounts->gpus,
                     amounts->mem_mb};
    if (!ran && asked->nodes && !request->min_nodes)
        counts.nodes = asked->nodes;
    if (!counts.gpus)
        counts.gpus = (int64_t)request_least_gpus(request);
    /* Idle threads get no memory. */
    if (ran && uses_one_thread_per_core(request) && request->sharing != SHARING_EXCLUSIVE)
        counts.cpus = (int64_t)MIN((double)counts.cpus, request_least_cpus(request));
    return counts;
}

static bool is_all_memory(const Cluster *cluster, int64_t nodes, int64_t mem_mb)
{
    for (int i = 0; cluster && i < cluster->kind_count; i++)
        if (kind_usable_mem_mb(&cluster->kinds[i]) * nodes == mem_mb)
            return true;
    return false;
}

static bool gives_total(MemAmount mem, const Counts *counts, const Cluster *cluster)
{
    const int64_t times[] = {[MEM_PER_NODE] = MAX(counts->nodes, 1),
                             [MEM_PER_CPU] = counts->cpus,
                             [MEM_PER_GPU] = counts->gpus};
    if (mem.basis == MEM_PER_NODE && !mem.mb)
        return is_all_memory(cluster, times[MEM_PER_NODE], counts->mem_mb);
    return mem.mb && (double)mem.mb * (double)times[mem.basis] == (double)counts->mem_mb;
}

static MemAmount default_memory(const Evidence *evidence, const Counts *counts)
{
    if (!evidence->partition || !evidence->partition->selection.tracks_memory)
        return (MemAmount){MEM_UNSET};
    const JobDefaults *defaults = &evidence->partition->defaults;
    return counts->gpus && defaults->default_mem_per_gpu_mb
               ? (MemAmount){MEM_PER_GPU, defaults->default_mem_per_gpu_mb}
               : defaults->default_mem;
}

/* A node's memory may have been set lower since. Where AllocTRES shows that, by more than sacct's
 * rounding, it is the node that is amended. */
static MemAmount each_node(const Evidence *evidence, const Counts *counts)
{
    int64_t mb = MAX(counts->mem_mb / MAX(counts->nodes, 1), 1);
    int64_t most = evidence->node ? MAX(kind_usable_mem_mb(evidence->node->kind), 1) : mb;
    bool shown = evidence->resources->got.mem_mb && mb - most > most / 200;
    bool lowered = counts->nodes <= 1 && mb > most && !shown;
    evidence->left_out[LEFT_OUT_MEMORY] |= lowered;
    return (MemAmount){MEM_PER_NODE, lowered ? most : mb};
}

/* Where the allocation differs from the request, it shows what the memory was counted by. */
static MemAmount inferred_memory(const Request *request, const Evidence *evidence,
                                 const Counts *counts)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    int64_t cpus = (int64_t)ceil(asked->cpus);
    MemAmount per_cpu = {MEM_PER_CPU, cpus ? asked->mem_mb / cpus : 0};
    MemAmount per_gpu = {MEM_PER_GPU, asked->gpus ? asked->mem_mb / asked->gpus : 0};
    bool grew = got->mem_mb && asked->mem_mb && got->mem_mb != asked->mem_mb;
    bool spread = !request->min_nodes && !grew;
    if ((spread || grew) && gives_total(per_cpu, counts, NULL))
        return per_cpu;
    if (spread && gives_total(per_gpu, counts, NULL))
        return per_gpu;
    if (spread && per_cpu.mb)
        return per_cpu;
    if (grew && is_all_memory(evidence->cluster, counts->nodes, counts->mem_mb))
        return (MemAmount){MEM_PER_NODE, 0};
    return each_node(evidence, counts);
}

void rebuild_memory(Request *request, const Evidence *evidence)
{
    MemAmount typed = evidence->typed.request->mem;
    Counts counts = counts_of(request, evidence);
    if (typed.basis == MEM_PER_GPU && !counts.gpus)
        typed = (MemAmount){MEM_UNSET};
    if (evidence->resources->typed_mem.basis != MEM_UNSET)
        request->mem = evidence->resources->typed_mem;
    else if (!counts.mem_mb || gives_total(typed, &counts, evidence->cluster))
        request->mem = typed;
    else if (!gives_total(default_memory(evidence, &counts), &counts, NULL))
        request->mem = inferred_memory(request, evidence, &counts);
}
