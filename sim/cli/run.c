/* gresim run */
#include "reports/pages/about.h"
#include "reports/pages/overview.h"
#include "sim/cli/options.h"
#include "sim/cli/plan_options.h"
#include "sim/cli/print.h"
#include "sim/cli/progress.h"
#include "sim/study/replay.h"

static char *out, *name;
static gboolean anonymize;

typedef struct {
    Progress progress;
    int finished, total;
} RunProgress;

static void count_finished(void *self, G_GNUC_UNUSED Time now, G_GNUC_UNUSED const JobRun *run)
{
    RunProgress *watcher = self;
    if (++watcher->finished % 64 == 0)
        progress_show(&watcher->progress, watcher->finished, watcher->total);
}

static bool replay_in_view(Replay *replay, const Setup *setup, GError **error)
{
    RunProgress watcher = {progress_begin("jobs"), .total = setup->trace.job_count};
    Observer observer = {.self = &watcher, .finished = count_finished};
    ReplayOptions options = {
        .finest = setup->site->cluster.gres_types[0] ? BY_GPU_TYPE : BY_PARTITION,
        .watcher = watcher.progress.wanted ? &observer : NULL,
        .store = {.path = out, .replace = shared_options.force, .anonymize = anonymize}};
    bool done = replay_run(replay, setup, &options, error);
    progress_end(&watcher.progress);
    return done;
}

static bool print_replay(const Replay *replay, const Setup *setup, GError **error)
{
    const RunPlan *plan = setup->plan;
    bool is_history = g_strcmp0(plan_value(plan, "policy"), "recorded") == 0;
    g_autoptr(Document) document = document_new("Replay of %s", plan_value(plan, "trace"));
    About about = about_site(setup->site, summary_period(replay->summary));
    about.rules = is_history ? NULL : about.rules;
    about_describe(&about, document);
    overview_find_doubts(document, replay->notes);
    overview_add_summary(document, replay->summary);
    if (!plan_value(plan, "no-check"))
        overview_add_anomalies(document, &replay->anomalies, is_history, out);
    overview_add_notes(document, replay->notes);
    return print_document(document, error);
}

static Status run(const char *const *traces, GError **error)
{
    g_auto(Inputs) inputs = {0};
    if (!options_may_write(out, traces, error) || !options_read_inputs(&inputs, traces, error))
        return STATUS_BAD_INPUT;
    g_autoptr(RunPlan) plan = options_plan(traces);
    if (name && *name)
        plan_add(plan, "name", name);
    g_autoptr(Setup) setup = setup_new(&inputs, plan, 0, error);
    g_auto(Replay) replay = {0};
    return status_of(setup && replay_in_view(&replay, setup, error) &&
                     print_replay(&replay, setup, error));
}

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Store the run in this database", "RUN.db"},
    {"name", 0, 0, G_OPTION_ARG_STRING, &name, "What report and compare call the run", "TEXT"},
    {"anonymize", 0, 0, G_OPTION_ARG_NONE, &anonymize, "Store no name of a user, account or job"},
    {0},
};

const Command command_run = {
    .name = "run",
    .arguments = "TRACE...",
    .summary = "Replay a trace on a cluster and summarise the run",
    .details = "TRACE is an sacct export, JSON Lines or SWF, plain or compressed, or a folder\n"
               "from gresim-collect; - is standard input. An SWF trace without --config runs on\n"
               "a pool of processors. The database appears only when it is complete.\n\n"
               "Example:\n"
               "  gresim run sacct.txt --config /etc/slurm --out run.db\n"
               "  gresim run sacct.txt --config /etc/slurm --load 1.3 --set PriorityWeightAge=0\n",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .options = options,
    .groups = TAKES_CONFIG | TAKES_TRACE | TAKES_PLAN | TAKES_JSON | TAKES_FORCE,
    .run = run,
};
