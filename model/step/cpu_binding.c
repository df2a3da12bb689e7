#include "model/step/binding.h"

/* Hands out CPUs from lanes: one for each socket, or under block distribution a single one. When
 * all have run out it begins again, and tasks share. */
typedef struct {
    const NodeKind *kind;
    CpuSet all, left;
    int lanes, lane;
    Distribution order;
} Dealer;

static CpuSet cpus_of(const NodeKind *kind, const CoreSet *cores, int threads)
{
    CpuSet cpus = {0};
    CORESET_EACH (core, cores)
        for (int thread = 0; thread < threads; thread++)
            cpuset_add(&cpus, core * kind->threads_per_core + thread);
    return cpus;
}

static Dealer dealer_new(const StepShare *share, int threads)
{
    Distribution order = share->step->request.over_sockets;
    return (Dealer){.kind = share->kind,
                    .all = cpus_of(share->kind, &share->cores, threads),
                    .lanes = order == DIST_BLOCK ? 1 : share->kind->sockets,
                    .order = order};
}

static void next_lane(Dealer *dealer)
{
    dealer->lane = (dealer->lane + 1) % dealer->lanes;
}

static int deal_cpu(Dealer *dealer)
{
    int width = dealer->kind->cores * dealer->kind->threads_per_core / dealer->lanes;
    if (cpuset_is_empty(&dealer->left))
        dealer->left = dealer->all;
    for (;; next_lane(dealer)) {
        int cpu = cpuset_next(&dealer->left, dealer->lane * width);
        if (cpu >= 0 && cpu / width == dealer->lane) {
            cpuset_remove(&dealer->left, cpu);
            return cpu;
        }
    }
}

/* Cyclic distribution moves to the next socket after each task, and fcyclic after each CPU. */
static CpuSet deal_task(Dealer *dealer, int cpus)
{
    CpuSet dealt = {0};
    for (int i = 1; i <= cpus; i++) {
        cpuset_add(&dealt, deal_cpu(dealer));
        if (i == cpus || dealer->order == DIST_FCYCLIC)
            next_lane(dealer);
    }
    return dealt;
}

int threads_in_use(const NodeKind *kind, const Request *request)
{
    bool one = kind->cpus <= kind->cores ||
               (request->hint != HINT_NONE && request->hint != HINT_MULTITHREAD);
    int asked = request->threads_per_core ? request->threads_per_core : kind->threads_per_core;
    return one ? 1 : MIN(asked, kind->threads_per_core);
}

static CoreSet cores_beside_gpus(const StepShare *share)
{
    CoreSet near = {0};
    uint64_t sockets = 0;
    CPUSET_EACH (unit, &share->gpus)
        sockets |= share->kind->units[unit].sockets;
    CORESET_EACH (core, &share->cores)
        if (sockets >> core / share->kind->cores_per_socket & 1)
            coreset_add(&near, core);
    return near;
}

void keep_needed_cores(StepShare *share)
{
    const Request *request = &share->step->request;
    int threads = threads_in_use(share->kind, request), cpus = request->cpus_per_task;
    int per_task = (int)divide_up(cpus, threads);
    int64_t needed = request->tasks_per_core == 1
                         ? (int64_t)share->task_count * per_task
                         : divide_up((int64_t)share->task_count * cpus, threads);
    if (needed >= coreset_count(&share->cores))
        return;
    CoreSet near = cores_beside_gpus(share);
    if (needed <= coreset_count(&near))
        share->cores = near;
    Dealer dealer = dealer_new(share, 1);
    coreset_clear(&share->cores);
    for (; needed > 0; needed -= per_task) {
        CpuSet dealt = deal_task(&dealer, (int)MIN(needed, per_task));
        CPUSET_EACH (cpu, &dealt)
            coreset_add(&share->cores, cpu / share->kind->threads_per_core);
    }
}

/* Unless told, Slurm binds only if the tasks' CPUs match the step's sockets, cores or threads. */
static CpuBind automatic_binding(const StepShare *share)
{
    const NodeKind *kind = share->kind;
    const Request *request = &share->step->request;
    int64_t wanted = (int64_t)share->task_count * request->cpus_per_task;
    int cores = coreset_count(&share->cores), sockets = 0;
    for (int core = coreset_next(&share->cores, 0); core >= 0; sockets++)
        core = coreset_next(&share->cores,
                            (core / kind->cores_per_socket + 1) * kind->cores_per_socket);
    if (request->threads_per_core || request->hint == HINT_NOMULTITHREAD ||
        request->hint == HINT_MULTITHREAD)
        return CPU_BIND_THREADS;
    if (request->hint != HINT_NONE || request->tasks_per_core == 1)
        return CPU_BIND_CORES;
    if (wanted == sockets && cores == sockets * kind->cores_per_socket)
        return CPU_BIND_SOCKETS;
    if (wanted == cores)
        return CPU_BIND_CORES;
    return wanted == (int64_t)cores * kind->threads_per_core ? CPU_BIND_THREADS : CPU_BIND_NONE;
}

/* Grows a mask to all of `within` in each group of `width` CPUs that it touches. */
static CpuSet widen(const CpuSet *mask, int width, const CpuSet *within)
{
    CpuSet wide = {0};
    for (int cpu = cpuset_next(mask, 0); cpu >= 0; cpu = cpuset_next(mask, cpu)) {
        cpu -= cpu % width;
        for (int end = cpu + width; cpu < end; cpu++)
            cpuset_add(&wide, cpu);
    }
    cpuset_and(&wide, within);
    return wide;
}

static bool bind_listed(const StepShare *share, const Numbering *numbering, const CpuSet *own,
                        GError **error)
{
    const GArray *masks = share->step->cpu_masks;
    for (int i = 0; i < share->task_count; i++) {
        CpuSet *cpus = &share->tasks[i]->cpus;
        numbering_to_abstract(numbering, &g_array_index(masks, CpuSet, i % masks->len), cpus);
        cpuset_and(cpus, own);
        if (cpuset_is_empty(cpus))
            return fail(error, "CPU binding outside of job step allocation");
    }
    return true;
}

bool bind_cpus(const StepShare *share, const Numbering *numbering, GError **error)
{
    const NodeKind *kind = share->kind;
    const Request *request = &share->step->request;
    CpuSet own = cpus_of(kind, &share->cores, kind->threads_per_core);
    CpuBind bind = share->step->cpu_bind ? share->step->cpu_bind : automatic_binding(share);
    if (cpuset_is_empty(&own))
        return true;
    if (bind == CPU_BIND_LISTED)
        return bind_listed(share, numbering, &own, error);
    const int widths[] = {
        [CPU_BIND_NONE] = numbering->cpus,
        [CPU_BIND_THREADS] = 1,
        [CPU_BIND_CORES] = kind->threads_per_core,
        [CPU_BIND_SOCKETS] = kind->threads_per_core * kind->cores_per_socket,
    };
    Dealer dealer = dealer_new(share, threads_in_use(kind, request));
    for (int i = 0; i < share->task_count; i++) {
        CpuSet dealt = deal_task(&dealer, MIN(request->cpus_per_task, numbering->cpus));
        share->tasks[i]->cpus = widen(&dealt, widths[bind], &own);
        if (bind == CPU_BIND_CORES || request->tasks_per_core == 1) {
            CpuSet siblings = widen(&dealt, kind->threads_per_core, &own);
            cpuset_subtract(&dealer.left, &siblings);
        }
    }
    return true;
}
