#include "workloads/accounting/held_cpus.h"

int held_cpus_per_core(const Evidence *evidence)
{
    const Cluster *cluster = evidence->cluster;
    if (evidence->node)
        return kind_cpus_per_core(evidence->node->kind);
    int most = cluster ? 1 : 2;
    for (int k = 0; cluster && k < cluster->kind_count; k++)
        if (cluster->kinds[k].gpus || !evidence->resources->got.gpus)
            most = MAX(most, kind_cpus_per_core(&cluster->kinds[k]));
    return most;
}

/* Only the job's first node is known, so the others may be any of the partition's. */
static bool mixes_threads(const Evidence *evidence, int *most)
{
    bool mixes = false;
    if (evidence->resources->got.nodes < 2 || !evidence->partition)
        return false;
    NODESET_EACH (node, evidence->partition->nodes) {
        int threads = kind_cpus_per_core(evidence->cluster->nodes[node].kind);
        mixes |= threads != *most;
        *most = MAX(*most, threads);
    }
    return mixes;
}

static bool gives_more_than_cores(const Partition *partition)
{
    return partition && (partition->over_subscribe == SHARE_EXCLUSIVE ||
                         partition->selection.unit >= UNIT_SOCKET);
}

static bool holds_unasked_gpus(const RowAmounts *resources)
{
    const Amounts *asked = &resources->asked, *got = &resources->got;
    return got->gpus > asked->gpus && got->nodes == asked->nodes && (asked->gpus || asked->mem_mb);
}

/* Slurm adds CPUs to a job until its memory is within MaxMemPerCPU. */
static bool memory_explains(const Evidence *evidence, double rounding)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    MemAmount most = evidence->partition ? evidence->partition->defaults.max_mem : (MemAmount){0};
    if (most.basis != MEM_PER_CPU || !most.mb || got->mem_mb != asked->mem_mb)
        return false;
    int64_t nodes = MAX(got->nodes, 1), each = (got->mem_mb / nodes + most.mb - 1) / most.mb;
    return got->cpus >= (double)(each * nodes) && got->cpus <= (double)(each * nodes) + rounding;
}

HeldCpus held_cpus_explain(const Evidence *evidence)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    if (evidence->never_started || asked->cpus == 0 || got->cpus <= asked->cpus)
        return HELD_AS_ASKED;
    if (gives_more_than_cores(evidence->partition))
        return HELD_BY_SITE;
    int threads = held_cpus_per_core(evidence);
    bool mixes = mixes_threads(evidence, &threads);
    double rounding = MAX(got->nodes, 1) * (threads - 1.0);
    if (got->cpus <= asked->cpus + rounding)
        return HELD_AS_ASKED;
    if (memory_explains(evidence, rounding))
        return HELD_BY_SITE;
    double whole_cores = asked->cpus * threads;
    if (evidence->partition && evidence->partition->selection.one_task_per_core &&
        got->cpus <= whole_cores)
        return HELD_BY_SITE;
    /* Where nodes with and without threads share a job's GPUs, Slurm gives some a core a CPU. */
    if (mixes && asked->gpus && got->cpus < whole_cores)
        return HELD_AS_ASKED;
    bool by_cores = mixes ? got->cpus <= whole_cores : got->cpus == whole_cores;
    return evidence->cluster && by_cores && !holds_unasked_gpus(evidence->resources)
               ? HELD_WHOLE_CORES
               : HELD_MORE;
}

bool may_be_exclusive(const Evidence *evidence)
{
    if (!evidence->cluster || evidence->never_started || evidence->resources->asked.cpus == 0 ||
        !is_unset(evidence->row->fields[FIELD_EXCLUSIVE]) ||
        gives_more_than_cores(evidence->partition))
        return false;
    return held_cpus_explain(evidence) == HELD_MORE ||
           (evidence->resources->asked.gpus && holds_unasked_gpus(evidence->resources));
}

bool fills_nodes(const Cluster *cluster, const History *held)
{
    g_autoptr(NodeSet) named =
        held->nodelist ? cluster_parse_nodes(cluster, held->nodelist, NULL) : NULL;
    if (named) {
        int64_t cpus = 0;
        NODESET_EACH (node, named)
            cpus += kind_usable_cpus(cluster->nodes[node].kind);
        return cpus == held->cpus;
    }
    int64_t nodes = MAX(held->nodes, 1);
    for (const NodeKind *kind = cluster->kinds; kind < cluster->kinds + cluster->kind_count; kind++)
        if (kind_usable_cpus(kind) * nodes == held->cpus &&
            (!held->gpus || kind->gpus * nodes == held->gpus))
            return true;
    return false;
}
