#include "model/check/anomaly.h"

const AnomalyType anomaly_types[ANOMALY_KIND_COUNT] = {
    [ANOMALY_CORE_DOUBLE_BOOKED] = {"core-double-booked", SEVERITY_ERROR,
                                    "A CPU has more running jobs than OverSubscribe allows."},
    [ANOMALY_GPU_DOUBLE_BOOKED] = {"gpu-double-booked", SEVERITY_ERROR,
                                   "A GPU is held twice, or both whole and in shares."},
    [ANOMALY_GRES_OVERCOMMIT] =
        {"gres-overcommit", SEVERITY_ERROR,
         "More shards, MPS shares, counted GRES or licences are held than exist."},
    [ANOMALY_MEMORY_OVERCOMMIT] = {"memory-overcommit", SEVERITY_ERROR,
                                   "A node's jobs hold more than RealMemory minus MemSpecLimit."},
    [ANOMALY_SHORT_ALLOCATION] =
        {"short-allocation", SEVERITY_ERROR,
         "A job got fewer nodes, CPUs, megabytes or GRES than it asked for."},
    [ANOMALY_EXCESS_ALLOCATION] =
        {"excess-allocation", SEVERITY_WARNING,
         "A job holds more than its request, rounding and binding explain."},
    [ANOMALY_BINDING_VIOLATION] =
        {"binding-violation", SEVERITY_ERROR,
         "Under enforce-binding, a GPU or a core has none of the other beside it."},
    [ANOMALY_AFFINITY_MISS] =
        {"affinity-miss", SEVERITY_WARNING,
         "A GPU is far from the job's cores, though a free one is beside them."},
    [ANOMALY_INELIGIBLE_RESOURCE] =
        {"ineligible-resource", SEVERITY_ERROR,
         "A job got a node, core or GPU that is absent or not open to it."},
    [ANOMALY_LIMIT_EXCEEDED] = {"limit-exceeded", SEVERITY_ERROR,
                                "A start breaks a limit of a partition, QOS or association."},
    [ANOMALY_EXCLUSIVITY_VIOLATION] =
        {"exclusivity-violation", SEVERITY_ERROR,
         "A node is shared against a job's or a partition's exclusivity."},
    [ANOMALY_REQUEST_ARITHMETIC] =
        {"request-arithmetic", SEVERITY_ERROR,
         "A job's totals differ from the sum over its nodes, or from its options."},
    [ANOMALY_FALSE_REJECTION] = {"false-rejection", SEVERITY_ERROR,
                                 "A refused job fits the empty cluster."},
    [ANOMALY_NEVER_SCHEDULABLE] = {"never-schedulable", SEVERITY_WARNING,
                                   "An accepted job does not fit the empty cluster."},
    [ANOMALY_IDLE_PENDING] = {"idle-pending", SEVERITY_ERROR,
                              "The first job in the queue fits what is free, yet waits."},
    [ANOMALY_LEDGER_DRIFT] =
        {"ledger-drift", SEVERITY_ERROR,
         "A counter of the controller differs from a recount of the running jobs."},
    [ANOMALY_LEDGER_UNDERFLOW] = {"ledger-underflow", SEVERITY_ERROR,
                                  "A job releases more than a counter of the controller holds."},
    [ANOMALY_BACKFILL_DELAY] =
        {"backfill-delay", SEVERITY_ERROR,
         "A backfilled job puts off the reserved start of a job ahead of it."},
    [ANOMALY_NEEDLESS_PREEMPTION] = {"needless-preemption", SEVERITY_WARNING,
                                     "The preemptor fits with one of its victims spared."},
    [ANOMALY_MISSED_PREEMPTION] =
        {"missed-preemption", SEVERITY_WARNING,
         "A waiting job fits once the jobs that it may preempt are gone."},
    [ANOMALY_NODE_ORDER_MISMATCH] =
        {"node-order-mismatch", SEVERITY_ERROR,
         "A node has one place in a job's name list and another in its rows."},
    [ANOMALY_EMPTY_STEP_MASK] = {"empty-step-mask", SEVERITY_ERROR,
                                 "A task is launched with no CPU."},
    [ANOMALY_MASK_ESCAPE] = {"mask-escape", SEVERITY_ERROR,
                             "A task's mask has a CPU outside its job."},
    [ANOMALY_STRANDED_GPU] =
        {"stranded-gpu", SEVERITY_NOTE,
         "A GPU job waits while a free GPU's node has no core or memory left."},
    [ANOMALY_GPUS_SPAN_SOCKETS] =
        {"gpus-span-sockets", SEVERITY_NOTE,
         "A job's GPUs on a node sit on several sockets, though one has that many."},
    [ANOMALY_CONTROLLER_CRASH] = {"controller-crash", SEVERITY_ERROR,
                                  "A defect reaches a state that crashed Slurm's controller."},
};

static const struct {
    const char *name;
    int quota;
} severities[] = {
    [SEVERITY_ERROR] = {"error", 1000},
    [SEVERITY_WARNING] = {"warning", 100},
    [SEVERITY_NOTE] = {"note", 20},
};

const char *severity_name(Severity severity)
{
    return severities[severity].name;
}

int anomaly_find_kind(const char *name)
{
    for (int kind = 0; kind < ANOMALY_KIND_COUNT; kind++)
        if (g_str_equal(anomaly_types[kind].name, name))
            return kind;
    return -1;
}

int anomaly_quota(AnomalyKind kind)
{
    return severities[anomaly_types[kind].severity].quota;
}

int64_t anomaly_total(const AnomalyCounts *counts, Severity severity)
{
    int64_t total = 0;
    for (int kind = 0; kind < ANOMALY_KIND_COUNT; kind++)
        if (anomaly_types[kind].severity == severity)
            total += counts->found[kind];
    return total;
}
