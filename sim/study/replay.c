#include "sim/study/replay.h"

#include "sim/study/restore.h"
#include "workloads/sbatch.h"

#include <inttypes.h>

static void store_time(RunPlan *plan, const char *name, Time time)
{
    if (!plan_value(plan, name))
        return;
    g_autofree char *seconds = g_strdup_printf("%" PRId64, time);
    plan_remove(plan, name);
    plan_add(plan, name, seconds);
}

/* With what the plan left to defaults spelt out, since those may change in a later version. */
static void store_plan(Store *store, const Setup *setup)
{
    g_autoptr(RunPlan) plan = plan_new(setup->plan);
    if (!plan_value(plan, "policy"))
        plan_add(plan, "policy", "slurm");
    if (!plan_value(plan, "what-if") && plan_is_what_if(plan))
        plan_add(plan, "what-if", "yes");
    store_time(plan, "from", setup->ctld.from);
    store_time(plan, "to", setup->ctld.to);
    const Choice *choice;
    for (int i = 0; (choice = plan_choice(plan, i)); i++)
        store_add_option(store, choice->name, choice->value);
}

static void store_files(Store *store, const Site *site, const char *prefix)
{
    int count = 0;
    const ConfigFile *files = site_files(site, &count);
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strconcat(prefix, files[i].name, NULL);
        store_add_file(store, name, files[i].text);
    }
}

static Store *open_store(const Setup *setup, StoreOptions options, GError **error)
{
    options.from = setup->ctld.from;
    options.to = setup->ctld.to;
    options.period = setup->period;
    options.format_request = sbatch_format_request;
    Store *store = store_open(&options, setup->site, &setup->trace, error);
    if (!store)
        return NULL;
    store_plan(store, setup);
    store_files(store, setup->site, "");
    if (setup->original)
        store_files(store, setup->original, ORIGINAL_FILE_PREFIX);
    return store;
}

static void observe(Controller *ctld, Observer observer)
{
    controller_observe(ctld, &observer);
}

bool replay_run(Replay *replay, const Setup *setup, const ReplayOptions *options, GError **error)
{
    g_autoptr(Store) store = NULL;
    if (options->store.path && !(store = open_store(setup, options->store, error)))
        return false;
    Controller *ctld = controller_new(setup->site, &setup->ctld);
    *replay = (Replay){
        .setup = setup,
        .ctld = ctld,
        .summary = summary_new(setup->site, options->period.to ? options->period : setup->period,
                               options->finest),
        .notes = {setup->notes, setup->site->notes, setup->trace.notes, controller_notes(ctld)}};

    summary_extend(replay->summary, options->period.to);
    summary_group_as(replay->summary, options->partition_of, options->partition_self);

    g_autoptr(Checker) checker = NULL;
    if (!plan_value(setup->plan, "no-check")) {
        checker = checker_new(setup->site, store ? store_add_anomaly : NULL, store);
        observe(ctld, checker_observer(checker));
    }
    observe(ctld, summary_observer(replay->summary));
    if (store)
        observe(ctld, store_observer(store));
    if (options->watcher)
        observe(ctld, *options->watcher);

    controller_replay(ctld, &setup->trace);

    summary_finish(replay->summary);
    if (checker)
        replay->anomalies = *checker_counts(checker);
    if (!store)
        return true;
    for (const Notes *const *notes = replay->notes; *notes; notes++)
        store_add_notes(store, *notes);
    return store_commit(store, &replay->anomalies, error);
}

void replay_clear(Replay *replay)
{
    g_clear_pointer(&replay->summary, summary_free);
    g_clear_pointer(&replay->ctld, controller_free);
}
