#include "sim/study/replicate.h"

#include "sim/study/restore.h"
#include "sim/study/trials.h"

/* The options that are not already part of the restored site and jobs. */
static RunPlan *restore_plan(Database *database)
{
    static const char *const names[] = {"policy", "defect", "restart-every", "from", "to"};
    RunPlan *plan = plan_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(GStrv) values = database_option(database, names[i]);
        for (char **value = values; *value; value++)
            plan_add(plan, names[i], *value);
    }
    return plan;
}

static bool keep_summary(G_GNUC_UNUSED void *self, const Trial *trial, Replay *replay,
                         G_GNUC_UNUSED GError **error)
{
    *(void **)trial->owner = g_steal_pointer(&replay->summary);
    return true;
}

static void free_summary(void *summary)
{
    if (summary)
        summary_free(summary);
}

GPtrArray *replicate_stored_run(Database *database, int first_seed, int count, Period period,
                                const Observer *watchers, GError **error)
{
    g_auto(Inputs) inputs = {0};
    if (!(inputs.site = restore_site(database, error)) ||
        !(inputs.trace = restore_trace(database, error)))
        return NULL;
    g_autoptr(RunPlan) plan = restore_plan(database);
    plan_add(plan, "no-check", "yes");

    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(free_summary);
    g_ptr_array_set_size(summaries, count);
    g_autofree Trial *trials = g_new(Trial, count);
    for (int i = 0; i < count; i++)
        trials[i] =
            (Trial){plan, first_seed + i, &summaries->pdata[i], watchers ? &watchers[i] : NULL};
    TrialBatch batch = {
        .inputs = &inputs, .options = {BY_GPU_TYPE, .period = period}, .handler = keep_summary};
    return trials_run(&batch, trials, count, error) ? g_steal_pointer(&summaries) : NULL;
}
