/* gresim explain */
#include "reports/pages/explain.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"

static Status run(const char *const *arguments, GError **error)
{
    g_autoptr(StoredRun) stored = stored_open(arguments[0], error);
    g_autoptr(Document) document = stored ? explain_job(stored, arguments[1], error) : NULL;
    return status_of(document && print_document(document, error));
}

const Command command_explain = {
    .name = "explain",
    .arguments = "RUN.db JOB",
    .summary = "Say why a job waited, and why it ran where it did",
    .details = "Shows the time under each pending reason, the jobs that had to end first, what\n"
               "kept the job off the partition's other nodes, and its cores and GPUs. JOB is an\n"
               "id of the trace, such as 17 or 17_3.\n\n"
               "Example:\n"
               "  gresim explain run.db 17\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .groups = TAKES_JSON,
    .run = run,
};
