/* A job's cores and GPUs sit on the same sockets. */
#include "model/check/rules.h"

static const GresUnit *gpu_of(const NodeKind *kind, const GresGrant *grant)
{
    bool known = grant->unit < kind->unit_count && is_gpu(kind->units[grant->unit].name);
    return known ? &kind->units[grant->unit] : NULL;
}

static void check_far_gpu(Checker *checker, const JobRun *run, const Ask *ask, int node,
                          const GresUnit *gpu, uint64_t core_sockets)
{
    const NodeKind *kind = node_kind(checker, node);
    if (ask->enforces_binding) {
        raise_anomaly(checker, ANOMALY_BINDING_VIOLATION, run, node,
                      "GPU %d of %s has none of the job's cores beside it", gpu->index,
                      node_name(checker, node));
        return;
    }
    for (int i = 0; i < kind->unit_count && ask->request->binding != BINDING_DISABLE; i++) {
        const GresUnit *other = &kind->units[i];
        if (other->name == gpu->name && other->type == gpu->type && other->sockets & core_sockets &&
            load_free_gres(&checker->ledger.nodes[node].load, kind, i))
            raise_anomaly(
                checker, ANOMALY_AFFINITY_MISS, run, node,
                "GPU %d of %s is far from the job's cores, and GPU %d is free beside them",
                gpu->index, node_name(checker, node), other->index);
    }
}

static bool one_socket_has(const NodeKind *kind, const char *type, int count)
{
    for (int socket = 0; socket < kind->sockets; socket++) {
        int beside = 0;
        for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++)
            beside += unit->sockets >> socket & 1 && unit->type == type && is_gpu(unit->name);
        if (beside >= count)
            return true;
    }
    return false;
}

static void check_share(Checker *checker, const JobRun *run, const Ask *ask, const NodeShare *share)
{
    const NodeKind *kind = node_kind(checker, share->node);
    uint64_t core_sockets = sockets_of(kind, &share->cores), any_gpu = 0, every_gpu = UINT64_MAX;
    const GresUnit *first = NULL;
    bool one_type = true;
    int gpus = 0;
    GRANTS_EACH (grant, run->placement, share) {
        const GresUnit *gpu = gpu_of(kind, grant);
        if (!gpu)
            continue;
        uint64_t sockets = gpu->sockets ? gpu->sockets : UINT64_MAX;
        if (core_sockets && !(sockets & core_sockets))
            check_far_gpu(checker, run, ask, share->node, gpu, core_sockets);
        any_gpu |= sockets;
        every_gpu &= sockets;
        first = first ? first : gpu;
        one_type &= gpu->type == first->type;
        gpus++;
    }
    if (!first || ask->takes_whole_nodes)
        return;
    if (ask->enforces_binding && core_sockets & ~any_gpu)
        raise_anomaly(checker, ANOMALY_BINDING_VIOLATION, run, share->node,
                      "its cores on socket %d of %s have none of its GPUs beside them",
                      __builtin_ctzll(core_sockets & ~any_gpu), node_name(checker, share->node));
    if (!every_gpu && one_type && one_socket_has(kind, first->type, gpus))
        raise_anomaly(checker, ANOMALY_GPUS_SPAN_SOCKETS, run, share->node,
                      "its %d GPUs on %s sit on several sockets, though one has that many", gpus,
                      node_name(checker, share->node));
}

void check_affinity(Checker *checker, const JobRun *run, const Ask *ask)
{
    if (ask->wants_gpus)
        PLACEMENT_EACH (share, run->placement)
            check_share(checker, run, ask, share);
}
