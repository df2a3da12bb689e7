/* Each file under tests/scenarios is a test, named by its path. */
#include "sim/scenario/scenario.h"
#include "tests/test.h"

static void play_current_file(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = scenario_read(CU_get_current_test()->pName, &error);
    bool played = scenario && scenario_play(scenario, NULL, &error);
    g_autofree char *difference = played ? scenario_difference(scenario) : g_strdup(error->message);
    CHECK_TEXT(difference, NULL);
}

__attribute__((constructor)) static void register_files(void)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    scenario_find("tests/scenarios", paths, NULL);
    for (guint i = 0; i < paths->len; i++)
        test_register("scenario", paths->pdata[i], play_current_file);
}
