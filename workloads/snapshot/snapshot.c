#include "workloads/snapshot/snapshot.h"

#include "text/input.h"
#include "text/units.h"
#include "workloads/snapshot/record.h"

typedef struct {
    Snapshot *snapshot;
    const Cluster *cluster;
    bool knows_affinity;
    int *gpus_dealt;
} SnapshotReader;

/* An administrator or a QOS may have lifted a partition's limits, and the dump would not say. */
static const Qos any_qos = {.name = "",
                            .overrides_time_limit = true,
                            .overrides_max_nodes = true,
                            .overrides_min_nodes = true};

static void held_job_free(void *held)
{
    g_free((Placement *)((HeldJob *)held)->run.placement);
    g_free(held);
}

void snapshot_free(Snapshot *snapshot)
{
    g_ptr_array_unref(snapshot->jobs);
    g_string_chunk_free(snapshot->strings);
    g_free(snapshot);
}

static JobId read_id(const ShownJob *record)
{
    int64_t task;
    if (parse_integer(record_text(record, "ArrayTaskId"), 0, INT32_MAX, &task))
        return (JobId){NULL, record_number(record, "ArrayJobId"), (int)task, NOT_A_PART};
    return (JobId){NULL, record_number(record, "JobId"), NOT_A_PART, NOT_A_PART};
}

static JobState read_state(const ShownJob *record)
{
    static const char *const holding[] = {"RUNNING", "CONFIGURING", "STOPPED", "SIGNALING", NULL};
    const char *state = record_text(record, "JobState");
    if (g_str_equal(state, "PENDING") || !(record->rows->len || *record_text(record, "NodeList")))
        return JOB_PENDING;
    if (g_str_equal(state, "SUSPENDED"))
        return JOB_SUSPENDED;
    return g_strv_contains(holding, state) ? JOB_RUNNING : JOB_COMPLETED;
}

/* The job's totals, where they really differ from the sums over its nodes. Slurm may count a core
 * as anything from one CPU to all its threads, and it rounds memory. */
static Totals read_totals(const ShownJob *record, const Cluster *cluster,
                          const Placement *placement, bool exact)
{
    Totals sum = {.nodes = placement->share_count};
    int cores = 0, threads = 0;
    for (int i = 0; i < placement->share_count; i++) {
        const NodeShare *share = &placement->shares[i];
        const NodeKind *kind = cluster->nodes[share->node].kind;
        cores += coreset_count(&share->cores);
        threads += coreset_count(&share->cores) * kind->threads_per_core;
        sum.cpus += share->cpus;
        sum.mem_mb += share->mem_mb;
        for (int g = share->first_grant; g < share->first_grant + share->grant_count; g++) {
            const GresGrant *grant = &placement->grants[g];
            if (grant->unit < kind->unit_count && is_gpu(kind->units[grant->unit].name))
                sum.gpus += (int)grant->count;
        }
    }
    int64_t mem_mb = record_tres(record, "mem"), gpus = record_tres(record, "gres/gpu");
    int cpus = record_number(record, "NumCPUs"), nodes = record_number(record, "NumNodes");
    if (!exact)
        return sum;
    return (Totals){
        .nodes = nodes ? nodes : sum.nodes,
        .cpus = cpus && (cpus < cores || cpus > threads) ? cpus : sum.cpus,
        .gpus = gpus > sum.gpus ? (int)MIN(gpus, UNLIMITED) : sum.gpus,
        .mem_mb = mem_mb > 0 && ABS(mem_mb - sum.mem_mb) > mem_mb / 100 ? mem_mb : sum.mem_mb,
    };
}

static bool holds_whole_nodes(const Cluster *cluster, const Placement *placement)
{
    for (int i = 0; i < placement->share_count; i++) {
        const NodeKind *kind = cluster->nodes[placement->shares[i].node].kind;
        if (placement->shares[i].cpus < kind->cores - coreset_count(&kind->spec_cores))
            return false;
    }
    return true;
}

/* Drops the options that cannot be checked against what is known of the placement. */
static void temper_request(const SnapshotReader *reader, const ShownJob *record, HeldJob *held,
                           bool exact)
{
    Request *request = &held->request;
    if (!exact)
        *request = (Request){.sharing = request->sharing, .core_spec = request->core_spec};
    if (!reader->knows_affinity)
        request->binding = BINDING_DISABLE;
    /* Some versions print OverSubscribe=NO for a job that merely shares no cores. */
    if (request->sharing == SHARING_EXCLUSIVE && !*record_text(record, "Exclusive") &&
        !holds_whole_nodes(reader->cluster, held->run.placement))
        request->sharing = SHARING_DEFAULT;
}

static bool add_job(SnapshotReader *reader, const ShownJob *record, JobState state, GError **error)
{
    Snapshot *snapshot = reader->snapshot;
    HeldJob *held = g_new0(HeldJob, 1);
    JobRun *run = &held->run;
    g_ptr_array_add(snapshot->jobs, held);
    held->terms.user =
        g_string_chunk_insert_const(snapshot->strings, record_text(record, "UserId"));
    held->terms.licenses =
        g_string_chunk_insert_const(snapshot->strings, record_text(record, "Licenses"));
    held->job = (Job){.id = read_id(record), .request = &held->request, .terms = &held->terms};
    *run = (JobRun){.job = &held->job,
                    .sequence = (int)snapshot->jobs->len - 1,
                    .state = state,
                    .qos = &any_qos};
    if (!parse_time(record_text(record, "StartTime"), NULL, &run->start))
        run->start = TIME_NEVER;
    run->partition = cluster_find_partition(reader->cluster, record_text(record, "Partition"));
    if (!run->partition)
        return fail(error, "the configuration has no partition \"%s\"; is it this cluster's?",
                    record_text(record, "Partition"));

    bool exact;
    record_read_request(record, &held->request);
    run->placement =
        record_placement(record, reader->cluster, &held->request,
                         state == JOB_COMPLETED ? NULL : reader->gpus_dealt, &exact, error);
    if (!run->placement)
        return false;
    snapshot->vague_count += !exact;
    exact &= state != JOB_COMPLETED; /* the rows of a job that has ended no longer show its GRES */
    run->totals = read_totals(record, reader->cluster, run->placement, exact);
    temper_request(reader, record, held, exact);
    return true;
}

static bool read_record(SnapshotReader *reader, GString *text, GError **error)
{
    g_auto(ShownJob) record = record_parse(text->str);
    JobState state = read_state(&record);
    if (!*record_text(&record, "JobState"))
        return fail(error, "the job has no JobState; is the file cut short?");
    return state == JOB_PENDING || add_job(reader, &record, state, error);
}

/* Whatever stands above the first job, such as the command that was typed, is passed over. */
static bool read_records(SnapshotReader *reader, Input *input, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int first_line = 0;
    bool understood = false;
    for (;;) {
        size_t length;
        char *line = input_line(input, &length, error);
        bool begins = line && g_str_has_prefix(g_strchug(line), "JobId=");
        if (*error)
            return false;
        if (first_line && (begins || !line) && !read_record(reader, text, error)) {
            g_prefix_error(error, "%s:%d: ", input_name(input), first_line);
            return false;
        }
        if (!line)
            return understood || fail(error,
                                      "%s has no line that begins with JobId=; give it the "
                                      "output of `scontrol -d show job`",
                                      input_name(input));
        if (begins) {
            first_line = input_line_number(input);
            g_string_truncate(text, 0);
        }
        understood |= begins || strstr(line, "No jobs in the system");
        g_string_append_c(g_string_append(text, line), '\n');
    }
}

Snapshot *snapshot_read(const char *path, const Cluster *cluster, bool knows_affinity,
                        GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;
    g_autoptr(Snapshot) snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){.jobs = g_ptr_array_new_with_free_func(held_job_free),
                           .strings = g_string_chunk_new(4096)};
    g_autofree int *gpus_dealt = g_new0(int, cluster->node_count);
    SnapshotReader reader = {snapshot, cluster, knows_affinity, gpus_dealt};
    GError *problem = NULL;
    if (read_records(&reader, input, &problem))
        return g_steal_pointer(&snapshot);
    g_propagate_error(error, problem);
    return NULL;
}
