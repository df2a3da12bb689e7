/* A made-up workload: run times are log-normal, and people submit more by day and on weekdays. */
#include "workloads/capacity.h"
#include "workloads/generate/generate.h"
#include "workloads/generate/rights.h"
#include "workloads/generate/shapes.h"
#include "workloads/storage.h"

#include <math.h>

enum { FIRST_MONDAY = 1767571200 /* 2026-01-05 */, LONGEST_S = 3 * DAY_S };

typedef struct {
    Offer offer;
    const GArray *members;
} Door;

/* One kind of node, with the partitions that lead to it. */
typedef struct {
    GArray *doors;
    double capacity; /* GPUs, or CPUs */
    double busy_s;   /* the work drawn so far, over the capacity */
    bool closed;     /* it has no door, or nobody gets through */
} Pool;

typedef struct {
    const Site *site;
    Trace *trace;
    GRand *dice;
    GArray *pools;
    GPtrArray *members; /* by partition */
} Generator;

static int count_nodes(const Cluster *cluster, const NodeSet *nodes, const NodeKind *kind)
{
    int count = 0;
    NODESET_EACH (node, nodes)
        count += cluster->nodes[node].kind == kind && cluster->nodes[node].state == NODE_UP;
    return count;
}

static Pool open_pool(const Generator *generator, const NodeKind *kind)
{
    const Cluster *cluster = &generator->site->cluster;
    Pool pool = {.doors = g_array_new(false, false, sizeof(Door))};
    g_autoptr(NodeSet) reached = nodeset_new(cluster->node_count);
    for (int i = 0; i < cluster->partition_count; i++) {
        const Partition *partition = &cluster->partitions[i];
        Door door = {{cluster, partition, kind, count_nodes(cluster, partition->nodes, kind)},
                     generator->members->pdata[i]};
        if (partition->state != PARTITION_UP || partition->requires_reservation ||
            !door.members->len || door.offer.nodes < MAX(partition->min_nodes, 1) ||
            !partition->max_nodes)
            continue;
        g_array_append_val(pool.doors, door);
        nodeset_or(reached, partition->nodes);
    }
    pool.capacity = (double)count_nodes(cluster, reached, kind) *
                    (kind->gpus ? kind->gpus : kind_usable_cpus(kind));
    pool.closed = pool.capacity <= 0;
    return pool;
}

static void pool_clear(void *pool)
{
    g_array_unref(((Pool *)pool)->doors);
}

static Pool *least_busy_pool(const Generator *generator)
{
    Pool *least = NULL;
    for (guint i = 0; i < generator->pools->len; i++) {
        Pool *pool = &g_array_index(generator->pools, Pool, i);
        if (!pool->closed && (!least || pool->busy_s < least->busy_s))
            least = pool;
    }
    return least;
}

/* In proportion to their nodes. */
static const Door *draw_door(const Pool *pool, GRand *dice)
{
    const Door *doors = &g_array_index(pool->doors, Door, 0), *chosen = doors;
    int nodes = 0;
    for (guint i = 0; i < pool->doors->len; i++)
        if (g_rand_int_range(dice, 0, nodes += doors[i].offer.nodes) < doors[i].offer.nodes)
            chosen = &doors[i];
    return chosen;
}

/* A few people submit most of the jobs. */
static const Member *draw_member(const Door *door, GRand *dice)
{
    return &g_array_index(door->members, Member,
                          (guint)(pow(g_rand_double(dice), 2) * door->members->len));
}

static double draw_runtime_s(GRand *dice)
{
    const double median_s = 90 * MINUTE_S, spread = 1.5;
    double radius = sqrt(-2 * log(1 - g_rand_double(dice)));
    return median_s * exp(spread * radius * cos(2 * G_PI * g_rand_double(dice)));
}

/* People guess up to four times too high, in round figures. */
static int draw_limit_s(GRand *dice, double runtime_s, int longest_s)
{
    static const int round_minutes[] = {10,  30,  60,   120,  240,
                                        480, 720, 1440, 2880, LONGEST_S / MINUTE_S};
    double guess_s = runtime_s * g_rand_double_range(dice, 1.3, 4);
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(round_minutes) && round_minutes[i] * MINUTE_S < guess_s)
        i++;
    return MIN(round_minutes[i] * MINUTE_S, longest_s);
}

/* Fills in a job, but for its id and times. False if the limits refuse what the dice chose. */
static bool draw_job(Generator *generator, const Pool *pool, Job *job, Totals *totals)
{
    const Door *door = draw_door(pool, generator->dice);
    const Member *member = draw_member(door, generator->dice);
    DrawnShape shape = shape_draw(&door->offer, generator->dice);
    int longest_s = MIN(member_longest_s(member, &shape.totals, shape.gpu_type),
                        door->offer.partition->max_time_s);
    if (!longest_s)
        return false;
    double runtime_s = fmin(draw_runtime_s(generator->dice), LONGEST_S);
    *job = (Job){.request = trace_request(generator->trace, &shape.request),
                 .terms = member->terms,
                 .cancel = TIME_NEVER,
                 .runtime_s = (int)runtime_s,
                 .limit_s = draw_limit_s(generator->dice, runtime_s, longest_s)};
    *totals = shape.totals;
    return true;
}

/* One job or, now and then, an array of small ones. */
static bool add_submission(Generator *generator, Pool *pool, int most, GError **error)
{
    enum { MAX_DRAWS = 2000 };
    GRand *dice = generator->dice;
    Job job;
    Totals totals;
    for (int draws = 0; !draw_job(generator, pool, &job, &totals);)
        if ((pool->closed = ++draws == MAX_DRAWS))
            return true;
    int units = totals.gpus ? totals.gpus : totals.cpus;
    bool is_array =
        totals.nodes == 1 && units * 32.0 <= pool->capacity && g_rand_double(dice) < 0.02;
    int wanted = is_array ? 4 << g_rand_int_range(dice, 0, 4) : 1, count = MIN(wanted, most);
    int64_t number = generator->trace->job_count;
    Job *tasks = trace_extend(generator->trace, count, error);
    for (int i = 0; tasks && i < count; i++) {
        tasks[i] = job;
        tasks[i].id =
            (JobId){.number = number, .task = is_array ? i : NOT_A_PART, .component = NOT_A_PART};
        int runtime_s = (int)(job.runtime_s * g_rand_double_range(dice, 0.7, 1.3)) + 1;
        tasks[i].runtime_s = MIN(runtime_s, job.limit_s);
        tasks[i].outcome = runtime_s < job.limit_s ? JOB_COMPLETED : JOB_TIMEOUT;
        pool->busy_s += (double)units * tasks[i].runtime_s / pool->capacity;
    }
    return tasks;
}

static Time draw_submit(GRand *dice, double span_s)
{
    for (;;) {
        Time time = (Time)(g_rand_double(dice) * span_s);
        double by_hour =
            1 - 0.6 * cos((double)(time % DAY_S - (Time)2 * HOUR_S) * 2 * G_PI / DAY_S);
        double by_day = time / DAY_S % 7 < 5 ? 1 : 0.5;
        if (g_rand_double_range(dice, 0, 1.6) < by_hour * by_day)
            return FIRST_MONDAY + time;
    }
}

/* The time over which the work that was drawn comes to this load. */
static double span_for(const Generator *generator, double load)
{
    double busy_s = 0, open = 0;
    for (guint i = 0; i < generator->pools->len; i++) {
        const Pool *pool = &g_array_index(generator->pools, Pool, i);
        busy_s += pool->busy_s;
        open += pool->busy_s > 0;
    }
    return busy_s / open / load;
}

static bool draw_all(Generator *generator, const Recipe *recipe, GError **error)
{
    Trace *trace = generator->trace;
    while (trace->job_count < recipe->jobs) {
        Pool *pool = least_busy_pool(generator);
        if (!pool)
            return fail(error, "no partition is up, has a node in service, and admits a job of one "
                               "of the site's users");
        if (!add_submission(generator, pool, recipe->jobs - trace->job_count, error))
            return false;
    }
    double span_s = span_for(generator, recipe->load);
    if (span_s > 100.0 * YEAR_S)
        return fail(error, "these jobs would take over a century at this load; ask for fewer");
    for (Job *job = trace->jobs; job < trace->jobs + trace->job_count; job++)
        job->submit = job->id.task > 0 ? job[-1].submit : draw_submit(generator->dice, span_s);
    trace_sort(trace);
    int64_t number = 0;
    for (Job *job = trace->jobs; job < trace->jobs + trace->job_count; job++)
        job->id.number = number += job->id.task <= 0;
    return true;
}

Trace *generate_synthetic(const Site *site, const Recipe *recipe, GError **error)
{
    const Cluster *cluster = &site->cluster;
    g_autoptr(Trace) trace = trace_new();
    g_autoptr(GRand) dice = g_rand_new_with_seed(recipe->seed);
    g_autoptr(GArray) pools = g_array_new(false, false, sizeof(Pool));
    g_array_set_clear_func(pools, pool_clear);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Generator generator = {site, trace, dice, pools, members};
    for (int i = 0; i < cluster->partition_count; i++)
        g_ptr_array_add(members, members_of(site, &cluster->partitions[i], trace));
    for (int i = 0; i < cluster->kind_count; i++) {
        Pool pool = open_pool(&generator, &cluster->kinds[i]);
        g_array_append_val(pools, pool);
    }
    trace->processors = cluster->is_pool ? cluster->kinds[0].cpus : 0;
    return draw_all(&generator, recipe, error) ? g_steal_pointer(&trace) : NULL;
}
