#include "reports/analysis/idle.h"

#include "reports/figures/capacity.h"

enum { MAX_MOMENTS = 32 * CHART_SLICES, MAX_CELLS = 3000000 };
static const double SLIVER = 0.001; /* of a GPU: what is left of sums of shards */

/* What is held of one node at one moment, as the change since the moment before. */
typedef struct {
    float gpus;
    int32_t cpus, mem_mb;
    int8_t closures[CLOSED_COUNT];
} NodeChange;

/* Jobs that want the same of each node. */
typedef struct {
    const char *partition, *gpu_type;
    Resources per_node;
} Shape;

typedef struct {
    Shape shape;
    const NodeSet *suited; /* of GPU nodes */
    double gpus[2];        /* waiting at the moment: in the queue, and held by a limit */
    bool is_listed;
} IdleDemand;

typedef struct {
    int moment;
    bool is_limited;
    IdleDemand *demand;
    double gpus;
} DemandChange;

typedef struct {
    IdleDemand *demand;
    double gpus;
} JobDemand;

struct Idle {
    const StoredRun *run;
    int moment_count, node_count;
    double moments_per_s;
    int *nodes, *slots;  /* the nodes that have GPUs, and each node's place among them or -1 */
    NodeChange *changes; /* by moment, then by slot */
    GHashTable *demands, *suited;
    GArray *jobs, *demand_changes;
};

static guint shape_hash(const void *data)
{
    const Shape *shape = data;
    const Resources *size = &shape->per_node;
    return g_direct_hash(shape->partition) ^ g_direct_hash(shape->gpu_type) ^
           (guint)(int64_t)(size->mem_mb + 7919 * size->cpus + 1000003 * size->gpus);
}

static gboolean shape_equal(const void *a, const void *b)
{
    const Shape *first = a, *second = b;
    return first->partition == second->partition && first->gpu_type == second->gpu_type &&
           first->per_node.cpus == second->per_node.cpus &&
           first->per_node.mem_mb == second->per_node.mem_mb &&
           first->per_node.gpus == second->per_node.gpus;
}

/* The first moment that is not before `time`. Each is the middle of its part of the period. */
static int moment_at(const Idle *idle, Time time)
{
    double moment = ((double)time - (double)idle->run->period.from) * idle->moments_per_s + 0.5;
    return (int)CLAMP(moment, 0, idle->moment_count);
}

static NodeChange *change_at(const Idle *idle, Time time, int slot)
{
    return &idle->changes[(size_t)moment_at(idle, time) * (size_t)idle->node_count + (size_t)slot];
}

Idle *idle_new(const StoredRun *run)
{
    g_autoptr(Idle) idle = g_new(Idle, 1);
    *idle = (Idle){run,
                   .nodes = g_new(int, run->nodes->len),
                   .slots = g_new(int, run->nodes->len),
                   .demands = g_hash_table_new_full(shape_hash, shape_equal, g_free, NULL),
                   .suited = g_hash_table_new_full(shape_hash, shape_equal, g_free, g_free),
                   .jobs = g_array_new(FALSE, TRUE, sizeof(JobDemand)),
                   .demand_changes = g_array_new(FALSE, FALSE, sizeof(DemandChange))};
    for (int node = 0; node < (int)run->nodes->len; node++) {
        idle->slots[node] = stored_node(run, node)->kind->size.gpus > 0 ? idle->node_count : -1;
        if (idle->slots[node] >= 0)
            idle->nodes[idle->node_count++] = node;
    }
    Time span_s = run->period.to - run->period.from;
    if (!idle->node_count || span_s <= 0)
        return NULL;
    int affordable = CLAMP(MAX_CELLS / idle->node_count, CHART_SLICES, MAX_MOMENTS);
    idle->moment_count = (int)MIN(span_s, affordable);
    idle->moments_per_s = idle->moment_count / (double)span_s;
    idle->changes = g_new0(NodeChange, (size_t)(idle->moment_count + 1) * (size_t)idle->node_count);
    for (guint i = 0; i < run->closures->len; i++) {
        const Closure *closure = &g_array_index(run->closures, Closure, i);
        int slot = idle->slots[closure->node];
        if (slot >= 0) {
            change_at(idle, closure->start, slot)->closures[closure->closed]++;
            change_at(idle, closure->end, slot)->closures[closure->closed]--;
        }
    }
    return g_steal_pointer(&idle);
}

void idle_free(Idle *idle)
{
    g_hash_table_unref(idle->demands);
    g_hash_table_unref(idle->suited);
    g_array_unref(idle->jobs);
    g_array_unref(idle->demand_changes);
    g_free(idle->changes);
    g_free(idle->nodes);
    g_free(idle->slots);
    g_free(idle);
}

static void hold(NodeChange *change, const Resources *held, int sign)
{
    change->gpus += (float)(sign * held->gpus);
    change->cpus += sign * (int32_t)held->cpus;
    change->mem_mb += sign * (int32_t)held->mem_mb;
}

void idle_add_share(Idle *idle, const Holding *share)
{
    int slot = idle->slots[share->node];
    if (slot < 0 || moment_at(idle, share->start) == moment_at(idle, share->end))
        return;
    hold(change_at(idle, share->start, slot), &share->held, 1);
    hold(change_at(idle, share->end, slot), &share->held, -1);
}

static const NodeSet *suited_slots(Idle *idle, const Shape *shape)
{
    Shape key = {shape->partition, shape->gpu_type};
    NodeSet *slots = g_hash_table_lookup(idle->suited, &key);
    if (slots)
        return slots;
    slots = nodeset_new(idle->node_count);
    for (int slot = 0; slot < idle->node_count; slot++)
        if (stored_node_suits(idle->run, idle->nodes[slot], key.partition, key.gpu_type))
            nodeset_add(slots, slot);
    g_hash_table_insert(idle->suited, g_memdup(&key, sizeof key), slots);
    return slots;
}

static void add_demand(Idle *idle, JobDemand job, bool is_limited, Time start, Time end)
{
    DemandChange changes[] = {{moment_at(idle, start), is_limited, job.demand, job.gpus},
                              {moment_at(idle, end), is_limited, job.demand, -job.gpus}};
    if (changes[0].moment < changes[1].moment)
        g_array_append_vals(idle->demand_changes, changes, G_N_ELEMENTS(changes));
}

void idle_add_job(Idle *idle, const StoredJob *job)
{
    const JobRecord *record = &job->record;
    g_array_set_size(idle->jobs, idle->jobs->len + 1);
    if (!(record->held.gpus > 0))
        return;
    IdleDemand wanted = {{record->partition, job->asked_gpu_type}};
    resources_add(&wanted.shape.per_node, &record->held, 1.0 / MAX(job->nodes, 1));
    IdleDemand *demand = g_hash_table_lookup(idle->demands, &wanted);
    if (!demand) {
        wanted.suited = suited_slots(idle, &wanted.shape);
        g_hash_table_add(idle->demands, demand = g_memdup(&wanted, sizeof wanted));
    }
    JobDemand own = {demand, record->held.gpus};
    g_array_index(idle->jobs, JobDemand, idle->jobs->len - 1) = own;
    /* History gives no reasons. */
    if (!job->has_reasons && record->start != TIME_NEVER)
        add_demand(idle, own, false, record->eligible, record->start);
}

void idle_add_wait(Idle *idle, int64_t job, const ReasonTime *spent)
{
    if (job < 1 || job > idle->jobs->len || spent->reason->cause == CAUSE_OWN)
        return;
    JobDemand own = g_array_index(idle->jobs, JobDemand, job - 1);
    /* A reason that came and went counts for its part of the time. */
    own.gpus *= fmin(ratio((double)spent->seconds, (double)(spent->last - spent->first)), 1);
    if (own.demand)
        add_demand(idle, own, spent->reason->cause == CAUSE_LIMIT, spent->first, spent->last);
}

/* The cluster at one moment. */
typedef struct {
    NodeChange *held;
    Resources *room;     /* on open nodes */
    double *unexplained; /* their free GPUs that have no cause yet */
    GPtrArray *waiting;  /* of IdleDemand */
    guint next_change;
    double gpus[IDLE_CAUSE_COUNT];
} Moment;

static void advance_nodes(const Idle *idle, Moment *now, int moment)
{
    for (int slot = 0; slot < idle->node_count; slot++) {
        const NodeChange *change = &idle->changes[(size_t)moment * (size_t)idle->node_count + slot];
        const Resources *size = &stored_node(idle->run, idle->nodes[slot])->kind->size;
        NodeChange *held = &now->held[slot];
        hold(held, &(Resources){change->cpus, change->mem_mb, change->gpus}, 1);
        for (int i = 0; i < CLOSED_COUNT; i++)
            held->closures[i] = (int8_t)(held->closures[i] + change->closures[i]);
        double free_gpus = size->gpus - held->gpus;
        now->room[slot] =
            (Resources){size->cpus - held->cpus, size->mem_mb - held->mem_mb, free_gpus};
        now->unexplained[slot] = 0;
        if (free_gpus < SLIVER || held->closures[CLOSED_ABSENT])
            continue;
        if (held->closures[CLOSED_DOWN])
            now->gpus[IDLE_DOWN] += free_gpus;
        else if (held->closures[CLOSED_RESERVED])
            now->gpus[IDLE_RESERVED] += free_gpus;
        else
            now->unexplained[slot] = free_gpus;
    }
}

static void advance_queue(const Idle *idle, Moment *now, int moment)
{
    for (; now->next_change < idle->demand_changes->len; now->next_change++) {
        const DemandChange *change =
            &g_array_index(idle->demand_changes, DemandChange, now->next_change);
        if (change->moment > moment)
            break;
        change->demand->gpus[change->is_limited] += change->gpus;
        if (!change->demand->is_listed)
            g_ptr_array_add(now->waiting, change->demand);
        change->demand->is_listed = true;
    }
    for (guint i = now->waiting->len; i-- > 0;) {
        IdleDemand *demand = now->waiting->pdata[i];
        demand->is_listed = demand->gpus[0] + demand->gpus[1] >= SLIVER;
        if (!demand->is_listed)
            g_ptr_array_remove_index_fast(now->waiting, i);
    }
}

static IdleCause obstacle(const Resources *room, const Resources *wanted)
{
    if (room->gpus + SLIVER < wanted->gpus)
        return IDLE_FRAGMENTED;
    return room->cpus < wanted->cpus || room->mem_mb < wanted->mem_mb ? IDLE_STRANDED : IDLE_HELD;
}

/* Waiting jobs explain no more idle GPUs than they ask for. Returns how many they still may. */
static double explain_gpus(Moment *now, NodeSet *open, const IdleDemand *demand, IdleCause cause,
                           double gpus)
{
    for (int slot = nodeset_next(open, 0); slot >= 0 && gpus >= SLIVER;
         slot = nodeset_next(open, slot + 1)) {
        if (!nodeset_has(demand->suited, slot) ||
            (cause != IDLE_LIMIT && obstacle(&now->room[slot], &demand->shape.per_node) != cause))
            continue;
        double explained = MIN(gpus, now->unexplained[slot]);
        now->unexplained[slot] -= explained;
        now->gpus[cause] += explained;
        gpus -= explained;
        if (now->unexplained[slot] == 0)
            nodeset_remove(open, slot);
    }
    return gpus;
}

static void explain_moment(const Idle *idle, Moment *now)
{
    g_autoptr(NodeSet) open = nodeset_new(idle->node_count);
    for (int slot = 0; slot < idle->node_count; slot++)
        if (now->unexplained[slot] > 0)
            nodeset_add(open, slot);
    g_autofree double *left = g_new0(double, now->waiting->len + 1);
    for (IdleCause cause = IDLE_HELD; cause <= IDLE_LIMIT; cause++) {
        for (guint i = 0; i < now->waiting->len; i++) {
            const IdleDemand *demand = now->waiting->pdata[i];
            if (cause == IDLE_HELD || cause == IDLE_LIMIT)
                left[i] = demand->gpus[cause == IDLE_LIMIT];
            left[i] = explain_gpus(now, open, demand, cause, left[i]);
        }
    }
    NODESET_EACH (slot, open)
        now->gpus[IDLE_NO_DEMAND] += now->unexplained[slot];
}

static int earlier_moment_first(const void *a, const void *b)
{
    return ((const DemandChange *)a)->moment - ((const DemandChange *)b)->moment;
}

/* Fills the slices, and leaves the sums over all moments in `hours`. */
static void sweep_moments(Idle *idle, IdleGpus *found)
{
    g_array_sort(idle->demand_changes, earlier_moment_first);
    g_autofree NodeChange *held = g_new0(NodeChange, idle->node_count);
    g_autofree Resources *room = g_new0(Resources, idle->node_count);
    g_autofree double *unexplained = g_new0(double, idle->node_count);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    Moment now = {held, room, unexplained, waiting};
    found->slice_count = MIN(idle->moment_count, CHART_SLICES);
    for (int slice = 0, first = 0; slice < found->slice_count; slice++) {
        int end = (slice + 1) * idle->moment_count / found->slice_count;
        for (int moment = first; moment < end; moment++) {
            advance_nodes(idle, &now, moment);
            advance_queue(idle, &now, moment);
            explain_moment(idle, &now);
        }
        double middle_s = (first + end) / 2.0 / idle->moments_per_s;
        found->slices[slice].time = floor((double)idle->run->period.from + middle_s);
        for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
            found->slices[slice].gpus[cause] = now.gpus[cause] / (end - first);
            found->hours[cause] += now.gpus[cause];
            now.gpus[cause] = 0;
        }
        first = end;
    }
}

IdleGpus *idle_finish(Idle *idle, double allocated_hours)
{
    const StoredRun *run = idle->run;
    IdleGpus *found = g_new0(IdleGpus, 1);
    found->capacity_hours =
        capacity_seconds(run->capacity, NULL, run->period.from, run->period.to).gpus / HOUR_S;
    found->allocated_hours = allocated_hours;
    found->idle_hours = fmax(found->capacity_hours - allocated_hours, 0);
    sweep_moments(idle, found);
    double *hours = found->hours, sampled = 0;
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        sampled += hours[cause];
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        hours[cause] =
            found->idle_hours * (sampled > 0 ? hours[cause] / sampled : cause == IDLE_NO_DEMAND);
    return found;
}
