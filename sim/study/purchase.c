/* The search halves the open mixes by cost. A mix that meets the target closes all dearer ones, and
 * one that misses closes those with no more nodes of any type. Schedulers do not always reward more
 * nodes, so the cheaper mixes that were closed untried are then run too, if they are few. */
#include "sim/study/purchase.h"

#include "sim/study/offer_use.h"
#include "sim/study/reference.h"
#include "sim/study/trials.h"

enum { FEW_MIXES = 64 };

typedef struct {
    Purchase *purchase;
    const Inputs *inputs;
    const RunPlan *base;
    const Reference *reference; /* or NULL */
    int tried;
} PurchaseSearch;

static Mix *mix_at(const Purchase *purchase, guint index)
{
    return &g_array_index(purchase->mixes, Mix, index);
}

static int by_cost(const void *a, const void *b)
{
    double first = ((const Mix *)a)->cost, second = ((const Mix *)b)->cost;
    return (first > second) - (first < second);
}

static void clear_mix(void *mix)
{
    g_free(((Mix *)mix)->result);
}

bool purchase_add_target(Purchase *purchase, const char *text, GError **error)
{
    if (purchase->target_count == MAX_TARGETS)
        return fail(error, "a search takes at most %d targets", MAX_TARGETS);
    Target *target = &purchase->targets[purchase->target_count++];
    return measure_parse_target(&target->measure, &target->limit, text, error);
}

static bool list_mixes(Purchase *purchase, GError **error)
{
    int64_t count = 1;
    for (int i = 0; i < purchase->offer_count; i++)
        if ((count *= purchase->offers[i].most + 1) > MAX_MIXES)
            return fail(error, "the offers make more than %d mixes; lower their max=", MAX_MIXES);
    purchase->mixes = g_array_sized_new(FALSE, FALSE, sizeof(Mix), count);
    g_array_set_clear_func(purchase->mixes, clear_mix);
    for (int number = 0; number < count; number++) {
        Mix mix = {0};
        for (int i = 0, rest = number; i < purchase->offer_count; i++) {
            const NodeForSale *offer = &purchase->offers[i];
            mix.counts[i] = rest % (offer->most + 1);
            mix.cost += mix.counts[i] * offer->price;
            rest /= offer->most + 1;
        }
        g_array_append_val(purchase->mixes, mix);
    }
    g_array_sort(purchase->mixes, by_cost);
    return true;
}

static RunPlan *plan_for(const PurchaseSearch *search, const Mix *mix)
{
    RunPlan *plan = plan_new(search->base);
    for (int i = 0; i < search->purchase->offer_count; i++) {
        g_autofree char *override = offer_override(&search->purchase->offers[i], mix->counts[i]);
        if (mix->counts[i])
            plan_add(plan, "set", override);
    }
    return plan;
}

typedef struct {
    Purchase *purchase;
    const Mix *mix;
} Trying;

static bool keep_result(void *self, const Trial *trial, Replay *replay,
                        G_GNUC_UNUSED GError **error)
{
    const Trying *trying = self;
    *(void **)trial->owner = result_of(replay, BY_GPU_TYPE);
    offer_use_credit(trial->watcher->self, trying->purchase, trying->mix, replay->setup,
                     trial->seed);
    return true;
}

static MixResult *add_up(const Purchase *purchase, Result *const *results)
{
    int count = purchase->replicates;
    MixResult *sum = g_new0(MixResult, 1);
    for (int i = 0; i < purchase->target_count; i++) {
        const Measure *measure = &purchase->targets[i].measure;
        const Measure held = measure_of_same_jobs(measure, FIGURE_LIMIT_WAIT);
        const Measure wait = measure_of_same_jobs(measure, FIGURE_MEAN_WAIT);
        sum->values[i] = results_interval(NULL, results, count, measure);
        sum->limit_shares[i] = ratio(results_interval(NULL, results, count, &held).mean,
                                     results_interval(NULL, results, count, &wait).mean);
    }
    results_figures(results, count, sum->figures);
    for (int seed = 0; seed < count; seed++)
        sum->lost_jobs =
            fmax(sum->lost_jobs, result_value(results[seed], &(Measure){FIGURE_LOST_JOBS}));
    return sum;
}

static bool measure_plan(const PurchaseSearch *search, const RunPlan *plan, Mix *mix,
                         GError **error)
{
    Purchase *purchase = search->purchase;
    int count = purchase->replicates;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(result_free);
    g_ptr_array_set_size(results, count);
    g_autofree Trial *trials = g_new(Trial, count);
    g_autofree Observer *watchers = g_new(Observer, count);
    for (int seed = 0; seed < count; seed++) {
        watchers[seed] = offer_use_observer(purchase);
        trials[seed] = (Trial){plan, seed, &results->pdata[seed], &watchers[seed]};
    }
    TrialBatch batch = {
        search->inputs, {BY_GPU_TYPE}, purchase->threads, keep_result, &(Trying){purchase, mix}};
    if (search->reference)
        reference_impose_partitions(search->reference, &batch.options);
    if (trials_run(&batch, trials, count, error))
        mix->result = add_up(purchase, (Result **)results->pdata);
    for (int seed = 0; seed < count; seed++)
        offer_use_free(watchers[seed].self);
    return mix->result != NULL;
}

bool mix_meets(const Purchase *purchase, const Mix *mix, int target)
{
    const Interval *value = &mix->result->values[target];
    return fmax(value->mean, value->high) <= purchase->targets[target].limit;
}

static void judge(PurchaseSearch *search, Mix *mix, int expected)
{
    Purchase *purchase = search->purchase;
    bool keeps_work = mix->result && mix->result->lost_jobs <= purchase->lost_anyway;
    mix->state = keeps_work ? MIX_MEETS : MIX_LOSES_WORK;
    for (int i = 0; keeps_work && i < purchase->target_count; i++)
        if (!mix_meets(purchase, mix, i))
            mix->state = MIX_MISSES;
    if (mix->state == MIX_MEETS && (!purchase->best || mix < purchase->best))
        purchase->best = mix;
    search->tried++;
    if (purchase->tried)
        purchase->tried(purchase->self, search->tried, search->tried + expected);
}

/* The largest mix has shown the plan to be sound, so a smaller one that cannot run lacks nodes that
 * the plan needs, as when it moves jobs to GPUs on offer. */
static void try_mix(PurchaseSearch *search, Mix *mix, int expected)
{
    g_autoptr(RunPlan) plan = plan_for(search, mix);
    measure_plan(search, plan, mix, NULL);
    judge(search, mix, expected);
}

static double lost_today(const PurchaseSearch *search)
{
    Mix today = {0};
    g_autoptr(RunPlan) plan = plan_new(search->base);
    plan_remove(plan, "set");
    plan_remove(plan, "proposal");
    plan_remove(plan, "move-gpus");
    double lost = measure_plan(search, plan, &today, NULL) ? today.result->lost_jobs : 0;
    clear_mix(&today);
    return lost;
}

/* Jobs that even the largest mix loses, as in a partition that is gone, count against no mix. */
static bool try_largest(PurchaseSearch *search, GError **error)
{
    Purchase *purchase = search->purchase;
    Mix *largest = mix_at(purchase, purchase->mixes->len - 1);
    g_autoptr(RunPlan) plan = plan_for(search, largest);
    g_autoptr(Setup) setup = setup_new(search->inputs, plan, 0, error);
    if (!setup || !measure_plan(search, plan, largest, error))
        return false;
    purchase->period = setup->period;
    purchase->notes = notes_new();
    setup_gather_notes(setup, purchase->notes);
    for (int i = 0; i < purchase->target_count; i++)
        if (isnan(largest->result->values[i].mean))
            return fail(
                error,
                "no job gives a %s; a report lists the partitions and GPU types that have jobs",
                purchase->targets[i].measure.text);
    if (largest->result->lost_jobs > 0)
        purchase->lost_anyway = MIN(lost_today(search), largest->result->lost_jobs);
    judge(search, largest, (int)g_bit_storage(purchase->mixes->len));
    return true;
}

static bool is_within(const Mix *mix, const Mix *other)
{
    for (int i = 0; i < MAX_OFFERS; i++)
        if (mix->counts[i] > other->counts[i])
            return false;
    return true;
}

static void close_by(GPtrArray *open, const Mix *tried)
{
    guint kept = 0;
    for (guint i = 0; i < open->len; i++) {
        Mix *mix = open->pdata[i];
        if (tried->state == MIX_MEETS ? mix < tried : !is_within(mix, tried))
            open->pdata[kept++] = mix;
    }
    g_ptr_array_set_size(open, (int)kept);
}

/* Of the cheaper half, the mix that closes the most if it misses. */
static Mix *next_mix(const GPtrArray *open)
{
    Mix *next = NULL;
    int64_t widest = 0;
    for (guint i = 0; i <= open->len / 2; i++) {
        Mix *mix = open->pdata[i];
        int64_t within = 1;
        for (int offer = 0; offer < MAX_OFFERS; offer++)
            within *= mix->counts[offer] + 1;
        if (!next || within > widest) {
            widest = within;
            next = mix;
        }
    }
    return next;
}

static GPtrArray *untried_below(const Purchase *purchase, const Mix *bound)
{
    GPtrArray *mixes = g_ptr_array_new();
    for (guint i = 0; i < purchase->mixes->len && mix_at(purchase, i) != bound; i++)
        if (mix_at(purchase, i)->state == MIX_UNTRIED)
            g_ptr_array_add(mixes, mix_at(purchase, i));
    return mixes;
}

static void narrow_down(PurchaseSearch *search)
{
    g_autoptr(GPtrArray) open = untried_below(search->purchase, NULL);
    close_by(open, mix_at(search->purchase, search->purchase->mixes->len - 1));
    /* The first mix buys nothing. That may be enough, and the report compares the answer with
     * it. */
    for (Mix *mix = mix_at(search->purchase, 0); mix; mix = open->len ? next_mix(open) : NULL) {
        try_mix(search, mix, (int)g_bit_storage(open->len));
        close_by(open, mix);
    }
}

/* A target in a partition is for the jobs that it has without a purchase. NULL if there is no such
 * target, or the plan cannot run without the nodes on offer. */
static Reference *reference_for(const Purchase *purchase, const Inputs *inputs, const RunPlan *base)
{
    for (int i = 0; i < purchase->target_count; i++)
        if (purchase->targets[i].measure.partition)
            return reference_new(inputs, base, false, NULL);
    return NULL;
}

bool purchase_search(Purchase *purchase, const Inputs *inputs, const RunPlan *base, GError **error)
{
    g_autoptr(Reference) reference = reference_for(purchase, inputs, base);
    PurchaseSearch search = {purchase, inputs, base, reference};
    if (!list_mixes(purchase, error) || !try_largest(&search, error))
        return false;
    if (!purchase->exhaustive)
        narrow_down(&search);
    g_autoptr(GPtrArray) rest =
        untried_below(purchase, purchase->exhaustive ? NULL : purchase->best);
    if (purchase->exhaustive || rest->len <= FEW_MIXES)
        for (guint i = 0; i < rest->len; i++)
            try_mix(&search, rest->pdata[i], (int)(rest->len - i - 1));
    return true;
}

void purchase_clear(Purchase *purchase)
{
    for (int i = 0; i < purchase->offer_count; i++) {
        g_free(purchase->offers[i].name);
        g_free(purchase->offers[i].like);
        g_free(purchase->offers[i].attributes);
        g_free(purchase->offers[i].why_unused);
    }
    for (int i = 0; i < purchase->target_count; i++)
        measure_clear(&purchase->targets[i].measure);
    g_clear_pointer(&purchase->notes, notes_free);
    g_clear_pointer(&purchase->mixes, g_array_unref);
}
