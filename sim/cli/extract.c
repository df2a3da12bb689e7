/* gresim extract: an anomaly of a run as a small scenario. */
#include "sim/extract/extract.h"
#include "reports/output.h"
#include "sim/cli/options.h"

static char *out_path;
static gboolean exact;

static const GOptionEntry options[] = {
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &out_path, "Write the scenario to this file", "FILE"},
    {"exact", 0, 0, G_OPTION_ARG_NONE, &exact,
     "Keep to this anomaly, even if another of its kind is smaller", NULL},
    {NULL},
};

static Status run(const char *const *arguments, GError **error)
{
    if (!options_may_write(out_path, (const char *[]){arguments[0], NULL}, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Database) database = database_open(arguments[0], error);
    g_autofree char *scenario =
        database ? extract_scenario(database, arguments[1], exact, error) : NULL;
    if (!scenario || (out_path && !output_save(out_path, scenario, shared_options.force, error)))
        return STATUS_BAD_INPUT;
    if (!out_path)
        fputs(scenario, stdout);
    return STATUS_DONE;
}

const Command command_extract = {
    .name = "extract",
    .arguments = "RUN.db ANOMALY",
    .summary = "Shrink an anomaly of a run to a small scenario",
    .details = "ANOMALY is an id from the report, or a kind. The scenario has the few nodes and\n"
               "commands that raise it again, and no name of a user, an account or a job.\n\n"
               "Example:\n  gresim extract run.db memory-overcommit --out bug.scenario\n"
               "  gresim test bug.scenario\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .options = options,
    .groups = TAKES_FORCE,
    .run = run,
};
