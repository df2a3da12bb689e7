#include "sim/study/sweep.h"

#include "sim/study/digest.h"
#include "sim/study/reference.h"
#include "sim/study/trials.h"

#include "text/words.h"

#include <string.h>

enum { MAX_TASKS = 1000 };

/* Figures by user are not kept: with thousands of users and runs they would fill the database. */
static const Grouping finest = BY_ACCOUNT;

static Variant *variant_new(const Variant *base, const char *key, const char *value)
{
    static const char *const options[] = {"policy", "processors", "load",   "grow", "move-gpus",
                                          "from",   "to",         "defect", NULL};
    g_autofree char *setting = g_strconcat(key, "=", value, NULL);
    Variant *variant = g_new(Variant, 1);
    variant->label = g_strconcat(base->label, *base->label ? ", " : "", setting, NULL);
    variant->values = g_strconcat(base->values, *base->label ? ", " : "", value, NULL);
    variant->plan = plan_new(base->plan);
    if (g_str_has_prefix(key, "load.")) {
        plan_add(variant->plan, "load", setting + strlen("load."));
    } else if (!g_strv_contains(options, key)) {
        plan_add(variant->plan, "set", setting);
    } else if (strcmp(value, "none") != 0) {
        plan_add(variant->plan, key, value);
    }
    return variant;
}

static void variant_free(void *element)
{
    Variant *variant = element;
    g_free(variant->label);
    g_free(variant->values);
    plan_free(variant->plan);
    g_free(variant);
}

/* Whether the variant's last choice takes the place of an earlier one. Loads check themselves. */
static bool replaces_choice(const Variant *variant)
{
    int last = (int)variant->plan->choices->len - 1;
    const Choice *later = last > 0 ? plan_choice(variant->plan, last) : NULL;
    for (int i = 0; i < last; i++) {
        const Choice *earlier = plan_choice(variant->plan, i);
        if (strcmp(earlier->name, later->name) == 0 &&
            (strcmp(later->name, "set") == 0
                 ? setting_replaces(earlier->value, later->value)
                 : word_among(later->name, "policy processors grow from to")))
            return true;
    }
    return false;
}

static bool add_axis(Sweep *sweep, const char *axis, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(axis, "=", 2);
    if (!sides[0] || !sides[1] || !*sides[1])
        return fail(error, "--vary %s: expected KEY=A,B,C, such as load=1,1.2,1.4", axis);
    g_strstrip(sides[0]);
    sweep->moves_jobs |= strcmp(sides[0], "move-gpus") == 0 ||
                         word_among(sides[0], "PartitionName") ||
                         g_regex_match_simple("\\.default$", sides[0], G_REGEX_CASELESS, 0);
    sweep->varies_window |= word_among(sides[0], "from to");
    g_auto(GStrv) values = g_strsplit(sides[1], strchr(sides[1], '|') ? "|" : ",", -1);
    if ((int64_t)sweep->variants->len * g_strv_length(values) * sweep->replicates > MAX_SWEEP_RUNS)
        return fail(error, "the sweep has more than %d runs; vary less", MAX_SWEEP_RUNS);

    g_autoptr(GPtrArray) before = sweep->variants;
    sweep->variants = g_ptr_array_new_with_free_func(variant_free);
    for (guint i = 0; i < before->len; i++)
        for (char **value = values; *value; value++)
            g_ptr_array_add(sweep->variants,
                            variant_new(before->pdata[i], sides[0], g_strstrip(*value)));
    for (int i = 0; i < (int)sweep->variants->len; i++)
        if (replaces_choice(sweep_variant(sweep, i)))
            return fail(error, "--vary %s: %s is given twice; list all its values in one --vary",
                        axis, sides[0]);
    return true;
}

Sweep *sweep_new(const Inputs *inputs, const RunPlan *base, const char *const *axes, int replicates,
                 GError **error)
{
    g_autoptr(Sweep) sweep = g_new0(Sweep, 1);
    sweep->replicates = replicates;
    sweep->notes = notes_new();
    sweep->variants = g_ptr_array_new_with_free_func(variant_free);
    Variant *plain = g_new(Variant, 1);
    *plain = (Variant){g_strdup(*axes ? "" : "as given"), g_strdup(""), plan_new(base)};
    g_ptr_array_add(sweep->variants, plain);
    for (; *axes; axes++)
        if (!add_axis(sweep, *axes, error))
            return NULL;

    sweep->run_count = (int)sweep->variants->len * replicates;
    sweep->results = g_new0(Result *, sweep->run_count);
    sweep->keys = g_new0(char *, sweep->run_count + 1);
    g_autoptr(GChecksum) of_inputs = digest_inputs(inputs);
    /* Every result depends on the reference, so the reference is part of each run's key. */
    g_autofree char *of_reference = digest_plan(of_inputs, sweep_variant(sweep, 0)->plan);
    g_checksum_update(of_inputs, (const guchar *)of_reference, -1);
    g_checksum_update(of_inputs, (const guchar[]){sweep->moves_jobs, sweep->varies_window}, 2);
    for (int run = 0; run < sweep->run_count; run++) {
        g_autofree char *digest =
            digest_plan(of_inputs, sweep_variant(sweep, run / replicates)->plan);
        sweep->keys[run] = g_strdup_printf("%s-%d", digest, run % replicates);
    }
    return g_steal_pointer(&sweep);
}

bool sweep_check(Sweep *sweep, const Inputs *inputs, const Measure *measure, GError **error)
{
    bool measurable = !measure->partition;
    for (int i = 0; i < (int)sweep->variants->len; i++) {
        const Variant *variant = sweep_variant(sweep, i);
        g_autoptr(Setup) setup = setup_new(inputs, variant->plan, 0, error);
        if (!setup) {
            g_prefix_error(error, "variant %s: ", variant->label);
            return false;
        }
        sweep->period = i ? sweep->period : setup->period;
        setup_gather_notes(setup, sweep->notes);
        measurable =
            measurable || cluster_find_partition(&setup->site->cluster, measure->partition);
    }
    return measurable || fail(error, "the cluster has no partition \"%s\"", measure->partition);
}

void sweep_free(Sweep *sweep)
{
    for (int run = 0; run < sweep->run_count; run++)
        result_free(sweep->results[run]);
    g_free(sweep->results);
    g_strfreev(sweep->keys);
    notes_free(sweep->notes);
    g_ptr_array_unref(sweep->variants);
    g_free(sweep);
}

const Variant *sweep_variant(const Sweep *sweep, int index)
{
    return sweep->variants->pdata[index];
}

Result *const *sweep_results(const Sweep *sweep, int variant)
{
    return sweep->results + (ptrdiff_t)variant * sweep->replicates;
}

int sweep_missing(const Sweep *sweep)
{
    int missing = 0;
    for (int run = 0; run < sweep->run_count; run++)
        missing += !sweep->results[run];
    return missing;
}

int sweep_task_count(const Sweep *sweep)
{
    return MIN(sweep->run_count, MAX_TASKS);
}

int sweep_task_of(const Sweep *sweep, int run)
{
    return run % sweep_task_count(sweep);
}

typedef struct {
    Sweep *sweep;
    const SweepWork *work;
} Running;

static bool keep_result(void *self, const Trial *trial, Replay *replay, GError **error)
{
    const Running *running = self;
    Result **result = trial->owner;
    *result = result_of(replay, finest);
    return running->work->finished(running->work->self, (int)(result - running->sweep->results),
                                   error);
}

bool sweep_run(Sweep *sweep, const Inputs *inputs, const SweepWork *work, GError **error)
{
    g_autofree Trial *trials = g_new(Trial, sweep->run_count);
    int count = 0;
    for (int run = 0; run < sweep->run_count; run++)
        if (!sweep->results[run] &&
            (work->task == ALL_TASKS || work->task == sweep_task_of(sweep, run)))
            trials[count++] = (Trial){sweep_variant(sweep, run / sweep->replicates)->plan,
                                      run % sweep->replicates, &sweep->results[run]};
    TrialBatch batch = {inputs, {finest}, work->threads, keep_result, &(Running){sweep, work}};
    if (!count)
        return true;
    g_autoptr(Reference) reference =
        reference_new(inputs, sweep_variant(sweep, 0)->plan, sweep->moves_jobs, error);
    if (!reference)
        return false;
    reference_impose_partitions(reference, &batch.options);
    if (!sweep->varies_window)
        batch.options.period = reference_period(reference);
    return trials_run(&batch, trials, count, error);
}
