/* Nothing is booked twice, and no node holds more than it has. */
#include "model/check/rules.h"

#include <inttypes.h>

#define RIVALS_EACH(rival, node, job)                                                              \
    for (const NodeJob *(rival) = (node)->holdings;                                                \
         (rival) < (node)->holdings + (node)->holding_count; (rival)++)                            \
        if ((rival)->run != (job))

static bool shares_cores(const Ask *ask)
{
    const Partition *partition = ask->partition;
    return partition->over_subscribe == SHARE_FORCE ||
           (partition->over_subscribe == SHARE_YES &&
            ask->request->sharing == SHARING_OVERSUBSCRIBE);
}

/* OverSubscribe counts each partition's jobs apart. Under gang scheduling, jobs take turns on a
 * core, and a preemptor joins them. */
static const NodeJob *core_rival(const Checker *checker, const JobRun *run, const Ask *ask,
                                 const NodeLedger *node, int core)
{
    bool gang = checker->site->preempt.gang;
    int places = (shares_cores(ask) ? ask->partition->max_share : 1) + gang;
    RIVALS_EACH (rival, node, run) {
        if (rival->suspended || !coreset_has(&rival->share->cores, core))
            continue;
        if (rival->ask->partition->index == ask->partition->index
                ? --places == 0
                : !gang && !shares_cores(ask) && !shares_cores(rival->ask))
            return rival;
    }
    return NULL;
}

static void check_cores(Checker *checker, const JobRun *run, const Ask *ask, const NodeShare *share)
{
    const NodeLedger *node = &checker->ledger.nodes[share->node];
    const NodeKind *kind = node_kind(checker, share->node);
    if (!node->cores_overlap)
        return;
    CORESET_EACH (core, &share->cores) {
        const NodeJob *rival = core_rival(checker, run, ask, node, core);
        if (!rival)
            continue;
        g_autofree char *other = job_label(rival->run);
        raise_anomaly(checker, ANOMALY_CORE_DOUBLE_BOOKED, run, share->node,
                      "job %s holds CPU %d of %s too", other, core * kind->threads_per_core,
                      node_name(checker, share->node));
        return;
    }
}

/* Where the cores are not known, their number may still be too many. */
static void check_cpu_count(Checker *checker, const JobRun *run, const NodeShare *share)
{
    const NodeLedger *node = &checker->ledger.nodes[share->node];
    const NodeKind *kind = node_kind(checker, share->node);
    int size = kind->cores * kind->threads_per_core;
    if (node->load.cpus <= size || !coreset_is_empty(&share->cores) || checker->site->preempt.gang)
        return;
    RIVALS_EACH (holding, node, NULL)
        if (shares_cores(holding->ask))
            return;
    raise_anomaly(checker, ANOMALY_CORE_DOUBLE_BOOKED, run, share->node,
                  "jobs hold %d CPUs of %s, which has %d", node->load.cpus,
                  node_name(checker, share->node), size);
}

static void check_memory(Checker *checker, const JobRun *run, const NodeShare *share)
{
    const NodeKind *kind = node_kind(checker, share->node);
    int64_t held = checker->ledger.nodes[share->node].load.mem_mb;
    int64_t usable = kind_usable_mem_mb(kind);
    if (held > usable)
        raise_anomaly(checker, ANOMALY_MEMORY_OVERCOMMIT, run, share->node,
                      "jobs hold %" PRId64 "M of %s, which has %" PRId64 "M for them", held,
                      node_name(checker, share->node), usable);
}

static bool has_shares_in_use(const NodeKind *kind, const NodeLoad *load, int device)
{
    for (int unit = 0; unit < kind->unit_count; unit++)
        if (kind->units[unit].backing == device && load->gres[unit] > 0)
            return true;
    return false;
}

/* An exclusive job is given both a GPU and its shards, which is no conflict. */
static const NodeJob *device_rival(const NodeKind *kind, const NodeLedger *node, const JobRun *run,
                                   int unit)
{
    int backing = kind->units[unit].backing;
    RIVALS_EACH (rival, node, run)
        GRANTS_EACH (grant, rival->run->placement, rival->share) {
            if (grant->unit >= kind->unit_count || grant->count == 0)
                continue;
            if (backing >= 0 ? grant->unit == backing
                             : grant->unit == unit || kind->units[grant->unit].backing == unit)
                return rival;
        }
    return NULL;
}

static void check_grant(Checker *checker, const JobRun *run, const NodeShare *share, int index)
{
    const NodeKind *kind = node_kind(checker, share->node);
    const NodeLedger *node = &checker->ledger.nodes[share->node];
    const GresUnit *unit = &kind->units[index];
    int device = unit->backing < 0 ? index : unit->backing;
    int64_t held = node->load.gres[device];
    bool is_device = is_gpu(kind->units[device].name) && kind->units[device].index >= 0;
    bool contested =
        is_device && (held > 1 || (held && has_shares_in_use(kind, &node->load, device)));
    const NodeJob *rival = contested ? device_rival(kind, node, run, index) : NULL;
    if (rival) {
        g_autofree char *other = job_label(rival->run);
        raise_anomaly(checker, ANOMALY_GPU_DOUBLE_BOOKED, run, share->node,
                      "job %s holds GPU %d of %s too", other, kind->units[device].index,
                      node_name(checker, share->node));
    } else if (node->load.gres[index] > unit->count) {
        raise_anomaly(
            checker, is_gpu(unit->name) ? ANOMALY_GPU_DOUBLE_BOOKED : ANOMALY_GRES_OVERCOMMIT, run,
            share->node, "jobs hold %" PRId64 " %s on %s where there are %" PRId64,
            node->load.gres[index], unit->name, node_name(checker, share->node), unit->count);
    }
}

static void check_exclusivity(Checker *checker, const JobRun *run, const Ask *ask, int index)
{
    const NodeLedger *node = &checker->ledger.nodes[index];
    if (node->load.guards == 0 || checker->site->preempt.gang)
        return;
    RIVALS_EACH (rival, node, run) {
        bool strangers = g_strcmp0(run->job->terms->user, rival->run->job->terms->user) != 0;
        bool barred = ask->bars_others || rival->ask->bars_others ||
                      (strangers && (ask->bars_other_users || rival->ask->bars_other_users));
        if (!barred || rival->suspended)
            continue;
        g_autofree char *other = job_label(rival->run);
        raise_anomaly(checker, ANOMALY_EXCLUSIVITY_VIOLATION, run, index,
                      "it shares %s with job %s, though one of them is exclusive",
                      node_name(checker, index), other);
    }
}

void check_booking(Checker *checker, const JobRun *run, const Ask *ask)
{
    PLACEMENT_EACH (share, run->placement) {
        check_cores(checker, run, ask, share);
        check_cpu_count(checker, run, share);
        if (ask->tracks_memory)
            check_memory(checker, run, share);
        GRANTS_EACH (grant, run->placement, share)
            if (grant->unit < node_kind(checker, share->node)->unit_count)
                check_grant(checker, run, share, grant->unit);
        check_exclusivity(checker, run, ask, share->node);
    }
}
