/* gresim validate */
#include "reports/analysis/validation.h"
#include "reports/pages/about.h"
#include "sim/cli/options.h"
#include "sim/cli/print.h"

static char *against;
static gboolean from_submit;

static bool validate(const StoredRun *run, const Trace *history, GError **error)
{
    const char *path = run->database->path;
    g_autoptr(Validation) validation = validation_new(run, history, from_submit);
    g_auto(JobScan) scan = stored_jobs(run, ALL_ROWS);
    for (const StoredJob *job; (job = job_scan_next(&scan));)
        validation_add_job(validation, job);
    if (!database_check(run->database, error))
        return false;
    if (!validation_finish(validation))
        return fail(error,
                    "%s has no recorded start of any job of the run; replay an sacct export with "
                    "the column Start, or name one with --against",
                    against ? against : path);
    g_autofree char *name = stored_run_name(run);
    g_autoptr(Document) document = document_new("\"%s\" against history", name);
    About about = about_stored_run(run);
    about_describe(&about, document);
    validation_describe(validation, document);
    validation_describe_partings(validation, document);
    return database_check(run->database, error) && print_document(document, error);
}

static Status run(const char *const *arguments, GError **error)
{
    if (!print_check((const char *[]){arguments[0], against, NULL}, error))
        return STATUS_BAD_INPUT;
    g_autoptr(StoredRun) stored = stored_open(arguments[0], error);
    const char *paths[] = {against, NULL};
    TraceSource source = options_trace_source(paths, NULL);
    g_autoptr(Trace) history = stored && against ? trace_read(&source, error) : NULL;
    return status_of(stored && (history || !against) && validate(stored, history, error));
}

static const GOptionEntry options[] = {
    {"against", 0, 0, G_OPTION_ARG_FILENAME, &against,
     "Take the recorded starts from this trace, by job id", "FILE"},
    {"from-submit", 0, 0, G_OPTION_ARG_NONE, &from_submit, "Count recorded holds as waiting too"},
    {0},
};

const Command command_validate = {
    .name = "validate",
    .arguments = "RUN.db",
    .summary = "Set a run's waits against those that were recorded",
    .details = "Shows mean and p95 wait and the error job by job, by partition and size, and\n"
               "the jobs where run and history first part, with the input that is likely to be\n"
               "missing.\n\n"
               "Example:\n"
               "  gresim validate run.db\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .groups = TAKES_TRACE | TAKES_DOCUMENT | TAKES_JSON | TAKES_FORCE,
    .run = run,
};
