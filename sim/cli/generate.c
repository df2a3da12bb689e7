/* gresim generate */
#include "workloads/generate/generate.h"
#include "reports/output.h"
#include "sim/cli/options.h"
#include "workloads/storage.h"

enum { NOT_GIVEN = INT_MIN, DEFAULT_JOBS = 10000 };

static int jobs = NOT_GIVEN, seed = 1, processors;
static double load = NOT_GIVEN;
static char **sources, *format, *out_path;

static const GOptionEntry options[] = {
    {"jobs", 0, 0, G_OPTION_ARG_INT, &jobs, "How many jobs (10000, or as many as the trace has)",
     "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "Another seed gives other jobs (1)", "N"},
    {"load", 0, 0, G_OPTION_ARG_DOUBLE, &load,
     "Work over capacity (0.8), or a factor on the trace's rate (1)", "X"},
    {"from-trace", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sources, "Resample this trace (repeatable)",
     "FILE"},
    {"processors", 0, 0, G_OPTION_ARG_INT, &processors, "Make jobs for a pool of processors", "N"},
    {"format", 0, 0, G_OPTION_ARG_STRING, &format, "jsonl, sacct or swf (jsonl; swf for a pool)",
     "NAME"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out_path, "Write here instead of standard output",
     "FILE"},
    {0},
};

static bool check_options(GError **error)
{
    if (jobs != NOT_GIVEN && (jobs < 1 || jobs > MAX_JOBS))
        return fail(error, "--jobs must be between 1 and %d", MAX_JOBS);
    if (load != NOT_GIVEN && !(load >= 0.001 && load <= 1000))
        return fail(error, "--load must be between 0.001 and 1000");
    if (processors < 0 || (processors && (shared_options.config || sources)))
        return fail(
            error,
            "--processors takes a positive number, and goes without --config and --from-trace");
    if (!shared_options.config && !processors && !sources)
        return fail(
            error, "say what the jobs are for: --config PATH, --processors N or --from-trace FILE");
    return options_may_write(out_path, (const char *const *)sources, error);
}

static bool save(const Trace *trace, TraceWriter *write, GError **error)
{
    if (!out_path) {
        write(trace, stdout);
        return true;
    }
    g_autoptr(Output) output = output_open(out_path, shared_options.force, error);
    if (output)
        write(trace, output_stream(output));
    return output && output_commit(output, error);
}

static bool generate(const Site *site, const Trace *source, GError **error)
{
    bool for_pool = processors || (source && source->is_swf);
    TraceWriter *write = trace_writer_find(format ? format : for_pool ? "swf" : "jsonl", error);
    if (!write)
        return false;
    Recipe recipe = {
        .jobs = jobs != NOT_GIVEN ? jobs
                : source          ? source->job_count
                                  : DEFAULT_JOBS,
        .seed = seed,
        .load = load != NOT_GIVEN ? load
                : source          ? 1
                                  : 0.8,
    };
    g_autoptr(Trace) trace = source ? generate_resampled(source, &recipe, error)
                                    : generate_synthetic(site, &recipe, error);
    return trace && save(trace, write, error);
}

static Status run(G_GNUC_UNUSED const char *const *arguments, GError **error)
{
    if (!check_options(error))
        return STATUS_BAD_INPUT;
    g_autoptr(Site) site = NULL;
    if ((processors && !(site = site_new_pool(processors, NULL, error))) ||
        (shared_options.config && !(site = options_read_site(error))))
        return STATUS_BAD_INPUT;
    TraceSource where = options_trace_source((const char *const *)sources, site);
    g_autoptr(Trace) source = sources ? trace_read(&where, error) : NULL;
    return status_of((source || !sources) && generate(site, source, error));
}

const Command command_generate = {
    .name = "generate",
    .arguments = "",
    .summary = "Make a workload for a cluster, or resample a trace",
    .details = "With --config, the jobs fit the cluster's nodes, partitions and limits, and offer\n"
               "each kind of node the same load. With --from-trace, whole days of the trace are\n"
               "drawn at random and laid end to end. The same seed gives the same jobs.\n\n"
               "Example:\n"
               "  gresim generate --config /etc/slurm --jobs 50000 --load 0.9 --out busy.jsonl\n"
               "  gresim generate --from-trace sacct.txt --seed 2 --out another-month.jsonl\n",
    .options = options,
    .groups = TAKES_CONFIG | TAKES_TRACE | TAKES_FORCE,
    .run = run,
};
