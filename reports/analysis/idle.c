#include "reports/analysis/idle.h"

#include "reports/analysis/gpu_demand.h"
#include "reports/figures/capacity.h"

enum { MAX_MOMENTS = 32 * CHART_SLICES, MAX_CELLS = 3000000 };

/* What is held of a group's GPUs and of its node at one moment, as the change since the last. */
typedef struct {
    float gpus;
    int32_t cpus, mem_mb;
    int8_t closures[CLOSED_COUNT];
} Held;

/* A group of GPUs at the moment that is being explained. */
typedef struct {
    Held held;
    Resources room;
    double node_room_gpus; /* of any type */
    double unexplained;    /* free GPUs that have no cause yet */
    GArray *reservations;  /* the Times at which those still to come begin, the next last */
    double until_reserved_s;
    double idle_gpus[IDLE_CAUSE_COUNT]; /* added up over the moments of a slice */
} GroupState;

struct Idle {
    const StoredRun *run;
    GpuGroups groups;
    Moments moments;
    GpuDemands *demands;
    Held *changes; /* by moment, then by group */
    GroupState *states;
    double until_any_reserved_s;
    IdleGpus found;
};

static Held *change_at(const Idle *idle, Time time, int group)
{
    return &idle->changes[(size_t)moment_at(&idle->moments, time) * idle->groups.count + group];
}

static GpuHours *hours_of_type(const Idle *idle, int group)
{
    return &idle->found.types[idle->groups.groups[group].type];
}

static double hours_in_period(const Idle *idle, Time start, Time end)
{
    return overlap_s(start, end, idle->run->period.from, idle->run->period.to) / HOUR_S;
}

static void add_closure(Idle *idle, int group, const Closure *closure)
{
    change_at(idle, closure->start, group)->closures[closure->closed]++;
    change_at(idle, closure->end, group)->closures[closure->closed]--;
    if (closure->closed == CLOSED_RESERVED)
        g_array_append_val(idle->states[group].reservations, closure->start);
    if (closure->closed == CLOSED_ABSENT)
        hours_of_type(idle, group)->capacity -=
            idle->groups.groups[group].gpus * hours_in_period(idle, closure->start, closure->end);
}

static int latest_first(const void *a, const void *b)
{
    return (*(const Time *)a < *(const Time *)b) - (*(const Time *)a > *(const Time *)b);
}

static void set_up_groups(Idle *idle)
{
    const GpuGroups *groups = &idle->groups;
    for (int group = 0; group < groups->count; group++) {
        GpuHours *type = hours_of_type(idle, group);
        type->type = groups->types->pdata[groups->groups[group].type];
        type->capacity += groups->groups[group].gpus * hours_in_period(idle, 0, TIME_NEVER);
        idle->states[group].reservations = g_array_new(FALSE, FALSE, sizeof(Time));
    }
    EACH_VALUE (const Closure, closure, idle->run->closures)
        for (int at = groups->first[closure->node]; at < groups->first[closure->node + 1]; at++)
            add_closure(idle, at, closure);
    for (int group = 0; group < groups->count; group++)
        g_array_sort(idle->states[group].reservations, latest_first);
}

Idle *idle_new(const StoredRun *run)
{
    GpuGroups groups;
    gpu_groups_init(&groups, run);
    Time span_s = run->period.to - run->period.from;
    if (!groups.count || span_s <= 0) {
        gpu_groups_clear(&groups);
        return NULL;
    }
    int affordable = CLAMP(MAX_CELLS / groups.count, CHART_SLICES, MAX_MOMENTS);
    int count = (int)MIN(span_s, affordable), type_count = (int)groups.types->len;
    Idle *idle = g_new(Idle, 1);
    *idle = (Idle){run,
                   groups,
                   {run->period.from, count, count / (double)span_s},
                   .changes = g_new0(Held, (size_t)(count + 1) * (size_t)groups.count),
                   .states = g_new0(GroupState, groups.count),
                   .found = {.types = g_new0(GpuHours, type_count), .type_count = type_count}};
    idle->demands = gpu_demands_new(&idle->groups, idle->moments);
    set_up_groups(idle);
    return idle;
}

void idle_free(Idle *idle)
{
    for (int group = 0; group < idle->groups.count; group++)
        g_array_unref(idle->states[group].reservations);
    gpu_demands_free(idle->demands);
    gpu_groups_clear(&idle->groups);
    g_free(idle->changes);
    g_free(idle->states);
    g_free(idle->found.types);
    g_free(idle);
}

void idle_add_job(Idle *idle, const StoredJob *job)
{
    gpu_demands_add_job(idle->demands, job);
}

void idle_add_wait(Idle *idle, int64_t job, const ReasonTime *spent)
{
    gpu_demands_add_wait(idle->demands, job, spent);
}

static void hold(Held *sum, const Resources *held, int sign)
{
    sum->gpus += (float)(sign * held->gpus);
    sum->cpus += sign * (int32_t)held->cpus;
    sum->mem_mb += sign * (int32_t)held->mem_mb;
}

void idle_add_share(Idle *idle, const StoredShare *share)
{
    const int *first = &idle->groups.first[share->node];
    for (int group = first[0]; group < first[1]; group++) {
        Resources held = share->held;
        held.gpus = gpu_groups_held(&idle->groups, group, share);
        hours_of_type(idle, group)->allocated +=
            held.gpus * hours_in_period(idle, share->start, share->end);
        hold(change_at(idle, share->start, group), &held, 1);
        hold(change_at(idle, share->end, group), &held, -1);
    }
}

static double until_reserved_s(GArray *starts, double now)
{
    while (starts->len && (double)g_array_index(starts, Time, starts->len - 1) <= now)
        g_array_set_size(starts, starts->len - 1);
    return starts->len ? (double)g_array_index(starts, Time, starts->len - 1) - now : INFINITY;
}

static void advance_group(Idle *idle, int number, int moment)
{
    const GpuGroup *group = &idle->groups.groups[number];
    const Held *change = &idle->changes[(size_t)moment * idle->groups.count + number];
    const Resources *size = &stored_node(idle->run, group->node)->kind->size;
    GroupState *state = &idle->states[number];
    Held *held = &state->held;
    hold(held, &(Resources){change->cpus, change->mem_mb, change->gpus}, 1);
    for (int i = 0; i < CLOSED_COUNT; i++)
        held->closures[i] = (int8_t)(held->closures[i] + change->closures[i]);
    state->until_reserved_s = until_reserved_s(
        state->reservations, (double)idle->moments.from + (moment + 0.5) / idle->moments.per_s);
    idle->until_any_reserved_s = held->closures[CLOSED_RESERVED]
                                     ? 0
                                     : fmin(idle->until_any_reserved_s, state->until_reserved_s);
    double free_gpus = group->gpus - held->gpus;
    state->room = (Resources){size->cpus - held->cpus, size->mem_mb - held->mem_mb, free_gpus};
    state->unexplained = 0;
    if (free_gpus < GPU_SLIVER || held->closures[CLOSED_ABSENT])
        return;
    if (held->closures[CLOSED_DOWN])
        state->idle_gpus[IDLE_DOWN] += free_gpus;
    else if (held->closures[CLOSED_RESERVED])
        state->idle_gpus[IDLE_RESERVED] += free_gpus;
    else
        state->unexplained = free_gpus;
}

/* Returns the groups that have GPUs to be explained. */
static NodeSet *advance_groups(Idle *idle, int moment)
{
    const GpuGroups *groups = &idle->groups;
    NodeSet *open = nodeset_new(groups->count);
    idle->until_any_reserved_s = INFINITY;
    for (int group = 0; group < groups->count; group++)
        advance_group(idle, group, moment);
    for (int group = 0; group < groups->count; group++) {
        GroupState *state = &idle->states[group];
        const int *first = &groups->first[groups->groups[group].node];
        state->node_room_gpus = 0;
        for (int other = first[0]; other < first[1]; other++)
            state->node_room_gpus += idle->states[other].room.gpus;
        if (state->unexplained > 0)
            nodeset_add(open, group);
    }
    return open;
}

/* Why jobs that wait with a reason of this cause leave a group's free GPUs idle. */
static IdleCause obstacle(const Idle *idle, const GroupState *state, const GpuDemand *demand,
                          ReasonCause cause)
{
    const Resources *wanted = &demand->per_node;
    if (cause == CAUSE_LIMIT)
        return IDLE_LIMIT;
    if (demand->limit_s > state->until_reserved_s)
        return IDLE_RESERVED;
    if (cause == CAUSE_NODES)
        return demand->limit_s > idle->until_any_reserved_s ? IDLE_RESERVED : IDLE_DOWN;
    if ((demand->gpu_type ? state->room.gpus : state->node_room_gpus) + GPU_SLIVER < wanted->gpus)
        return IDLE_FRAGMENTED;
    if (state->room.cpus < wanted->cpus || state->room.mem_mb < wanted->mem_mb)
        return IDLE_STRANDED;
    return cause == CAUSE_SCHEDULER ? IDLE_CAPPED : IDLE_HELD;
}

/* Waiting jobs explain no more idle GPUs than they ask for: `gpus` is how many they still may. */
typedef struct {
    const GpuDemand *demand;
    ReasonCause cause;
    double gpus;
} Claim;

static void explain_gpus(Idle *idle, NodeSet *open, Claim *claim, IdleCause cause)
{
    for (int group = nodeset_next(open, 0); group >= 0 && claim->gpus >= GPU_SLIVER;
         group = nodeset_next(open, group + 1)) {
        GroupState *state = &idle->states[group];
        if (!nodeset_has(claim->demand->suited, group) ||
            obstacle(idle, state, claim->demand, claim->cause) != cause)
            continue;
        double explained = MIN(claim->gpus, state->unexplained);
        state->unexplained -= explained;
        state->idle_gpus[cause] += explained;
        claim->gpus -= explained;
        if (state->unexplained == 0)
            nodeset_remove(open, group);
    }
}

static void explain_moment(Idle *idle, int moment)
{
    g_autoptr(NodeSet) open = advance_groups(idle, moment);
    const GPtrArray *waiting = gpu_demands_at(idle->demands, moment);
    g_autofree Claim *claims = g_new(Claim, (size_t)waiting->len * CAUSE_OWN + 1);
    Claim *end = claims;
    EACH (const GpuDemand, demand, waiting)
        for (ReasonCause cause = 0; cause < CAUSE_OWN; cause++)
            if (demand->gpus[cause] >= GPU_SLIVER)
                *end++ = (Claim){demand, cause, demand->gpus[cause]};
    for (IdleCause cause = 0; cause < IDLE_NO_DEMAND; cause++)
        for (Claim *claim = claims; claim < end; claim++)
            if ((cause == IDLE_LIMIT) == (claim->cause == CAUSE_LIMIT))
                explain_gpus(idle, open, claim, cause);
    NODESET_EACH (group, open)
        idle->states[group].idle_gpus[IDLE_NO_DEMAND] += idle->states[group].unexplained;
}

/* Fills the slices, and leaves each type's sums over all moments in its `causes`. */
static void sweep_moments(Idle *idle)
{
    IdleGpus *found = &idle->found;
    found->slice_count = MIN(idle->moments.count, CHART_SLICES);
    for (int slice = 0, first = 0; slice < found->slice_count; slice++) {
        int end = (slice + 1) * idle->moments.count / found->slice_count;
        for (int moment = first; moment < end; moment++)
            explain_moment(idle, moment);
        double middle_s = (first + end) / 2.0 / idle->moments.per_s;
        found->slices[slice].time = floor((double)idle->moments.from + middle_s);
        for (int group = 0; group < idle->groups.count; group++) {
            double *gpus = idle->states[group].idle_gpus;
            for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
                found->slices[slice].gpus[cause] += gpus[cause] / (end - first);
                hours_of_type(idle, group)->causes[cause] += gpus[cause];
                gpus[cause] = 0;
            }
        }
        first = end;
    }
}

/* The idle hours are exact, and the causes only their proportions. */
static void scale_causes(GpuHours *hours)
{
    double sampled = 0;
    hours->idle = hours->capacity - hours->allocated;
    if (hours->idle < hours->capacity * FIGURE_SLACK)
        hours->idle = 0;
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        sampled += hours->causes[cause];
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        hours->causes[cause] =
            hours->idle * (sampled > 0 ? hours->causes[cause] / sampled : cause == IDLE_NO_DEMAND);
}

const IdleGpus *idle_finish(Idle *idle, double allocated_hours)
{
    IdleGpus *found = &idle->found;
    GpuHours *all = &found->all;
    sweep_moments(idle);
    double placed_hours = 0;
    for (GpuHours *type = found->types; type < found->types + found->type_count; type++) {
        scale_causes(type);
        placed_hours += type->allocated;
        all->capacity += type->capacity;
        for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
            all->causes[cause] += type->causes[cause];
    }
    all->allocated = allocated_hours;
    scale_causes(all);
    if (allocated_hours - placed_hours > allocated_hours / 100)
        found->type_count = 0;
    return found;
}
