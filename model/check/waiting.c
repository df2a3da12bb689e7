/* A job is refused, waits or preempts only if it must. */
#include "model/check/fit.h"
#include "model/check/rules.h"

#include <inttypes.h>

/* Each is said once of a job, however long it waits. */
typedef enum {
    MARK_IDLE = 1 << 0,
    MARK_STRANDED = 1 << 1,
    MARK_PREEMPTION = 1 << 2, /* it has preempted, or was asked why not */
} Mark;

static uint8_t *marks_of(Checker *checker, const JobRun *run)
{
    GByteArray *marks = checker->marks;
    guint known = marks->len;
    if (known <= (guint)run->sequence) {
        g_byte_array_set_size(marks, 2 * run->sequence + 1);
        memset(marks->data + known, 0, marks->len - known);
    }
    return &marks->data[run->sequence];
}

static void append_share(GString *out, const Cluster *cluster, const Placement *placement,
                         const NodeShare *share)
{
    g_string_append_printf(out, "%s CPU_IDs=", cluster->nodes[share->node].name);
    placement_append_cpu_ids(out, cluster, share);
    g_string_append_printf(out, " Mem=%" PRId64 "%s", share->mem_mb,
                           share->grant_count ? " GRES=" : "");
    placement_append_gres(out, cluster, placement, share);
}

static void append_placement(GString *out, const Cluster *cluster, const Placement *placement)
{
    enum { NODES_SHOWN = 4 };
    for (int i = 0; i < MIN(placement->share_count, NODES_SHOWN); i++)
        append_share(g_string_append(out, i ? "; " : ""), cluster, placement,
                     &placement->shares[i]);
    if (placement->share_count <= NODES_SHOWN)
        return;
    g_autoptr(NodeSet) nodes = nodeset_new(cluster->node_count);
    PLACEMENT_EACH (share, placement)
        nodeset_add(nodes, share->node);
    g_autofree char *names = cluster_format_nodes(cluster, nodes);
    g_string_append_printf(out, "; and so on for all of %s", names);
}

/* Raises the anomaly, with the placement as its proof, if the job fits. */
static bool raise_if_fits(Checker *checker, AnomalyKind kind, const JobRun *run, const Ask *ask,
                          const FitQuery *query, const char *claim)
{
    g_autofree Placement *placement = fit_find(&checker->ledger, ask, query);
    if (!placement || !limits_allow(checker, run, ask, placement))
        return false;
    g_autoptr(GString) proof = g_string_new(NULL);
    if (would_describe(checker, kind))
        append_placement(proof, checker->cluster, placement);
    raise_anomaly(checker, kind, run, NO_NODE, "%s: %s", claim, proof->str);
    return true;
}

static bool everyone(G_GNUC_UNUSED const void *self, G_GNUC_UNUSED const JobRun *run)
{
    return true;
}

/* Refusals for an account, a limit or a reservation are not about room. */
static bool is_refusal_for_room(const JobRun *run)
{
    return run->refusal == REFUSED_NODE_CONFIG || run->refusal == REFUSED_TOO_MANY_CPUS ||
           run->refusal == REFUSED_MEMORY;
}

/* Whether its start depends only on its own request in one partition. */
static bool stands_alone(const Job *job)
{
    const Terms *terms = job->terms;
    return !terms->reservation && job->id.component == NOT_A_PART &&
           !(terms->partition && strchr(terms->partition, ','));
}

void check_acceptance(Checker *checker, const JobRun *run, Ask *ask)
{
    fit_judge(checker->cluster, ask);
    if (ask->impossible && stands_alone(run->job))
        raise_anomaly(checker, ANOMALY_NEVER_SCHEDULABLE, run, NO_NODE, "it was accepted, but %s",
                      ask->impossible);
}

void check_rejection(Checker *checker, const JobRun *run, Ask *ask)
{
    fit_judge(checker->cluster, ask);
    if (is_refusal_for_room(run) && stands_alone(run->job))
        raise_if_fits(checker, ANOMALY_FALSE_REJECTION, run, ask,
                      &(FitQuery){ask->eligible, everyone}, "it was refused, yet fits");
}

static int64_t default_memory(const Ask *ask, const NodeKind *kind)
{
    MemAmount mem = ask->partition->defaults.default_mem;
    if (!ask->tracks_memory)
        return INT64_MIN;
    return mem.basis == MEM_PER_CPU ? mem.mb * cpus_per_core(kind) : MAX(mem.mb, 1);
}

static int free_gpu_for(const Ask *ask, const NodeKind *kind, const NodeLoad *load)
{
    const Request *request = ask->request;
    for (int i = 0; i < request->gres_count; i++)
        for (int unit = 0; is_gpu(request->gres[i].name) && unit < kind->unit_count; unit++)
            if (gres_answers(&kind->units[unit], &request->gres[i]) &&
                load_free_gres(load, kind, unit))
                return unit;
    return -1;
}

static bool raise_if_stranded(Checker *checker, const JobRun *run, const Ask *ask)
{
    g_autoptr(NodeSet) nodes = nodeset_dup(checker->ledger.with_free_gpus);
    nodeset_and(nodes, ask->eligible);
    NODESET_EACH (node, nodes) {
        const NodeKind *kind = node_kind(checker, node);
        const NodeLoad *load = &checker->ledger.nodes[node].load;
        if (load->cpus == 0)
            continue;
        int64_t free_mb = kind_usable_mem_mb(kind) - load->mem_mb;
        bool no_core = !nodeset_has(checker->ledger.with_free_cpus, node);
        int unit =
            no_core || free_mb < default_memory(ask, kind) ? free_gpu_for(ask, kind, load) : -1;
        if (unit < 0)
            continue;
        raise_anomaly(checker, ANOMALY_STRANDED_GPU, run, node,
                      "it waits while a GPU is free on %s, which has no %s left",
                      node_name(checker, node), no_core ? "core" : "memory");
        return true;
    }
    return false;
}

typedef struct {
    const Checker *checker;
    const JobRun *preemptor;
} Contest;

/* Only jobs that preemption would end at once count, not those that it would suspend. */
static bool may_preempt(const void *self, const JobRun *victim)
{
    const Contest *contest = self;
    const PreemptSettings *settings = &contest->checker->site->preempt;
    const JobRun *run = contest->preemptor;
    bool by_qos = settings->type == PREEMPT_TYPE_QOS;
    if (by_qos
            ? !run->qos || !victim->qos || !g_strv_contains(run->qos->preempts, victim->qos->name)
            : run->partition->priority_tier <= victim->partition->priority_tier)
        return false;
    PreemptMode mode = by_qos ? victim->qos->preempt_mode : victim->partition->preempt_mode;
    int exempt_s =
        MAX(settings->exempt_time_s, victim->qos ? victim->qos->preempt_exempt_time_s : 0);
    if (mode == PREEMPT_INHERIT)
        mode = settings->mode;
    return (mode == PREEMPT_CANCEL || mode == PREEMPT_REQUEUE) &&
           victim->start + exempt_s <= contest->checker->now &&
           (!settings->by_priority || run->priority > victim->priority);
}

void check_waiting(Checker *checker, const JobRun *run, Ask *ask, const NodeSet *available)
{
    uint8_t *marks = marks_of(checker, run);
    if (*marks & MARK_IDLE)
        return;
    fit_judge(checker->cluster, ask);
    if (raise_if_fits(checker, ANOMALY_IDLE_PENDING, run, ask, &(FitQuery){available},
                      "it waits, yet fits")) {
        *marks |= MARK_IDLE;
        return;
    }
    if (ask->wants_gpus && !(*marks & MARK_STRANDED) && raise_if_stranded(checker, run, ask))
        *marks |= MARK_STRANDED;
    if (checker->site->preempt.type != PREEMPT_TYPE_NONE && !(*marks & MARK_PREEMPTION)) {
        raise_if_fits(checker, ANOMALY_MISSED_PREEMPTION, run, ask,
                      &(FitQuery){available, may_preempt, &(Contest){checker, run}},
                      "it waits, yet fits in place of jobs that it may preempt");
        *marks |= MARK_PREEMPTION;
    }
}

typedef struct {
    const JobRun *const *victims;
    int count, spared;
} Victims;

static bool is_victim(const void *self, const JobRun *run)
{
    const Victims *list = self;
    for (int i = 0; i < list->count; i++)
        if (list->victims[i] == run)
            return i != list->spared;
    return false;
}

void check_victims(Checker *checker, const JobRun *run, Ask *ask, const NodeSet *available,
                   const JobRun *const *victims, int count)
{
    *marks_of(checker, run) |= MARK_PREEMPTION;
    fit_judge(checker->cluster, ask);
    /* Of the nodes without a victim, only those with something free can help. */
    g_autoptr(NodeSet) nodes = nodeset_dup(ask->slice.gpus ? checker->ledger.with_free_gpus
                                                           : checker->ledger.with_free_cpus);
    for (int i = 0; i < count; i++)
        PLACEMENT_EACH (share, victims[i]->placement)
            nodeset_add(nodes, share->node);
    nodeset_and(nodes, available);
    for (Victims list = {victims, count}; list.spared < count; list.spared++) {
        g_autofree char *spared = job_label(victims[list.spared]);
        g_autofree char *claim = g_strdup_printf("it fits with job %s spared", spared);
        if (raise_if_fits(checker, ANOMALY_NEEDLESS_PREEMPTION, run, ask,
                          &(FitQuery){nodes, is_victim, &list}, claim))
            return;
    }
}
