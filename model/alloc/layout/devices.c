/* Which devices a job gets, now that it has its cores: first those beside them, in proportion. */
#include "model/alloc/layout/picker.h"

/* After the devices on the job's sockets: those of no socket, any others on its sockets, and
 * then, unless binding is enforced, those elsewhere. */
static bool take_the_rest(GresPicker *picker, const int *used, int64_t missing)
{
    missing -= picker_take(picker, ANYWHERE, missing);
    missing -= picker_take_from(picker, used, NEAR_CORES, missing);
    if (!picker->shape->enforce_binding)
        missing -= picker_take_from(picker, used, FAR_FROM_CORES, missing);
    return !missing;
}

static bool take_per_node(GresPicker *picker)
{
    int64_t missing = picker->asked->per_node - picker->brought_count;
    double per_core = (double)missing / picker->core_count;
    for (int s = 0; s < picker->sockets; s++)
        missing -= picker_take(picker, s, MIN(missing, (int)(picker->cores[s] * per_core)));
    return take_the_rest(picker, picker->cores, missing);
}

/* Every socket with a core of the job counts, and others make up --sockets-per-node. */
static bool take_per_socket(GresPicker *picker)
{
    int64_t per_socket = picker->asked->per_socket;
    int used[MAX_SOCKETS] = {0}, used_count = 0;
    for (int s = 0; s < picker->sockets; s++)
        used_count += used[s] = picker->cores[s] > 0;
    for (int s = 0; s < picker->sockets && used_count < picker->shape->sockets_per_node; s++) {
        int64_t free = 0;
        for (int i = 0; i < picker->unit_count && !used[s]; i++)
            free += picker_free(picker, picker->units[i], s);
        if (free >= per_socket)
            used_count += used[s] = 1;
    }
    int64_t missing = per_socket * used_count - picker->brought_count;
    for (int s = 0; s < picker->sockets; s++)
        missing -= used[s] ? picker_take(picker, s, per_socket - picker->brought[s]) : 0;
    return take_the_rest(picker, used, missing);
}

static bool take_per_task(GresPicker *picker)
{
    int by_socket[MAX_SOCKETS];
    int64_t per_task = picker->asked->per_task;
    int64_t missing = per_task * layout_tasks_by_socket(picker->layout, picker->share, by_socket) -
                      picker->brought_count;
    for (int s = 0; s < picker->sockets; s++)
        missing -= picker_take(picker, s, MIN(missing, per_task * by_socket[s]));
    missing -= picker_take(picker, ANYWHERE, missing);
    for (int s = 0; s < picker->sockets && !picker->shape->enforce_binding; s++)
        missing -= picker_take(picker, s, missing);
    return !missing;
}

/* What is missing, less one for each later node, within the offer and what the cores can feed. */
static int64_t part_of_job_count(const GresPicker *picker, int64_t missing)
{
    const AllocShape *shape = picker->shape;
    const Placement *placement = &picker->layout->placement;
    int64_t offered = picker->offer->gres[picker->asked - shape->gres].count;
    int64_t most = missing - (placement->shares + placement->share_count - picker->share - 1);
    most = most < 0 ? offered : MIN(most, offered);
    if (!shape->tasks_per_gpu && !(picker->asked->is_gpu && shape->cpus_per_gpu))
        return most;
    int threads = threads_in_use(shape, picker->use->kind);
    return MIN(most, picker->core_count * threads / shape_cpus_per_device(shape, picker->asked));
}

/* With Links=, all devices beside the cores are taken, and the worst linked are given back. Only a
 * node that would have none takes one from another socket. */
static int64_t take_near_for_job(GresPicker *picker, int64_t missing)
{
    int64_t most = part_of_job_count(picker, missing) - picker->brought_count, taken = 0;
    if ((picker->brought_all = picker->brought_count && most <= 0))
        return picker->brought_count;
    int64_t wanted = most > 1 && picker->has_links ? UINT16_MAX : MAX(most, 1);
    float per_core = (float)wanted / (float)picker->core_count;
    picker->has_links = false;
    for (int s = 0; s < picker->sockets; s++)
        taken +=
            picker_take(picker, s, MIN(wanted - taken, (int)((float)picker->cores[s] * per_core)));
    taken += picker_take(picker, ANYWHERE, wanted - taken);
    taken += picker_take_from(picker, picker->cores, NEAR_CORES, wanted - taken);
    if (!taken && !picker->shape->enforce_binding)
        taken = picker_take_from(picker, picker->cores, FAR_FROM_CORES, 1);
    return picker->brought_count + picker_keep_best_linked(picker, taken, most);
}

/* Quirk: what a count per job still lacks after each node has given the devices beside its cores
 * comes from any socket, even under enforce-binding. */
static int64_t make_up_count_from_any_socket(GresPicker *picker, int64_t missing)
{
    int64_t taken = 0;
    if (picker->has_links)
        picker_recall_links(picker);
    for (int s = 0; s < picker->sockets; s++)
        taken += picker_take(picker, s, missing - taken);
    return taken + picker_take(picker, ANYWHERE, missing - taken);
}

/* A resource without files is only counted. Returns how much was taken. */
static int64_t take_count(GresPicker *picker, int64_t missing_for_job)
{
    const GresShape *asked = picker->asked;
    const Placement *placement = &picker->layout->placement;
    int by_socket[MAX_SOCKETS], sockets = 0;
    for (int s = 0; s < picker->sockets; s++)
        sockets += picker->cores[s] > 0;
    int64_t wanted = asked->per_node ? asked->per_node : asked->per_socket * sockets, taken = 0;
    if (!wanted && asked->per_task)
        wanted = asked->per_task * layout_tasks_by_socket(picker->layout, picker->share, by_socket);
    else if (!wanted)
        wanted = missing_for_job - (placement->shares + placement->share_count - picker->share - 1);
    for (int i = 0; i < picker->unit_count && taken < wanted; i++) {
        int64_t free = unit_available(picker->use, picker->units[i], asked);
        int64_t count = MIN(free, wanted - taken);
        if (count)
            picker_claim(picker, picker->units[i], count);
        taken += count;
    }
    return taken;
}

/* A job that has restricted cores first gets as many GPUs of their socket as bring that many. */
static void take_for_restricted_cores(GresPicker *picker)
{
    const Question *question = picker->layout->question;
    const NodeKind *kind = picker->use->kind;
    CoreSet cores = question->facts->kinds[kind - question->cluster->kinds].restriction.all;
    coreset_and(&cores, &picker->share->cores);
    GresPicker first = *picker; /* so that its order by links is not handed on */
    for (int s = 0; s < kind->sockets; s++) {
        int gpus = (int)divide_up(cores_on_socket(kind, &cores, s), kind->restricted_cores_per_gpu);
        picker->brought[s] = (int)picker_take(&first, s, gpus);
        picker->brought_count += gpus;
    }
}

static bool is_only_per_job(const GresShape *asked)
{
    return !asked->per_node && !asked->per_socket && !asked->per_task;
}

static bool take_on_node(GresPicker *picker, int g, int64_t *missing)
{
    const GresShape *asked = picker->asked;
    if (!picker->core_count)
        return false;
    if (picker->use->kind->restricted_cores_per_gpu && asked->is_gpu && !picker->shape->takes_all &&
        picker->layout->question->partition->selection.unit != UNIT_SOCKET)
        take_for_restricted_cores(picker);
    if (!picker->offer->gres[g].has_devices)
        *missing -= take_count(picker, *missing);
    else if (asked->is_shared)
        return picker_take_shared(picker);
    else if (is_only_per_job(asked))
        *missing -= take_near_for_job(picker, *missing);
    else
        return (asked->per_node     ? take_per_node
                : asked->per_socket ? take_per_socket
                                    : take_per_task)(picker);
    return true;
}

/* Quirk: a job whose restricted cores bring all the GPUs that each of its nodes may give starts
 * even if those are fewer than its --gpus. */
static bool restricted_cores_waive_gpu_count(const GresPicker *picker)
{
    return picker->brought_all;
}

static bool take_request(JobLayout *layout, int g)
{
    int64_t missing = layout->shape->gres[g].per_job;
    GresPicker picker;
    bool counts_total = false;
    PLACEMENT_EACH (share, &layout->placement) {
        picker_init(&picker, layout, share, g);
        if (!take_on_node(&picker, g, &missing))
            return false;
        counts_total |= missing > 0 && !restricted_cores_waive_gpu_count(&picker);
    }
    if (!counts_total || !is_only_per_job(&layout->shape->gres[g]))
        return true;
    PLACEMENT_EACH (share, &layout->placement)
        if (missing > 0) {
            picker_init(&picker, layout, share, g);
            missing -= picker.offer->gres[g].has_devices
                           ? make_up_count_from_any_socket(&picker, missing)
                           : 0;
        }
    return missing <= 0;
}

static bool cores_hold_tasks(const JobLayout *layout)
{
    int by_socket[MAX_SOCKETS], tasks = 0;
    PLACEMENT_EACH (share, &layout->placement)
        tasks += layout_tasks_by_socket(layout, share, by_socket);
    return tasks >= layout->shape->tasks || layout->shape->overcommit;
}

static bool asks_for(const AllocShape *shape, const char *name)
{
    for (int g = 0; g < shape->gres_count; g++)
        if (shape->gres[g].name == name)
            return true;
    return false;
}

/* An exclusive job gets everything but Flags=explicit, and the GPUs' shards or MPS in place of
 * the GPUs if it asked for those. */
static void claim_whole_node(const AllocShape *shape, const NodeUse *use, GresGrant *claims)
{
    const GresUnit *units = use->kind->units;
    bool wants_shared = false;
    for (int g = 0; g < shape->gres_count; g++)
        wants_shared |= shape->gres[g].is_shared;
    for (int u = 0; u < use->kind->unit_count; u++) {
        bool included = units[u].backing >= 0 ? asks_for(shape, units[u].name)
                                              : !(use->units[u].is_gpu && wants_shared);
        if (included && !units[u].explicit_only)
            claims[u] = (GresGrant){u, units[u].count, claims[u].count ? claims[u].request : -1};
    }
}

/* Grants come in the order of the requests, or of the units on an exclusive node. */
static void grant_claims(JobLayout *layout, NodeShare *share)
{
    const AllocShape *shape = layout->shape;
    const NodeUse *use = layout->question->occupancy[share->node];
    GresGrant *claims = layout->claims + share->first_grant;
    Placement *placement = &layout->placement;
    if (shape->takes_all)
        claim_whole_node(shape, use, claims);
    share->first_grant = placement->grant_count;
    for (int g = 0; g < (shape->takes_all ? 1 : shape->gres_count); g++)
        for (int u = 0; u < use->kind->unit_count; u++)
            if (claims[u].count &&
                (shape->takes_all || claims[u].request == shape->gres[g].request))
                placement->grants[placement->grant_count++] = claims[u];
    share->grant_count = placement->grant_count - share->first_grant;
}

bool layout_pick_devices(JobLayout *layout)
{
    const AllocShape *shape = layout->shape;
    if (!shape->gres_count && !shape->takes_all)
        return true;
    if (shape->has_gres_per_task && !cores_hold_tasks(layout))
        return false;
    /* Until the grants are made, `first_grant` points into the claims. */
    int units = 0;
    PLACEMENT_EACH (share, &layout->placement) {
        share->first_grant = units;
        units += layout_kind(layout, share->node)->unit_count;
    }
    for (int u = 0; u < units; u++)
        layout->claims[u].count = 0;
    for (int g = 0; g < shape->gres_count; g++)
        if (!is_linear(layout->question->cluster) && !take_request(layout, g))
            return false;
    PLACEMENT_EACH (share, &layout->placement)
        grant_claims(layout, share);
    return true;
}
