/* gresim test: runs scenario files. */
#include "reports/output.h"
#include "sim/cli/options.h"
#include "sim/cli/print.h"
#include "sim/scenario/scenario.h"

#include <stdio.h>
#include <stdlib.h>

static gboolean print, update;
static char **defects;

static const GOptionEntry options[] = {
    {"print", 0, 0, G_OPTION_ARG_NONE, &print, "Print each scenario with gresim's answers", NULL},
    {"update", 0, 0, G_OPTION_ARG_NONE, &update, "Write gresim's answers into each file", NULL},
    {"defect", 0, 0, G_OPTION_ARG_STRING_ARRAY, &defects,
     "Turn on a fault that Slurm once had (repeatable)", "NAME"},
    {NULL},
};

static bool rewrite(const char *path, const char *text, GError **error)
{
    g_autofree char *target = realpath(path, NULL); /* a link stays a link */
    g_autofree char *old = NULL;
    if (!target || !g_file_test(target, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s is not a file to update; try --print", path);
    if (g_file_get_contents(target, &old, NULL, NULL) && g_str_equal(old, text))
        return true;
    printf("updated %s\n", path);
    return output_save(target, text, true, error);
}

static const Column columns[] = {
    {"file", NULL, CELL_TEXT}, {"difference", NULL, CELL_TEXT}, {NULL}};

/* Adds a row to `results`, whose difference is unknown if the file passes. */
static Status test_file(const char *path, Table *results, GError **error)
{
    g_autoptr(Scenario) scenario = scenario_read(path, error);
    if (!scenario || !scenario_play(scenario, (const char *const *)defects, error))
        return STATUS_BAD_INPUT;
    g_autofree char *text =
        print || update ? scenario_format(scenario) : scenario_difference(scenario);
    if (update)
        return status_of(rewrite(path, text, error));
    table_text(results, path);
    table_text(results, text);
    if (text && !shared_options.json)
        fputs(text, stdout);
    return text && !print ? STATUS_FOUND_FAULT : STATUS_DONE;
}

static bool find_files(const char *const *arguments, GPtrArray *paths, GError **error)
{
    for (; *arguments; arguments++) {
        guint known = paths->len;
        if (!scenario_find(*arguments, paths, error))
            return false;
        if (paths->len == known)
            return fail(error, "%s holds no .scenario file", *arguments);
    }
    return true;
}

static Status run(const char *const *arguments, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (print + update + shared_options.json > 1)
        return status_of(fail(error, "give only one of --print, --update and --json"));
    if (!find_files(arguments, paths, error))
        return STATUS_BAD_INPUT;
    g_autoptr(Document) document = document_new("Scenarios");
    Table *results = document_table(document, "scenarios", LAYOUT_DATA, columns);
    guint failed = 0;
    for (guint i = 0; i < paths->len; i++) {
        Status status = test_file(paths->pdata[i], results, error);
        if (status == STATUS_BAD_INPUT)
            return status;
        failed += status == STATUS_FOUND_FAULT;
    }
    if (shared_options.json && !print_document(document, error))
        return STATUS_BAD_INPUT;
    if (!print && !update && !shared_options.json)
        printf("%u passed, %u failed\n", paths->len - failed, failed);
    return failed ? STATUS_FOUND_FAULT : STATUS_DONE;
}

const Command command_test = {
    .name = "test",
    .arguments = "FILE|DIR...",
    .summary = "Run scenario files and compare the answers",
    .details =
        "A scenario holds a cluster, commands and what each must print. A failure shows the\n"
        "expected lines after \"-\" and gresim's after \"+\".\n\n"
        "Example:\n  gresim test --defect sorted-node-names tests/scenarios/tickets\n",
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .options = options,
    .groups = TAKES_JSON,
    .run = run,
};
