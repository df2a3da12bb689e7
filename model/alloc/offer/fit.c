/* Binding a job's tasks to a node's devices: which sockets they come from, and how many cores. */
#include "model/alloc/offer/fit.h"
#include "model/alloc/offer/restricted.h"

/* The node, while one GRES request after another narrows it. */
typedef struct {
    const Fitting *fitting;
    const Shape *shape;
    const NodeKind *kind;
    Offer *offer;
    int threads; /* of each core that the job uses */
    int cpus;
    TaskRange tasks;
    int limit[MAX_SOCKETS]; /* becomes SocketOffer.limit if the node serves */
    int cores;              /* their sum */
    int cores_undropped;    /* the same, but lowered only by drop_barren_cores */
    uint64_t homes;         /* the sockets that the devices come from */
    int least_cores;        /* that binding or CPUs per GPU demand; or UNLIMITED */
    bool cpus_follow_gpus;
} Fit;

/* One GRES request's part in it. */
typedef struct {
    int g;
    const GresShape *asked;
    GresOffer *offered;
    int64_t most; /* that the node should give; 0: any number */
    int cpus_each;
    int64_t count; /* that it can give */
    int home_count;
} Binding;

static bool is_strict(const Fit *fit)
{
    return fit->shape->enforce_binding || fit->fitting->first_pass;
}

static void lower_limit(Fit *fit, int s, int by)
{
    fit->limit[s] -= by;
    fit->cores -= by;
    if (!fit->limit[s])
        fit->offer->sockets[s].cores = 0;
}

static void cap_cpus(Fit *fit, int cores)
{
    fit->cpus = MIN(fit->cpus, cores * fit->threads);
}

/* Of a count per job, what this node may give if each node after it is to get one. */
static int64_t left_for_node(const Fit *fit, const Binding *binding)
{
    const GresShape *asked = binding->asked;
    int64_t missing = asked->per_job - fit->fitting->gres_found[binding->g];
    if (!asked->per_job)
        return 0;
    if (missing > 0) {
        int64_t left = missing - (fit->fitting->nodes_left - 1);
        return left < 0 ? INT64_MAX : left;
    }
    int64_t for_sockets = asked->per_socket * MAX(fit->shape->sockets_per_node, 1);
    return asked->per_node ? asked->per_node : MAX(MAX(for_sockets, asked->per_task), 1);
}

static bool find_most(Fit *fit, Binding *binding)
{
    const GresShape *asked = binding->asked;
    int64_t left = left_for_node(fit, binding), ceiling = binding->offered->ceiling;
    if (asked->per_task && fit->tasks.max != UNLIMITED) {
        if (asked->per_task * fit->tasks.min > left)
            return false;
        left = MIN(left, asked->per_task * fit->tasks.max);
    }
    binding->most = left ? MIN(left, ceiling) : ceiling;
    int64_t least = MAX(asked->per_node, asked->per_socket * MAX(fit->shape->sockets_per_node, 1));
    return !binding->most || binding->most >= least;
}

/* Where tasks and GPUs divide evenly, the first pass looks for each GPU's CPUs on its socket. */
static int guess_cpus_each(const Shape *shape, const GresShape *asked)
{
    if (!shape->tasks || !asked->per_job || asked->is_shared)
        return 0;
    if (shape->tasks % asked->per_job == 0)
        return capped(shape->tasks / asked->per_job * shape->cpus_per_task);
    int64_t per_task = asked->per_job / shape->tasks;
    bool even = asked->per_job % shape->tasks == 0 && shape->cpus_per_task % per_task == 0;
    return even ? (int)(shape->cpus_per_task / per_task) : 0;
}

static void find_cpus_each(Fit *fit, Binding *binding)
{
    const Shape *shape = fit->shape;
    binding->cpus_each = shape_cpus_per_device(shape, binding->asked);
    if (!binding->cpus_each && fit->fitting->first_pass)
        binding->cpus_each = guess_cpus_each(shape, binding->asked);
    else if (binding->cpus_each && binding->asked->is_gpu)
        fit->cpus_follow_gpus |= shape->cpus_per_gpu || !shape->tasks_per_gpu;
}

/* The first pass gives up the cores of a socket without devices, as far as the tasks allow. */
static void drop_barren_cores(Fit *fit, int s)
{
    int64_t needed = divide_up((int64_t)fit->tasks.min * fit->shape->cpus_per_task, fit->threads);
    int dropped = (int)MIN(fit->limit[s], fit->cores_undropped - needed);
    if (dropped <= 0)
        return;
    fit->offer->sockets[s].cores -= dropped;
    lower_limit(fit, s, dropped);
    fit->cores_undropped -= dropped;
    cap_cpus(fit, fit->cores_undropped);
}

static int64_t devices_of_socket(Fit *fit, const Binding *binding, int s)
{
    int *beside = &fit->offer->sockets[s].gres[binding->g];
    int64_t count = *beside;
    if (is_strict(fit) && binding->cpus_each)
        count = MIN(count, fit->limit[s] * fit->threads / binding->cpus_each);
    int64_t in_reach = count + binding->offered->anywhere;
    if (in_reach >= MAX(binding->asked->per_socket, 1))
        return count;
    if (binding->asked->per_socket || fit->shape->enforce_binding) {
        binding->offered->count -= *beside;
        *beside = 0;
    }
    if (fit->fitting->first_pass)
        drop_barren_cores(fit, s);
    return count;
}

static void sort_by_cores(const Fit *fit, int *order)
{
    for (int s = 0; s < fit->kind->sockets; s++) {
        int at = s;
        for (; at && fit->limit[order[at - 1]] < fit->limit[s]; at--)
            order[at] = order[at - 1];
        order[at] = s;
    }
}

/* Takes sockets, those with the most cores first, until they have enough devices. */
static void choose_homes(Fit *fit, Binding *binding)
{
    int order[MAX_SOCKETS];
    sort_by_cores(fit, order);
    int64_t per_node = binding->asked->per_node;
    bool enough = false;
    binding->count = binding->offered->anywhere;
    for (int i = 0; i < fit->kind->sockets; i++) {
        int s = order[i];
        int64_t count = devices_of_socket(fit, binding, s);
        if (is_strict(fit) && !fit->limit[s])
            continue;
        binding->count += count;
        if ((count && !enough) || binding->offered->anywhere) {
            fit->homes |= UINT64_C(1) << s;
            binding->home_count++;
        }
        enough = (binding->most && binding->count >= binding->most) ||
                 (per_node && binding->count >= per_node);
    }
}

static bool limit_devices(const Fit *fit, Binding *binding)
{
    const GresShape *asked = binding->asked;
    if (binding->cpus_each)
        binding->count = MIN(binding->count, fit->cpus / binding->cpus_each);
    if (binding->most)
        binding->count = MIN(binding->count, binding->most);
    if (asked->per_node)
        binding->count = MIN(binding->count, asked->per_node);
    return binding->count >= MAX(MAX(asked->per_node, asked->per_task), 1);
}

/* A task's shares come from one GPU; so do a node's, without MULTIPLE_SHARING_GRES_PJ. This
 * count overlooks that MPS shares one GPU at a time. */
static int64_t tasks_on_shares(const Fit *fit, const GresShape *asked)
{
    int64_t tasks = 0;
    for (int u = 0; u < fit->kind->unit_count; u++) {
        int64_t free = unit_serves(fit->kind, u, asked) ? fit->fitting->use->units[u].free : 0;
        int64_t here = free / asked->per_task;
        if (fit->shape->one_task_per_sharing)
            here = MIN(here, 1);
        bool several = fit->fitting->cluster->selection.multiple_sharing_gres;
        tasks = several ? tasks + here : MAX(tasks, here);
    }
    return tasks;
}

/* Lowers the tasks to what the devices serve, in whole multiples of the least task count. */
static bool match_tasks_to_devices(Fit *fit, Binding *binding)
{
    const Shape *shape = fit->shape;
    const GresShape *asked = binding->asked;
    int64_t tasks = fit->tasks.max;
    if (binding->cpus_each) {
        int64_t cpus = binding->cpus_each * binding->count;
        bool too_few =
            cpus < MAX((int64_t)fit->tasks.min * shape->cpus_per_task, shape->min_cpus_per_node);
        tasks = too_few ? fit->tasks.min : MIN(tasks, cpus / shape->cpus_per_task);
    }
    if (asked->per_task) {
        int64_t served =
            asked->is_shared ? tasks_on_shares(fit, asked) : binding->count / asked->per_task;
        tasks = MIN(tasks, served);
        if (!asked->per_node)
            binding->count = MIN(binding->count, tasks * asked->per_task);
    }
    if (shape->tasks_per_gpu) {
        int64_t devices = MIN(binding->count, tasks / shape->tasks_per_gpu);
        tasks = devices * shape->tasks_per_gpu;
        if (!asked->per_node)
            binding->count = devices;
    }
    fit->tasks.max = (int)(tasks - tasks % fit->tasks.min);
    return fit->tasks.max > 0;
}

static void keep_only_homes(Fit *fit)
{
    for (int s = 0; s < fit->kind->sockets; s++)
        if (!(fit->homes >> s & 1) && fit->offer->sockets[s].cores) {
            lower_limit(fit, s, fit->limit[s]);
            cap_cpus(fit, fit->cores);
        }
}

/* Gives up the lowest restricted cores beyond what the GPUs bring, those away from them first. */
static void drop_restricted(Fit *fit, const Binding *binding)
{
    int per_gpu = fit->kind->restricted_cores_per_gpu;
    if (!per_gpu || !(binding->asked->is_gpu || binding->asked->is_shared))
        return;
    int64_t surplus = restricted_in_offer(fit->kind, fit->offer) - binding->count * per_gpu;
    for (uint64_t is_home = 0; is_home <= 1; is_home++)
        for (int s = 0; s < fit->kind->sockets && surplus > 0; s++) {
            SocketOffer *socket = &fit->offer->sockets[s];
            int dropped = (fit->homes >> s & 1) == is_home
                              ? (int)MIN(restricted_on_socket(socket), surplus)
                              : 0;
            socket->skipped += dropped;
            socket->restricted -= dropped;
            socket->cores -= dropped;
            lower_limit(fit, s, MIN(dropped, fit->limit[s]));
            surplus -= dropped;
        }
    fit->cpus = MAX(fit->cpus, fit->cores * fit->threads);
}

/* Lowers the tasks to what the cores hold, and returns the cores that they need. If not even the
 * least count fits, Slurm carries on with one task fewer, and mistakes its CPUs for cores. */
static int64_t match_tasks_to_cores(Fit *fit, Binding *binding)
{
    const Shape *shape = fit->shape;
    const GresShape *asked = binding->asked;
    int64_t task_cpus = shape->cpus_per_task;
    if (shape_tasks_per_core(shape, fit->fitting->cluster) == 1)
        task_cpus = divide_up(task_cpus, fit->threads) * fit->threads;
    bool devices_follow = !asked->per_node && (asked->per_task || shape->tasks_per_gpu);
    while (fit->tasks.max * task_cpus > (int64_t)fit->cores * fit->threads) {
        /* Each task fewer may cost restricted cores, but only if it costs devices. */
        int64_t held = MAX((int64_t)fit->cores * fit->threads / task_cpus, fit->tasks.min - 1);
        int tasks = fit->tasks.max =
            devices_follow ? fit->tasks.max - 1 : (int)MIN(held, fit->tasks.max - 1);
        if (devices_follow) {
            int64_t devices =
                asked->per_task ? tasks * asked->per_task : tasks / shape->tasks_per_gpu;
            binding->count = MIN(binding->count, devices);
            drop_restricted(fit, binding);
        }
        if (tasks < fit->tasks.min)
            return tasks * task_cpus;
    }
    return divide_up(fit->tasks.max * task_cpus, fit->threads);
}

static int64_t cores_for_devices(Fit *fit, const Binding *binding)
{
    const GresShape *asked = binding->asked;
    int64_t devices = asked->per_node     ? asked->per_node
                      : asked->per_socket ? asked->per_socket * binding->home_count
                      : asked->per_task   ? asked->per_task * fit->tasks.max
                                          : MAX(binding->count, 1);
    fit->tasks.max = (int)MIN(fit->tasks.max, devices * binding->cpus_each);
    return divide_up(devices * binding->cpus_each, fit->threads);
}

/* Takes a core from the fullest home, again and again. Ties go to the lowest socket. */
static void level_homes(Fit *fit, int cores)
{
    while (fit->cores > cores) {
        int top = 0, below = 0, at_top = 0;
        for (int s = 0; s < fit->kind->sockets; s++) {
            int limit = fit->homes >> s & 1 ? fit->limit[s] : 0;
            below = limit == top ? below : MAX(below, MIN(limit, top));
            at_top = limit > top ? 1 : at_top + (limit == top);
            top = MAX(top, limit);
        }
        if (!top)
            return;
        int step = CLAMP((fit->cores - cores) / at_top, 1, top - below);
        for (int s = 0; s < fit->kind->sockets && fit->cores > cores; s++)
            if (fit->homes >> s & 1 && fit->limit[s] == top)
                lower_limit(fit, s, step);
    }
}

/* Gives up spare cores: first those away from the devices, then evenly from beside them. */
static void trim_cores(Fit *fit, const Binding *binding, int cores)
{
    int before = fit->cores;
    for (int s = 0; s < fit->kind->sockets && !is_strict(fit) && fit->cores > cores; s++)
        if (!(fit->homes >> s & 1))
            lower_limit(fit, s, MIN(fit->limit[s], fit->cores - cores));
    if (binding->home_count)
        level_homes(fit, cores);
    if (fit->cores < before)
        cap_cpus(fit, fit->cores);
}

static bool settle_cores(Fit *fit, Binding *binding)
{
    int64_t cores = match_tasks_to_cores(fit, binding);
    if (binding->cpus_each) {
        int64_t for_devices = cores_for_devices(fit, binding);
        cores = MAX(cores, for_devices);
    }
    bool enforced = fit->shape->enforce_binding;
    if (enforced)
        cores = MAX(cores, binding->home_count);
    if (cores > fit->cores || (enforced && cores * fit->threads > fit->cpus))
        return false;
    if (fit->fitting->partition->selection.unit != UNIT_SOCKET)
        trim_cores(fit, binding, (int)cores);
    if (enforced || fit->cpus_follow_gpus)
        fit->least_cores = MIN(fit->least_cores, (int)cores);
    return true;
}

static bool bind(Fit *fit, int g)
{
    Binding binding = {g, &fit->shape->gres[g], &fit->offer->gres[g]};
    GresOffer *offered = binding.offered;
    if (offered->unfitted)
        offered->count = offered->unfitted;
    else if (fit->fitting->first_pass)
        offered->unfitted = offered->count;
    if (!offered->has_devices)
        return true;
    if (!find_most(fit, &binding))
        return false;
    find_cpus_each(fit, &binding);
    choose_homes(fit, &binding);
    if (!limit_devices(fit, &binding) || !match_tasks_to_devices(fit, &binding))
        return false;
    if (is_strict(fit))
        keep_only_homes(fit);
    drop_restricted(fit, &binding);
    if (fit->tasks.max == UNLIMITED)
        return true;
    if (!settle_cores(fit, &binding))
        return false;
    if (binding.cpus_each)
        offered->count = MIN(offered->count, fit->cpus / binding.cpus_each);
    bool served = !binding.cpus_each ||
                  offered->count >= MAX(binding.asked->per_node, binding.asked->per_task);
    offered->count = MIN(offered->count, binding.count);
    return served && fit->tasks.max > 0;
}

/* CPUs beyond the tasks' are given up, unless they are counted by the GPU. */
static int cpus_after_binding(const Fit *fit)
{
    const Shape *shape = fit->shape;
    if (fit->cpus_follow_gpus ||
        (shape->cpus_per_task == 1 && fit->fitting->cluster->selection.one_task_per_core))
        return fit->cpus;
    int64_t for_tasks = (int64_t)fit->tasks.max * shape->cpus_per_task;
    return (int)MIN(fit->cpus, MAX(for_tasks, (int64_t)fit->least_cores * fit->threads));
}

int fit_gres(const Fitting *fitting, Offer *offer)
{
    const Shape *shape = fitting->shape;
    const NodeKind *kind = fitting->use->kind;
    Fit fit = {
        .fitting = fitting,
        .shape = shape,
        .kind = kind,
        .offer = offer,
        .threads = threads_in_use(shape, kind),
        .cpus = offer->cpus,
        .tasks = fit_tasks(fitting, offer),
        .least_cores = UNLIMITED,
    };
    for (int s = 0; s < kind->sockets; s++)
        fit.cores_undropped = fit.cores += fit.limit[s] = offer->sockets[s].cores;
    offer->max_tasks = offer->min_cpus = 0;
    if (!fit.tasks.max)
        return 0;
    for (int g = 0; g < shape->gres_count; g++)
        if (!bind(&fit, g))
            return 0;
    for (int s = 0; s < kind->sockets; s++)
        offer->sockets[s].limit = fit.limit[s];
    if (fit.least_cores == UNLIMITED)
        fit.least_cores = 0;
    offer->max_tasks = fit.tasks.max;
    offer->min_cpus = fit.least_cores * core_use(shape, fitting->cluster, kind).threads;
    return cpus_after_binding(&fit);
}
