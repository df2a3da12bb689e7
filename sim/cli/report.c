/* gresim report */
#include "reports/pages/report.h"
#include "reports/pages/about.h"
#include "reports/pages/drawing.h"
#include "reports/pages/explain.h"
#include "sim/cli/command.h"
#include "sim/cli/print.h"
#include "text/units.h"

static char *job, *node, *at;

static Document *report_node(const StoredRun *stored, GError **error)
{
    Time time = 0;
    if (!parse_integer(at, 0, TIME_NEVER - 1, &time) && !parse_time(at, NULL, &time)) {
        g_autofree char *example = amount_format(CELL_TIME, (double)stored->period.from);
        fail(error, "--at \"%s\" is not a time; try one like %s", at, example);
        return NULL;
    }
    g_autofree char *when = amount_format(CELL_TIME, (double)time);
    g_autoptr(Document) document = document_new("Node %s at %s", node, when);
    About about = about_stored_run(stored);
    about_describe(&about, document);
    return drawing_add_node(document, stored, node, time, print_wants_charts(), error) &&
                   database_check(stored->database, error)
               ? g_steal_pointer(&document)
               : NULL;
}

static bool check_options(const char *const *arguments, GError **error)
{
    if (job && node)
        return fail(error, "choose between --job and --node");
    if (!node != !at)
        return fail(error, "--node and --at go together, as in --node gpu01 --at 2026-01-05T08:00");
    return print_check(arguments, error);
}

static Status run(const char *const *arguments, GError **error)
{
    g_autoptr(StoredRun) stored =
        check_options(arguments, error) ? stored_open(arguments[0], error) : NULL;
    if (!stored)
        return STATUS_BAD_INPUT;
    g_autoptr(Document) document = job    ? explain_placement(stored, job, error)
                                   : node ? report_node(stored, error)
                                          : report_run(stored, print_wants_charts(), error);
    return status_of(document && print_document(document, error));
}

static const GOptionEntry options[] = {
    {"job", 0, 0, G_OPTION_ARG_FILENAME, &job, "Draw this job's cores and GPUs instead", "JOB"},
    {"node", 0, 0, G_OPTION_ARG_FILENAME, &node, "Draw this node's cores and GPUs instead", "NODE"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &at, "The time for --node, in UTC or in seconds", "TIME"},
    {0},
};

const Command command_report = {
    .name = "report",
    .arguments = "RUN.db",
    .summary = "Report a run's waits, utilisation, idle GPUs and placements",
    .details = "The report opens with its findings. --html writes one page that needs no other\n"
               "file; its charts are drawn by gnuplot.\n\n"
               "Example:\n"
               "  gresim report run.db --html report.html\n"
               "  gresim report run.db --table by_account > accounts.csv\n"
               "  gresim report run.db --node gpu01 --at 2026-01-05T08:00\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .groups = TAKES_DOCUMENT | TAKES_JSON | TAKES_FORCE,
    .run = run,
};
