/* A made-up workload: run times are log-normal, and people submit more by day and on weekdays. */
#include "workloads/capacity.h"
#include "workloads/generate/generate.h"
#include "workloads/generate/holdings.h"
#include "workloads/generate/rights.h"
#include "workloads/generate/shapes.h"
#include "workloads/storage.h"

#include <math.h>

enum { FIRST_MONDAY = 1767571200 /* 2026-01-05 */, LONGEST_S = 3 * DAY_S };

/* The jobs for one kind of node in one partition. */
typedef struct {
    PartitionNodes offer;
    const GArray *members;
    double own_nodes; /* the offer's, of which one that is in n partitions counts as 1/n */
    double work_s;    /* drawn so far, in seconds of a whole node */
    bool closed;      /* the site accepts none of its jobs */
} Stream;

typedef struct {
    const Site *site;
    Trace *trace;
    GRand *dice;
    GArray *streams;
    Holdings *holdings; /* NULL on a pool of processors */
} Generator;

/* Load is counted in GPUs, or in CPUs on nodes that have none. */
static int load_units(const NodeKind *kind, int gpus, int cpus)
{
    return kind->gpus ? gpus : cpus;
}

static void add_streams(Generator *generator, const Partition *partition, const GArray *members)
{
    const Cluster *cluster = &generator->site->cluster;
    g_autofree int *nodes = g_new0(int, cluster->kind_count);
    NODESET_EACH (node, partition->nodes)
        nodes[cluster->nodes[node].kind - cluster->kinds] += cluster->nodes[node].state == NODE_UP;
    for (int i = 0; members->len && i < cluster->kind_count; i++) {
        Stream stream = {{cluster, partition, &cluster->kinds[i], nodes[i]}, members};
        if (nodes[i] >= MAX(partition->min_nodes, 1))
            g_array_append_val(generator->streams, stream);
    }
}

static bool has_node(const Stream *stream, int index)
{
    const Node *node = &stream->offer.cluster->nodes[index];
    return !stream->closed && node->kind == stream->offer.kind && node->state == NODE_UP;
}

static void share_out_nodes(Generator *generator)
{
    g_autofree int *sharers = g_new0(int, generator->site->cluster.node_count);
    EACH_VALUE (Stream, stream, generator->streams)
        NODESET_EACH (node, stream->offer.partition->nodes)
            sharers[node] += has_node(stream, node);
    EACH_VALUE (Stream, stream, generator->streams) {
        stream->own_nodes = 0;
        NODESET_EACH (node, stream->offer.partition->nodes)
            stream->own_nodes += has_node(stream, node) ? 1.0 / sharers[node] : 0;
    }
}

static Stream *least_busy_stream(const Generator *generator)
{
    Stream *least = NULL;
    EACH_VALUE (Stream, stream, generator->streams)
        if (!stream->closed &&
            (!least || stream->work_s * least->own_nodes < least->work_s * stream->own_nodes))
            least = stream;
    return least;
}

/* A few people submit most of the jobs. */
static const Submitter *draw_member(const Stream *stream, GRand *dice)
{
    return &g_array_index(stream->members, Submitter,
                          (guint)(pow(g_rand_double(dice), 2) * stream->members->len));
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

/* Fills in a job, except for its id and times. False if the site refuses the drawn request. */
static bool draw_job(Generator *generator, const Stream *stream, Job *job, Totals *held)
{
    const Submitter *member = draw_member(stream, generator->dice);
    DrawnShape shape = shape_draw(&stream->offer, generator->dice);
    const Request *request = trace_request(generator->trace, &shape.request);
    *held = generator->holdings ? holdings_of(generator->holdings, &stream->offer, request)
                                : shape.totals;
    int as_asked_s = member_longest_s(member, &shape.totals, shape.gpu_type),
        as_held_s = member_longest_s(member, held, shape.gpu_type);
    int longest_s = MIN(MIN(as_asked_s, as_held_s), stream->offer.partition->max_time_s);
    if (!held->nodes || !longest_s)
        return false;
    double runtime_s = fmin(draw_runtime_s(generator->dice), LONGEST_S);
    *job = (Job){.request = request,
                 .terms = member->terms,
                 .cancel = TIME_NEVER,
                 .runtime_s = (int)runtime_s,
                 .limit_s = draw_limit_s(generator->dice, runtime_s, longest_s)};
    return true;
}

static bool draw_accepted_job(Generator *generator, const Stream *stream, Job *job, Totals *held)
{
    enum { MAX_DRAWS = 2000 };
    for (int draws = 0; draws < MAX_DRAWS; draws++)
        if (draw_job(generator, stream, job, held))
            return true;
    return false;
}

/* One job or, now and then, an array of small ones. */
static bool add_submission(Generator *generator, Stream *stream, int most, GError **error)
{
    GRand *dice = generator->dice;
    const NodeKind *kind = stream->offer.kind;
    Job job;
    Totals held;
    if (!draw_accepted_job(generator, stream, &job, &held)) {
        stream->closed = true;
        share_out_nodes(generator);
        return true;
    }
    double nodes_worth = (double)load_units(kind, held.gpus, held.cpus) /
                         load_units(kind, kind->gpus, kind_usable_cpus(kind));
    bool is_array =
        held.nodes == 1 && nodes_worth * 32 <= stream->offer.nodes && g_rand_double(dice) < 0.02;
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
        stream->work_s += nodes_worth * tasks[i].runtime_s;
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
    double work_s = 0, nodes = 0;
    EACH_VALUE (Stream, stream, generator->streams) {
        work_s += stream->work_s;
        nodes += stream->own_nodes;
    }
    return work_s / nodes / load;
}

static bool draw_all(Generator *generator, const Recipe *recipe, GError **error)
{
    Trace *trace = generator->trace;
    while (trace->job_count < recipe->jobs) {
        Stream *stream = least_busy_stream(generator);
        if (!stream)
            return fail(error, "no partition is up, is open to ordinary users, has a node in "
                               "service, and admits a job of one of the site's users");
        if (!add_submission(generator, stream, recipe->jobs - trace->job_count, error))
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
    g_autoptr(GArray) streams = g_array_new(false, false, sizeof(Stream));
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(Holdings) holdings = cluster->is_pool ? NULL : holdings_new(site);
    Generator generator = {site, trace, dice, streams, holdings};
    for (int i = 0; i < cluster->partition_count; i++) {
        g_ptr_array_add(members, members_of(site, &cluster->partitions[i], trace));
        add_streams(&generator, &cluster->partitions[i], members->pdata[i]);
    }
    share_out_nodes(&generator);
    trace->processors = cluster->is_pool ? cluster->kinds[0].cpus : 0;
    return draw_all(&generator, recipe, error) ? g_steal_pointer(&trace) : NULL;
}
