/* The rules of a fit that decide on sockets and cores, for one GRES request after another. */
#include "model/alloc/offer/fit.h"
#include "model/alloc/offer/restricted.h"

/* What the requests so far have left of the node. */
typedef struct {
    const Fitting *fitting;
    const AllocShape *shape;
    const NodeKind *kind;
    NodeOffer *offer;
    bool strict; /* only cores beside its devices will do */
    int threads; /* of each core that the job uses */
    TaskRange tasks;
    int cpus;
    int kept[MAX_SOCKETS], cores; /* by socket, those that become cores_if_chosen; and their sum */
    int spare_cores;              /* beyond the least tasks', for drop_cores_without_devices */
    uint64_t required_sockets;    /* those that the devices come from */
    bool cpus_by_gpu;             /* --cpus-per-gpu or DefCpuPerGPU sets its CPUs */
    int least_cores;              /* that enforce-binding or CPUs by the GPU demand; or 0 */
} NodeFit;

/* The devices that one request gets there. */
typedef struct {
    const GresShape *asked;
    int64_t count;
    int sockets;   /* how many they come from */
    int cpus_each; /* or 0 */
} DeviceFit;

static bool is_required(const NodeFit *fit, int s)
{
    return fit->required_sockets >> s & 1;
}

static void give_up(NodeFit *fit, int s, int cores)
{
    fit->cores -= cores;
    if (!(fit->kept[s] -= cores))
        fit->offer->sockets[s].cores = 0;
}

/* The same, where the CPUs go with the cores. */
static void give_up_with_cpus(NodeFit *fit, int s, int cores)
{
    if (cores <= 0)
        return;
    give_up(fit, s, cores);
    fit->cpus = MIN(fit->cpus, fit->cores * fit->threads);
}

static int cores_for_least_tasks(const NodeFit *fit)
{
    return capped(divide_up((int64_t)fit->tasks.min * fit->shape->cpus_per_task, fit->threads));
}

/* Quirk: the first pass gives up a socket that has no device for a request, as far as the least
 * tasks can spare its cores, even if an earlier request's devices are there. */
static void drop_cores_without_devices(NodeFit *fit, int s)
{
    int dropped = MIN(fit->kept[s], fit->spare_cores);
    if (!fit->fitting->first_pass || dropped <= 0)
        return;
    fit->offer->sockets[s].cores -= dropped;
    give_up(fit, s, dropped);
    fit->spare_cores -= dropped;
    fit->cpus = MIN(fit->cpus, (cores_for_least_tasks(fit) + fit->spare_cores) * fit->threads);
}

/* In a strict fit, a socket gives only as many devices as its own cores have the CPUs for. */
static int devices_of_socket(NodeFit *fit, const DeviceFit *devices, int g, int s)
{
    int *beside = &fit->offer->sockets[s].gres[g], count = *beside;
    if (fit->strict && devices->cpus_each)
        count = MIN(count, fit->kept[s] * fit->threads / devices->cpus_each);
    if (count + fit->offer->gres[g].anywhere >= MAX(devices->asked->per_socket, 1))
        return count;
    if (devices->asked->per_socket || fit->shape->enforce_binding) {
        fit->offer->gres[g].count -= *beside;
        *beside = 0;
    }
    drop_cores_without_devices(fit, s);
    return count;
}

/* Rule 4: sockets are required, those with the most cores first, until they have the quota. A
 * device that belongs to no socket makes all of them required. */
static DeviceFit choose_sockets(NodeFit *fit, int g, int64_t quota)
{
    const GresShape *asked = &fit->shape->gres[g];
    int64_t anywhere = fit->offer->gres[g].anywhere;
    DeviceFit devices = {asked, anywhere, 0, fit_cpus_per_device(fit->fitting, asked)};
    int order[MAX_SOCKETS], sockets = fit->kind->sockets;
    order_by_size(fit->kept, sockets, order);
    for (int i = 0; i < sockets; i++) {
        int s = order[i], here = devices_of_socket(fit, &devices, g, s);
        if (fit->strict && !fit->kept[s])
            continue;
        if (anywhere || (here && devices.count < quota)) {
            fit->required_sockets |= UINT64_C(1) << s;
            devices.sockets++;
        }
        devices.count += here;
    }
    devices.count =
        MIN(devices.count, devices.cpus_each ? MIN(quota, fit->cpus / devices.cpus_each) : quota);
    return devices;
}

/* Quirk: on a node with RestrictedCoresPerGPU, a GPU job is credited with the CPUs of all its cores
 * again, whatever limit had lowered them. */
static void restricted_cores_restore_cpus(NodeFit *fit)
{
    fit->cpus = MAX(fit->cpus, fit->cores * fit->threads);
}

/* Rule 6: the lowest restricted cores beyond what the GPUs bring go, those away from them first. */
static void drop_restricted(NodeFit *fit, const DeviceFit *devices)
{
    int per_gpu = fit->kind->restricted_cores_per_gpu;
    if (!per_gpu || !(devices->asked->is_gpu || devices->asked->is_shared))
        return;
    int64_t surplus = restricted_in_offer(fit->kind, fit->offer) - devices->count * per_gpu;
    for (int required = 0; required <= 1; required++)
        for (int s = 0; s < fit->kind->sockets && surplus > 0; s++) {
            SocketOffer *socket = &fit->offer->sockets[s];
            int dropped = is_required(fit, s) == required
                              ? (int)MIN(restricted_on_socket(socket), surplus)
                              : 0;
            socket->skipped += dropped;
            socket->restricted -= dropped;
            socket->cores -= dropped;
            give_up(fit, s, MIN(dropped, fit->kept[s]));
            surplus -= dropped;
        }
    restricted_cores_restore_cpus(fit);
}

/* Quirk: if the cores do not hold even the least tasks, the node still serves, for one task fewer,
 * provided that it has a whole core for each of their CPUs. */
static int64_t settle_for_one_task_fewer(NodeFit *fit, int64_t task_cpus)
{
    fit->tasks.max = fit->tasks.min - 1;
    return fit->tasks.max * task_cpus;
}

/* Rule 7: lowers the tasks to what the cores hold, and returns the cores that they need. A task
 * that goes takes its devices with it, and they their restricted cores. */
static int64_t cores_for_tasks(NodeFit *fit, DeviceFit *devices)
{
    const AllocShape *shape = fit->shape;
    int64_t task_cpus = shape->cpus_per_task;
    if (shape_tasks_per_core(shape, fit->fitting->cluster) == 1)
        task_cpus = divide_up(task_cpus, fit->threads) * fit->threads;
    while (gres_follows_tasks(shape, devices->asked) && fit->tasks.max >= fit->tasks.min &&
           fit->tasks.max * task_cpus > (int64_t)fit->cores * fit->threads) {
        int64_t needed = gres_for_tasks(shape, devices->asked, --fit->tasks.max);
        devices->count = MIN(devices->count, needed);
        drop_restricted(fit, devices);
    }
    fit->tasks.max = (int)MIN(fit->tasks.max, (int64_t)fit->cores * fit->threads / task_cpus);
    return fit->tasks.max < fit->tasks.min ? settle_for_one_task_fewer(fit, task_cpus)
                                           : divide_up(fit->tasks.max * task_cpus, fit->threads);
}

/* Rule 7: the cores for the CPUs that go with the devices. No more tasks run than those CPUs. */
static int64_t cores_for_devices(NodeFit *fit, const DeviceFit *devices)
{
    const GresShape *asked = devices->asked;
    int64_t count = asked->per_node     ? asked->per_node
                    : asked->per_socket ? asked->per_socket * devices->sockets
                    : asked->per_task   ? asked->per_task * fit->tasks.max
                                        : MAX(devices->count, 1);
    fit->tasks.max = (int)MIN(fit->tasks.max, count * devices->cpus_each);
    return divide_up(count * devices->cpus_each, fit->threads);
}

/* Gives up cores of the sockets that are not required, from socket 0 up, until so many are left. */
static void drop_far_cores(NodeFit *fit, int total_to_keep)
{
    for (int s = 0; s < fit->kind->sockets; s++)
        if (!is_required(fit, s))
            give_up_with_cpus(fit, s, MIN(fit->kept[s], fit->cores - total_to_keep));
}

/* Rule 8: then the required socket that has the most gives up a core, the lowest of equals first.
 * The level falls several cores at a time while that cannot take too many. */
static void trim_cores(NodeFit *fit, int cores)
{
    drop_far_cores(fit, cores);
    for (int level = fit->kind->cores_per_socket; fit->cores > cores;) {
        level -= CLAMP((fit->cores - cores) / fit->kind->sockets, 1, level);
        for (int s = 0; s < fit->kind->sockets && fit->cores > cores; s++)
            give_up_with_cpus(fit, s, fit->kept[s] - level);
    }
}

/* Rules 7 and 8. Under enforce-binding, each required socket needs a core. */
static bool size_cores(NodeFit *fit, DeviceFit *devices)
{
    bool enforced = fit->shape->enforce_binding;
    int64_t for_tasks = cores_for_tasks(fit, devices);
    int64_t for_devices = devices->cpus_each ? cores_for_devices(fit, devices) : 0;
    int64_t cores = MAX(MAX(for_tasks, for_devices), enforced ? devices->sockets : 0);
    if (cores > fit->cores || (enforced && cores * fit->threads > fit->cpus))
        return false;
    if (fit->fitting->partition->selection.unit != UNIT_SOCKET)
        trim_cores(fit, (int)cores);
    if ((enforced || fit->cpus_by_gpu) && (!fit->least_cores || cores < fit->least_cores))
        fit->least_cores = (int)cores;
    return true;
}

static bool fit_devices(NodeFit *fit, int g)
{
    const AllocShape *shape = fit->shape;
    const GresShape *asked = &shape->gres[g];
    GresOffer *offered = &fit->offer->gres[g];
    int64_t quota = fit_device_quota(fit->fitting, fit->offer, g, fit->tasks);
    int64_t least = MAX(asked->per_node, asked->per_task);
    if (!quota)
        return false;
    DeviceFit devices = choose_sockets(fit, g, quota);
    if (devices.count < MAX(least, 1) ||
        !(fit->tasks.max = fit_tasks_served(fit->fitting, asked, fit->tasks, &devices.count)))
        return false;
    if (fit->strict) /* all of them */
        drop_far_cores(fit, 0);
    drop_restricted(fit, &devices);
    fit->cpus_by_gpu |=
        asked->is_gpu && (shape->tasks_per_gpu ? shape->cpus_per_gpu : shape_cpus_per_gpu(shape));
    if (fit->tasks.max == UNLIMITED) /* --overcommit without a task count keeps all cores */
        return true;
    if (!size_cores(fit, &devices))
        return false;
    int64_t fed =
        devices.cpus_each ? MIN(offered->count, fit->cpus / devices.cpus_each) : offered->count;
    offered->count = MIN(fed, devices.count);
    return fit->tasks.max && (!devices.cpus_each || fed >= least);
}

/* Rule 9: CPUs beyond the tasks' are given up, unless they are counted by the GPU. */
static int usable_cpus(const NodeFit *fit)
{
    const AllocShape *shape = fit->shape;
    if (fit->cpus_by_gpu ||
        (shape->cpus_per_task == 1 && fit->fitting->cluster->selection.one_task_per_core))
        return fit->cpus;
    int64_t for_tasks = (int64_t)fit->tasks.max * shape->cpus_per_task;
    return (int)MIN(fit->cpus, MAX(for_tasks, (int64_t)fit->least_cores * fit->threads));
}

int fit_gres(const Fitting *fitting, NodeOffer *offer)
{
    const AllocShape *shape = fitting->shape;
    const NodeKind *kind = fitting->use->kind;
    NodeFit fit = {fitting,
                   shape,
                   kind,
                   offer,
                   .strict = shape->enforce_binding || fitting->first_pass,
                   .threads = threads_in_use(shape, kind),
                   .tasks = fit_task_range(fitting, offer),
                   .cpus = offer->cpus};
    for (int s = 0; s < kind->sockets; s++)
        fit.cores += fit.kept[s] = offer->sockets[s].cores;
    fit.spare_cores = fit.cores - cores_for_least_tasks(&fit);
    offer->max_tasks = offer->min_cpus = 0;
    if (!fit.tasks.max)
        return 0;
    for (int g = 0; g < shape->gres_count; g++) {
        GresOffer *offered = &offer->gres[g];
        if (offered->unfitted)
            offered->count = offered->unfitted;
        else if (fitting->first_pass)
            offered->unfitted = offered->count;
        if (offered->has_devices && !fit_devices(&fit, g))
            return 0;
    }
    for (int s = 0; s < kind->sockets; s++)
        offer->sockets[s].cores_if_chosen = fit.kept[s];
    offer->max_tasks = fit.tasks.max;
    offer->min_cpus = fit.least_cores * core_use(shape, fitting->cluster, kind).threads;
    return usable_cpus(&fit);
}
