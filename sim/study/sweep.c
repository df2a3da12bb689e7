#include "sim/study/sweep.h"

#include "model/version.h"
#include "sim/study/trials.h"

#include <string.h>

enum { MAX_TASKS = 1000 };

/* Users are left out: thousands of them, for each of thousands of runs, would swamp the rest. */
static const Grouping finest = BY_ACCOUNT;

static Variant *variant_new(const Variant *base, const char *key, const char *value)
{
    static const char *const options[] = {"policy", "processors", "load",   "grow", "move-gpus",
                                          "from",   "to",         "defect", NULL};
    g_autofree char *setting = g_strconcat(key, "=", value, NULL);
    Variant *variant = g_new(Variant, 1);
    variant->label = g_strconcat(base->label, *base->label ? ", " : "", setting, NULL);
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
    plan_free(variant->plan);
    g_free(variant);
}

static bool add_axis(Sweep *sweep, const char *axis, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(axis, "=", 2);
    if (!sides[0] || !sides[1] || !*sides[1])
        return fail(error, "--vary %s: expected KEY=A,B,C, such as load=1,1.2,1.4", axis);
    g_auto(GStrv) values = g_strsplit(sides[1], strchr(sides[1], '|') ? "|" : ",", -1);
    if ((int64_t)sweep->variants->len * g_strv_length(values) * sweep->replicates > MAX_SWEEP_RUNS)
        return fail(error, "the sweep has more than %d runs; vary less", MAX_SWEEP_RUNS);

    g_autoptr(GPtrArray) before = sweep->variants;
    sweep->variants = g_ptr_array_new_with_free_func(variant_free);
    for (guint i = 0; i < before->len; i++)
        for (char **value = values; *value; value++)
            g_ptr_array_add(sweep->variants, variant_new(before->pdata[i], g_strstrip(sides[0]),
                                                         g_strstrip(*value)));
    return true;
}

static void digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static bool digest_file(GChecksum *digest, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "a sweep must be able to read its input again, so %s must be a file",
                    path);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (file)
        g_checksum_update(digest, (const guchar *)g_mapped_file_get_contents(file),
                          (gssize)g_mapped_file_get_length(file));
    return file != NULL;
}

static bool names_file(const Choice *choice)
{
    return strcmp(choice->name, "trace") == 0 || strcmp(choice->name, "rewrite") == 0;
}

/* Of what the files hold, wherever they lie. */
static GChecksum *digest_inputs(const Inputs *inputs, const Plan *base, GError **error)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    digest_text(digest, GRESIM_VERSION);
    int count = 0;
    const ConfigFile *files = inputs->site ? site_files(inputs->site, &count) : NULL;
    for (int i = 0; i < count; i++)
        digest_text(digest, files[i].text);
    const Choice *choice;
    for (int i = 0; (choice = plan_choice(base, i)); i++)
        if (names_file(choice) && !digest_file(digest, choice->value, error))
            return NULL;
    return g_steal_pointer(&digest);
}

static char *key_of(const Sweep *sweep, const GChecksum *of_inputs, int run)
{
    g_autoptr(GChecksum) digest = g_checksum_copy(of_inputs);
    const Plan *plan = sweep_variant(sweep, run / sweep->replicates)->plan;
    const Choice *choice;
    for (int i = 0; (choice = plan_choice(plan, i)); i++) {
        if (!names_file(choice) && strcmp(choice->name, "config") != 0) {
            digest_text(digest, choice->name);
            digest_text(digest, choice->value);
        }
    }
    return g_strdup_printf("%.20s-%d", g_checksum_get_string(digest), run % sweep->replicates);
}

static bool try_variants(const Sweep *sweep, const Inputs *inputs, GError **error)
{
    for (int i = 0; i < (int)sweep->variants->len; i++) {
        const Variant *variant = sweep_variant(sweep, i);
        g_autoptr(Setup) setup = setup_new(inputs, variant->plan, 0, error);
        if (!setup) {
            g_prefix_error(error, "variant %s: ", variant->label);
            return false;
        }
    }
    return true;
}

Sweep *sweep_new(const Inputs *inputs, const Plan *base, const char *const *axes, int replicates,
                 GError **error)
{
    g_autoptr(Sweep) sweep = g_new0(Sweep, 1);
    sweep->replicates = replicates;
    sweep->variants = g_ptr_array_new_with_free_func(variant_free);
    Variant *plain = g_new(Variant, 1);
    *plain = (Variant){g_strdup(*axes ? "" : "as given"), plan_new(base)};
    g_ptr_array_add(sweep->variants, plain);
    /* All variants are what-ifs, so that they differ only in what is varied. */
    if (!plan_value(base, "what-if"))
        plan_add(plain->plan, "what-if", "yes");
    for (; *axes; axes++)
        if (!add_axis(sweep, *axes, error))
            return NULL;

    g_autoptr(GChecksum) digest = digest_inputs(inputs, base, error);
    if (!digest || !try_variants(sweep, inputs, error))
        return NULL;
    sweep->run_count = (int)sweep->variants->len * replicates;
    sweep->results = g_new0(Result *, sweep->run_count);
    sweep->keys = g_new0(char *, sweep->run_count + 1);
    for (int run = 0; run < sweep->run_count; run++)
        sweep->keys[run] = key_of(sweep, digest, run);
    return g_steal_pointer(&sweep);
}

void sweep_free(Sweep *sweep)
{
    for (int run = 0; run < sweep->run_count; run++)
        result_free(sweep->results[run]);
    g_free(sweep->results);
    g_strfreev(sweep->keys);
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
    Batch batch = {inputs, finest, work->threads, keep_result, &(Running){sweep, work}};
    return trials_run(&batch, trials, count, error);
}
