/* A job gets what it asked for: no less, not much more, and its totals add up. */
#include "model/check/rules.h"

#include <inttypes.h>

/* What a job holds on one node or on all. */
typedef struct {
    int64_t cpus, gpus, mem_mb;
    int64_t gres[MAX_GRES_REQUESTS]; /* that answers each of its requests */
} HeldAmounts;

typedef struct {
    Checker *checker;
    const JobRun *run;
    const Ask *ask;
    const Request *request;
    int nodes;
    HeldAmounts total;
    int64_t charged_cpus;
    int64_t explained_cpus; /* an upper bound, summed over the nodes so far */
} Review;

static HeldAmounts amounts_of(const Review *review, const NodeShare *share)
{
    const NodeKind *kind = node_kind(review->checker, share->node);
    /* Whatever the record says, a job has no more CPUs than its cores have threads. */
    int threads = coreset_count(&share->cores) * kind->threads_per_core;
    HeldAmounts amounts = {.cpus = threads ? MIN(share->cpus, threads) : share->cpus,
                           .mem_mb = share->mem_mb};
    GRANTS_EACH (grant, review->run->placement, share) {
        if (grant->unit >= kind->unit_count)
            continue;
        const GresUnit *unit = &kind->units[grant->unit];
        amounts.gpus += is_gpu(unit->name) ? grant->count : 0;
        for (int i = 0; i < review->request->gres_count; i++)
            if (gres_answers(unit, &review->request->gres[i]))
                amounts.gres[i] += unit->no_consume ? unit->count : grant->count;
    }
    return amounts;
}

static void need(const Review *review, int node, const char *what, int64_t held, int64_t asked)
{
    if (held < asked)
        raise_anomaly(review->checker, ANOMALY_SHORT_ALLOCATION, review->run, node,
                      "%s: it has %" PRId64 "%s%s, and asked for %" PRId64, what, held,
                      node == NO_NODE ? "" : " on ",
                      node == NO_NODE ? "" : node_name(review->checker, node), asked);
}

static void allow(const Review *review, int node, const char *what, int64_t held, int64_t explained)
{
    if (held > explained && !review->ask->takes_whole_nodes)
        raise_anomaly(review->checker, ANOMALY_EXCESS_ALLOCATION, review->run, node,
                      "%s: it has %" PRId64 "%s%s, where %" PRId64 " would do", what, held,
                      node == NO_NODE ? "" : " on ",
                      node == NO_NODE ? "" : node_name(review->checker, node), explained);
}

/* An exclusive job holds GPUs that it did not ask for, and needs no CPUs or memory for those. */
static int64_t gpus_asked_on_node(const Review *review, const HeldAmounts *held)
{
    if (!review->ask->takes_whole_nodes)
        return held->gpus;
    int64_t gpus = 0;
    for (int i = 0; i < review->request->gres_count; i++)
        if (is_gpu(review->request->gres[i].name))
            gpus = MAX(gpus, ask_gres_per_node(review->ask, &review->request->gres[i]));
    return gpus;
}

static void check_node_memory(const Review *review, const NodeShare *share, const HeldAmounts *held)
{
    const NodeKind *kind = node_kind(review->checker, share->node);
    MemAmount mem = review->ask->mem;
    if (!review->request->mem.basis || !review->ask->tracks_memory || mem.mb == 0)
        return;
    int64_t threads = (int64_t)share->cpus * (kind->threads_per_core / cpus_per_core(kind));
    const int64_t least[] = {[MEM_PER_NODE] = 1, [MEM_PER_GPU] = gpus_asked_on_node(review, held)};
    const int64_t most[] = {
        [MEM_PER_NODE] = 1, [MEM_PER_CPU] = threads, [MEM_PER_GPU] = held->gpus};
    need(review, share->node, "memory in MB", share->mem_mb, times(mem.mb, least[mem.basis]));
    allow(review, share->node, "memory in MB", share->mem_mb, times(mem.mb, most[mem.basis]));
}

/* How many CPUs the job may be given for each that it asked for, if it leaves threads idle. */
static int cpu_cost(const Ask *ask, const NodeKind *kind)
{
    bool spares_threads = ask->threads_per_core < cpus_per_core(kind) ||
                          ask->request->tasks_per_core ||
                          ask->partition->selection.one_task_per_core;
    return spares_threads ? cpus_per_core(kind) : 1;
}

/* The CPUs that a node may give whatever the tasks: --mincpus, and a core beside each GPU. */
static int64_t node_floor(const Review *review, const NodeShare *share, const HeldAmounts *held)
{
    const NodeKind *kind = node_kind(review->checker, share->node);
    const Request *request = review->request;
    const Ask *ask = review->ask;
    int64_t cores = (int64_t)MAX(1, request->sockets_per_node) * MAX(1, request->cores_per_socket);
    if (ask->enforces_binding)
        cores = MAX(cores, MIN(held->gpus, kind->sockets));
    int64_t cpus = MAX(request->min_cpus_per_node, held->gpus * ask->cpus_per_gpu);
    if (ask->max_mem_per_cpu_mb)
        cpus = MAX(cpus, divide_up(share->mem_mb, ask->max_mem_per_cpu_mb));
    return MAX(cores * cpus_per_core(kind), cpus * cpu_cost(ask, kind));
}

/* MaxMemPerCPU makes a job pay for more memory with more CPUs, which Slurm adds to each task. */
static int64_t cpus_for_memory(const Ask *ask, const NodeKind *kind)
{
    if (!ask->max_mem_per_cpu_mb)
        return 0;
    int64_t cpus = divide_up(ask->mem.mb ? ask->mem.mb : kind->mem_mb, ask->max_mem_per_cpu_mb);
    return MIN(ask->mem.basis == MEM_PER_CPU ? times(cpus, ask->cpus_per_task) : cpus, UNLIMITED);
}

static void explain_cpus(Review *review, const NodeShare *share, const HeldAmounts *held)
{
    const NodeKind *kind = node_kind(review->checker, share->node);
    const Ask *ask = review->ask;
    int unit = cpus_per_core(kind) *
               (ask->partition->selection.unit == UNIT_SOCKET ? kind->cores_per_socket : 1);
    int64_t tasks = MAX(share->tasks, 1), per_task = ask->cpus_per_task;
    per_task = MAX(per_task, cpus_for_memory(ask, kind));
    if (unit > cpus_per_core(kind)) /* tasks go round the sockets */
        per_task = divide_up(per_task * cpu_cost(ask, kind), unit) * unit;
    int64_t cpus = MAX(tasks * per_task * cpu_cost(ask, kind), node_floor(review, share, held));
    review->explained_cpus += divide_up(cpus, unit) * unit;
}

/* A count by the socket holds for those sockets on which the job has cores. */
static int64_t gres_due(const Review *review, const NodeShare *share, const GresRequest *gres)
{
    if (!gres->per_socket)
        return ask_gres_per_node(review->ask, gres);
    uint64_t sockets = sockets_of(node_kind(review->checker, share->node), &share->cores);
    return gres->per_socket *
           MIN(__builtin_popcountll(sockets), MAX(1, review->request->sockets_per_node));
}

static void check_node(Review *review, const NodeShare *share)
{
    const Request *request = review->request;
    HeldAmounts held = amounts_of(review, share);
    need(review, share->node, "CPUs", held.cpus,
         MAX(ask_cpus_per_node(review->ask),
             gpus_asked_on_node(review, &held) * request->cpus_per_gpu));
    check_node_memory(review, share, &held);
    explain_cpus(review, share, &held);
    review->total.cpus += held.cpus;
    review->charged_cpus += share->cpus;
    review->total.gpus += held.gpus;
    review->total.mem_mb += held.mem_mb;
    for (int i = 0; i < request->gres_count; i++) {
        need(review, share->node, request->gres[i].name, held.gres[i],
             gres_due(review, share, &request->gres[i]));
        review->total.gres[i] += held.gres[i];
    }
}

static bool has_node(const Placement *placement, int node)
{
    PLACEMENT_EACH (share, placement)
        if (share->node == node)
            return true;
    return false;
}

static void check_job(const Review *review)
{
    const Ask *ask = review->ask;
    const Request *request = review->request;
    int64_t cpus =
        request->overcommit ? 0 : times(ask_tasks(ask, review->nodes), ask->cpus_per_task);
    int64_t gpus = 0;
    bool gpus_fixed = !request->tasks_per_gpu;
    need(review, NO_NODE, "nodes", review->nodes, ask->min_nodes);
    need(review, NO_NODE, "CPUs", review->total.cpus, cpus);
    if (request->mem.basis == MEM_PER_CPU && ask->tracks_memory)
        need(review, NO_NODE, "memory in MB", review->total.mem_mb, times(cpus, request->mem.mb));
    for (int i = 0; i < request->gres_count; i++) {
        int64_t asked = ask_gres_total(ask, &request->gres[i], review->nodes);
        need(review, NO_NODE, request->gres[i].name, review->total.gres[i], asked);
        gpus += is_gpu(request->gres[i].name) ? asked : 0;
        gpus_fixed &= !request->gres[i].per_socket;
    }
    if (ask->required)
        NODESET_EACH (node, ask->required)
            need(review, node, "required nodes", has_node(review->run->placement, node), 1);

    allow(review, NO_NODE, "CPUs", review->total.cpus, review->explained_cpus);
    if (gpus_fixed)
        allow(review, NO_NODE, "GPUs", review->total.gpus, gpus);
}

static void check_totals(const Review *review)
{
    const Totals *recorded = &review->run->totals;
    const struct {
        const char *what;
        int64_t recorded, summed;
    } sums[] = {
        {"nodes", recorded->nodes, review->nodes},
        {"CPUs", recorded->cpus, review->charged_cpus},
        {"GPUs", recorded->gpus, review->total.gpus},
        {"MB", review->ask->tracks_memory ? recorded->mem_mb : review->total.mem_mb,
         review->total.mem_mb},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        if (sums[i].recorded != sums[i].summed)
            raise_anomaly(review->checker, ANOMALY_REQUEST_ARITHMETIC, review->run, NO_NODE,
                          "its record says %" PRId64 " %s, but its nodes add up to %" PRId64,
                          sums[i].recorded, sums[i].what, sums[i].summed);
}

void check_amounts(Checker *checker, const JobRun *run, const Ask *ask)
{
    Review review = {checker, run, ask, ask->request, run->placement->share_count};
    PLACEMENT_EACH (share, run->placement)
        check_node(&review, share);
    check_job(&review);
    check_totals(&review);
}

/* What limits and priority go by until the job starts: ReqTRES. */
void check_requested_totals(Checker *checker, const JobRun *run, const Ask *ask)
{
    const Request *request = ask->request;
    int64_t cpus = request->overcommit ? 0 : (int64_t)request->tasks * ask->cpus_per_task;
    int64_t mem_mb =
        request->mem.basis == MEM_PER_NODE ? times(request->mem.mb, ask->min_nodes) : 0;
    if (run->totals.cpus < MIN(cpus, UNLIMITED / 2) || run->totals.mem_mb < mem_mb)
        raise_anomaly(checker, ANOMALY_REQUEST_ARITHMETIC, run, NO_NODE,
                      "its record asks for %d CPUs and %" PRId64
                      "M, but its options come to at least %" PRId64 " and %" PRId64 "M",
                      run->totals.cpus, run->totals.mem_mb, cpus, mem_mb);
}
