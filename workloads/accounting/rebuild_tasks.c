/* A request's nodes, tasks and CPUs. */
#include "workloads/accounting/rebuild.h"
#include "workloads/capacity.h"

#include <math.h>

/* The nodes that have this many CPUs. */
static int count_holders(const Cluster *cluster, int cpus)
{
    if (!cluster)
        return UNLIMITED;
    g_autofree bool *holds = g_new(bool, cluster->kind_count);
    for (int i = 0; i < cluster->kind_count; i++)
        holds[i] = kind_usable_cpus(&cluster->kinds[i]) >= cpus;
    int count = 0;
    for (int i = 0; i < cluster->node_count; i++)
        count += holds[cluster->nodes[i].kind - cluster->kinds];
    return count;
}

static bool has_layout(const Request *request)
{
    return request->tasks || request->tasks_per_node || request->tasks_per_socket ||
           request->tasks_per_gpu || request->cpus_per_gpu;
}

/* As ReqCPUS counts them. */
static double typed_cpus(const Request *typed, double gpus)
{
    if (typed->cpus_per_gpu)
        return typed->cpus_per_gpu * gpus;
    if (typed->tasks_per_gpu)
        return typed->tasks_per_gpu * gpus * MAX(typed->cpus_per_task, 1);
    return MAX(request_least_cpus(typed), typed->min_cpus_per_node * request_least_nodes(typed));
}

static bool typed_nodes_hold(const Evidence *evidence)
{
    const Request *typed = evidence->typed.request;
    int nodes = recorded_nodes(evidence);
    return !typed->min_nodes || !nodes || (nodes >= typed->min_nodes && nodes <= typed->max_nodes);
}

/* A job that is given more CPUs on more nodes ran for as long as it did at that size. */
static bool grew_with_nodes(const Evidence *evidence, HeldCpus held)
{
    const RowAmounts *resources = evidence->resources;
    return resources->got.nodes > MAX(resources->asked.nodes, 1) &&
           (held == HELD_MORE || !has_layout(evidence->typed.request));
}

static bool typed_layout_holds(const Evidence *evidence, const Request *request, HeldCpus held)
{
    const Request *typed = evidence->typed.request;
    const Amounts *asked = &evidence->resources->asked;
    if (!evidence->typed.complete || !typed_nodes_hold(evidence) || grew_with_nodes(evidence, held))
        return false;
    double gpus = asked->gpus ? (double)asked->gpus : request_least_gpus(typed);
    double cpus = typed_cpus(typed, gpus);
    const JobDefaults *defaults = evidence->partition ? &evidence->partition->defaults : NULL;
    double by_default = defaults ? gpus * defaults->default_cpus_per_gpu : 0;
    bool follows_gpus =
        typed->cpus_per_gpu || (by_default > 0 && by_default <= evidence->resources->got.cpus);
    if (held == HELD_MORE && request->sharing != SHARING_EXCLUSIVE && !follows_gpus &&
        !typed->tasks_per_core && !typed->tasks_per_socket && !uses_one_thread_per_core(typed))
        return false;
    return cpus > 0 && cpus == asked->cpus &&
           (typed->min_nodes || asked->nodes <= 1 || has_layout(typed));
}

static void copy_layout(Request *request, const Request *typed)
{
    static const size_t counts[] = {
        offsetof(Request, min_nodes),
        offsetof(Request, max_nodes),
        offsetof(Request, tasks),
        offsetof(Request, cpus_per_task),
        offsetof(Request, tasks_per_node),
        offsetof(Request, tasks_per_socket),
        offsetof(Request, tasks_per_core),
        offsetof(Request, tasks_per_gpu),
        offsetof(Request, cpus_per_gpu),
        offsetof(Request, min_cpus_per_node),
        offsetof(Request, sockets_per_node),
        offsetof(Request, cores_per_socket),
        offsetof(Request, core_spec),
        offsetof(Request, thread_spec),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        G_STRUCT_MEMBER(int, request, counts[i]) = G_STRUCT_MEMBER(int, typed, counts[i]);
    request->spread = typed->spread;
    request->use_min_nodes = typed->use_min_nodes;
}

/* The requested CPUs, or those held if nothing explains the difference. Some versions leave out of
 * ReqCPUS what --cpus-per-gpu adds, and some count both threads of a core. */
static int recorded_cpus(const Request *request, const Evidence *evidence, HeldCpus held)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    bool exclusive = request->sharing == SHARING_EXCLUSIVE;
    bool as_held = asked->cpus == 0 || (held == HELD_MORE && !exclusive);
    int cpus = (int)ceil(as_held ? got->cpus : asked->cpus);
    if (uses_one_thread_per_core(request) && evidence->node && cpus == got->cpus && !exclusive)
        return MAX(cpus / held_cpus_per_core(evidence), 1);
    return cpus;
}

/* Slurm gave the same CPUs on more nodes than the least that the job would take. */
static bool left_nodes_open(const Request *request, const Evidence *evidence, HeldCpus held)
{
    const RowAmounts *resources = evidence->resources;
    return resources->asked.nodes && resources->got.nodes > resources->asked.nodes &&
           resources->asked.cpus >= resources->got.nodes && held != HELD_MORE &&
           held != HELD_BY_SITE && request->sharing != SHARING_EXCLUSIVE;
}

/* One CPU, unless there is a sign of wider tasks that add up to the recorded count. */
static int task_width(const Evidence *evidence, HeldCpus held, int nodes, int cpus)
{
    const Amounts *got = &evidence->resources->got;
    int width = evidence->typed.request->cpus_per_task;
    /* Tasks of one CPU would have had a core each. */
    if (!width && held == HELD_AS_ASKED && evidence->partition && evidence->node && nodes &&
        evidence->partition->selection.one_task_per_core && held_cpus_per_core(evidence) > 1)
        width = cpus / nodes;
    /* The CPUs of a job that spreads its GPUs most likely follow them. */
    if (!width && !nodes && got->gpus > 1 && got->gpus == evidence->resources->asked.gpus)
        width = (int)(cpus / got->gpus);
    return width && cpus && cpus % width == 0 && cpus / width >= MAX(nodes, got->nodes) ? width : 0;
}

/* Whoever asked for several nodes most likely wanted the same number of tasks on each. */
static void lay_out_as_recorded(Request *request, const Evidence *evidence, HeldCpus held)
{
    int cpus = recorded_cpus(request, evidence, held), nodes = recorded_nodes(evidence);
    /* For a job that never started, Slurm's count of nodes may be no more than a lower bound. */
    if (left_nodes_open(request, evidence, held) ||
        (evidence->never_started && nodes && !count_holders(evidence->cluster, cpus / nodes)))
        nodes = 0;
    request->min_nodes = request->max_nodes = nodes;
    request->cpus_per_task = task_width(evidence, held, nodes, cpus);
    request->tasks = cpus ? MAX(cpus / MAX(request->cpus_per_task, 1), nodes) : 0;
    if (nodes > 1 && nodes == evidence->resources->asked.nodes && request->tasks % nodes == 0 &&
        count_holders(evidence->cluster, cpus / nodes) >= nodes)
        request->tasks_per_node = request->tasks / nodes;
}

/* Under --ntasks-per-core=1, memory for each CPU is also counted for the idle threads. */
static void take_whole_cores(Request *request, const RowAmounts *resources)
{
    const Amounts *asked = &resources->asked, *got = &resources->got;
    bool memory_follows =
        asked->mem_mb && (double)got->mem_mb * asked->cpus == (double)asked->mem_mb * got->cpus;
    if (memory_follows && request->cpus_per_task <= 1)
        request->tasks_per_core = 1;
    else
        request->threads_per_core = 1;
}

void rebuild_tasks(Request *request, const Evidence *evidence)
{
    HeldCpus held = held_cpus_explain(evidence);
    if (typed_layout_holds(evidence, request, held))
        copy_layout(request, evidence->typed.request);
    else
        lay_out_as_recorded(request, evidence, held);
    if (held == HELD_WHOLE_CORES && request->sharing != SHARING_EXCLUSIVE &&
        !uses_one_thread_per_core(request) && !request->tasks_per_core)
        take_whole_cores(request, evidence->resources);
}
