/* gresim test: runs scenario files. */
#include "sim/cli/command.h"
#include "sim/scenario/scenario.h"

#include <stdio.h>
#include <stdlib.h>

static gboolean print, update;
static char **defects;

static const GOptionEntry options[] = {
    {"print", 0, 0, G_OPTION_ARG_NONE, &print, "Print each scenario with gresim's answers", NULL},
    {"update", 0, 0, G_OPTION_ARG_NONE, &update, "Write gresim's answers into each file", NULL},
    {"defect", 0, 0, G_OPTION_ARG_STRING_ARRAY, &defects, "Turn on a fault that Slurm once had",
     "NAME"},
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
    return g_file_set_contents(target, text, -1, error);
}

static Status test_file(const char *path, GError **error)
{
    g_autoptr(Scenario) scenario = scenario_read(path, error);
    if (!scenario || !scenario_play(scenario, (const char *const *)defects, error))
        return STATUS_BAD_INPUT;
    g_autofree char *text =
        print || update ? scenario_format(scenario) : scenario_difference(scenario);
    if (update)
        return rewrite(path, text, error) ? STATUS_DONE : STATUS_BAD_INPUT;
    if (text)
        fputs(text, stdout);
    return text && !print ? STATUS_FOUND_FAULT : STATUS_DONE;
}

static Status run(const char *const *arguments, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (print && update) {
        fail(error, "give --print or --update, not both");
        return STATUS_BAD_INPUT;
    }
    for (; *arguments; arguments++) {
        guint known = paths->len;
        if (!scenario_find(*arguments, paths, error) ||
            (paths->len == known && !fail(error, "%s holds no .scenario file", *arguments)))
            return STATUS_BAD_INPUT;
    }
    guint failed = 0;
    for (guint i = 0; i < paths->len; i++) {
        Status status = test_file(paths->pdata[i], error);
        if (status == STATUS_BAD_INPUT)
            return status;
        failed += status == STATUS_FOUND_FAULT;
    }
    if (!print && !update)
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
    .run = run,
};
