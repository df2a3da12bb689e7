/* gresim sweep */
#include "reports/output.h"
#include "sim/cli/options.h"
#include "sim/cli/plan_options.h"
#include "sim/cli/print.h"
#include "sim/cli/progress.h"
#include "sim/cli/study_options.h"
#include "sim/study/sweep_array.h"
#include "sim/study/sweep_file.h"
#include "sim/study/sweep_page.h"

#include <string.h>

static char **axes, *out, *figure, *script;
static int task = ALL_TASKS;
static gboolean merge;

typedef struct {
    const Sweep *sweep;
    Progress progress;
    int done;
} SweepProgress;

static bool finish_run(void *self, int run, GError **error)
{
    SweepProgress *watcher = self;
    progress_show(&watcher->progress, ++watcher->done, watcher->sweep->run_count);
    return !out || sweep_save_part(watcher->sweep, run, out, error);
}

static bool run_missing(Sweep *sweep, const Inputs *inputs, GError **error)
{
    if (out && !sweep_prepare_parts(out, error))
        return false;
    SweepProgress watcher = {sweep, progress_begin("runs"),
                             sweep->run_count - sweep_missing(sweep)};
    if (watcher.done > 0 && task == ALL_TASKS)
        g_printerr("Resuming: %d of %d runs are done.\n", watcher.done, sweep->run_count);
    SweepWork work = {task, study_options.threads, finish_run, &watcher};
    bool done = sweep_run(sweep, inputs, &work, error);
    progress_end(&watcher.progress);
    return done;
}

static bool run_task(Sweep *sweep, const Inputs *inputs, GError **error)
{
    if (task < 0 || task >= sweep_task_count(sweep))
        return fail(error, "--task %d: this sweep has the tasks 0 to %d", task,
                    sweep_task_count(sweep) - 1);
    sweep_load(sweep, out);
    sweep_load_parts(sweep, out, task);
    return run_missing(sweep, inputs, error);
}

/* This command as it was typed, less --array-script. */
static GPtrArray *task_command(const char *program)
{
    GPtrArray *command = g_ptr_array_new();
    g_ptr_array_add(command, (char *)program);
    for (char **word = shared_options.typed; *word; word++) {
        if (strcmp(*word, "--array-script") == 0 && word[1])
            word++;
        else if (!g_str_has_prefix(*word, "--array-script="))
            g_ptr_array_add(command, *word);
    }
    g_ptr_array_add(command, NULL);
    return command;
}

static bool write_script(const Sweep *sweep, const char *const *traces, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program || !options_may_write(out, traces, error))
        return false;
    g_autoptr(GPtrArray) command = task_command(program);
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *text = sweep_array_script(sweep, folder, (const char **)command->pdata);
    if (!output_save(script, text, shared_options.force, error))
        return false;
    g_autofree char *quoted = g_shell_quote(script);
    g_print("%d runs in %d tasks. Submit them, and merge when all have ended:\n"
            "  sbatch %s\n  sh %s merge\n",
            sweep->run_count, sweep_task_count(sweep), quoted, quoted);
    return true;
}

static bool check_tasks(const Sweep *sweep, GError **error)
{
    g_autofree char *tasks = sweep_missing_tasks(sweep);
    return !*tasks ||
           fail(error,
                "%d of %d runs are missing, from the tasks %s. If those have ended, their "
                "logs say why; run them again with\n  sbatch --array=%s SCRIPT\nA change to "
                "the trace or the configuration makes every task missing.",
                sweep_missing(sweep), sweep->run_count, tasks, tasks);
}

/* A database that already holds this very sweep is only read. */
static bool complete(Sweep *sweep, const Inputs *inputs, const char *const *traces, GError **error)
{
    if (!out)
        return run_missing(sweep, inputs, error);
    sweep_load(sweep, out);
    if (sweep_missing(sweep) == 0 && !shared_options.force)
        return true;
    if (!options_may_write(out, traces, error))
        return false;
    sweep_load_parts(sweep, out, ALL_TASKS);
    return (merge ? check_tasks(sweep, error) : run_missing(sweep, inputs, error)) &&
           sweep_save(sweep, out, shared_options.force, error);
}

static bool print_sweep(const Sweep *sweep, const Measure *measure, const Inputs *inputs,
                        GError **error)
{
    if (isnan(results_interval(NULL, sweep->results, sweep->run_count, measure).mean))
        return fail(error, "no job gives a %s; choose another --figure", measure->text);
    g_autoptr(Document) document = document_new("The %s of each variant", measure->text);
    About about = inputs_about(inputs, sweep->period);
    about.has_reference = true;
    about_describe(&about, document);
    sweep_describe(document, sweep, measure);
    return print_document(document, error);
}

/* Neither the page nor the array script may overwrite the database or a trace. */
static bool check_outputs(const char *const *traces, GError **error)
{
    guint count = g_strv_length((char **)traces);
    g_autofree const char **inputs = g_new0(const char *, count + 2);
    memcpy(inputs, traces, count * sizeof *traces);
    inputs[count] = out;
    return print_check(inputs, error) && print_check_table(sweep_tables, error) &&
           options_may_write(script, inputs, error);
}

static bool check_usage(const char *const *traces, GError **error)
{
    int modes = (script != NULL) + (task != ALL_TASKS) + merge;
    if (modes > 1)
        return fail(error, "give only one of --array-script, --task and --merge");
    if (modes && !out)
        return fail(error, "a job array needs --out SWEEP.db, in a folder that all nodes see");
    if (script && g_strv_contains(traces, "-"))
        return fail(error, "a job array cannot read standard input; save the trace in a file");
    return study_options_check(error) && (task != ALL_TASKS || check_outputs(traces, error));
}

static Status run(const char *const *traces, GError **error)
{
    g_auto(Measure) measure = {0};
    g_auto(Inputs) inputs = {0};
    if (!check_usage(traces, error) ||
        !measure_parse(&measure, figure ? figure : "mean wait", error) ||
        !options_read_inputs(&inputs, traces, error))
        return STATUS_BAD_INPUT;
    g_autoptr(RunPlan) plan = options_plan(traces);
    g_autoptr(Sweep) sweep =
        sweep_new(&inputs, plan, axes ? (const char **)axes : (const char *[]){0},
                  study_options.replicates, error);
    if (!sweep)
        return STATUS_BAD_INPUT;
    if (task != ALL_TASKS)
        return status_of(run_task(sweep, &inputs, error));
    if (!sweep_check(sweep, &inputs, &measure, error))
        return STATUS_BAD_INPUT;
    if (script)
        return status_of(write_script(sweep, traces, error));
    return status_of(complete(sweep, &inputs, traces, error) &&
                     print_sweep(sweep, &measure, &inputs, error));
}

static const GOptionEntry options[] = {
    {"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &axes, "One axis of the grid (repeatable)",
     "KEY=A,B,..."},
    {"figure", 0, 0, G_OPTION_ARG_STRING, &figure,
     "What to compare: \"mean wait\" (the default), \"p95 wait in gpu\"", "FIGURE"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Store the results, and resume if interrupted",
     "SWEEP.db"},
    {"array-script", 0, 0, G_OPTION_ARG_FILENAME, &script,
     "Write a Slurm job array that does the runs", "FILE"},
    {"task", 0, 0, G_OPTION_ARG_INT, &task, "Do one task of that array", "N"},
    {"merge", 0, 0, G_OPTION_ARG_NONE, &merge, "Gather its results, or name the missing tasks"},
    {0},
};

const Command command_sweep = {
    .name = "sweep",
    .arguments = "TRACE...",
    .summary = "Run a grid of variants, with replicates, on all cores",
    .details = "KEY is anything that --set takes, or policy, processors, load, load.PARTITION,\n"
               "grow, move-gpus, from, to or defect, which also take the value none. Values that\n"
               "hold commas are separated by |. The first value of each axis makes the reference.\n"
               "With --out, the same command resumes an interrupted sweep, or shows a finished\n"
               "one again.\n\n"
               "Example:\n"
               "  gresim sweep sacct.txt --config /etc/slurm --out sweep.db \\\n"
               "      --vary load=1,1.2,1.4 --vary bf_window=1440,4320 --html sweep.html\n",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .options = options,
    .groups = TAKES_STUDY_GROUPS,
    .overriding_option = "merge", /* the array's script puts it after the whole first command */
    .run = run,
};
