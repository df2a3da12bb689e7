#include "sim/history/peaks.h"

#include "configs/record.h"
#include "model/check/usage.h"

/* At most sites, the main scheduler or backfill runs within this time. */
enum { SOON_S = 2 * MINUTE_S };

/* What one user, account or group holds under a limit. */
typedef struct {
    Peak *peak;
    const LimitCounter *counter;
    int64_t held;
    Time last_end;
    GHashTable *jobs_on_node; /* for a limit on nodes, which counts a shared node once */
} LimitUse;

typedef struct {
    LimitUse *gauge;
    bool binds;
} UseOfJob;

/* The limits that count a job, as UseOfJob. Either list may be empty. */
typedef struct {
    GArray *running, *submitted;
} UsesOfJob;

/* An attempt, or a job from its submission to its end. */
typedef struct {
    Time submit;
    const GArray *shares;
    const History *held; /* NULL for the latter */
    const Request *request;
} CountedJob;

typedef struct {
    const Site *site;
    PeakFilter *filter;
    void *data;
    Usage *usage;
    GHashTable *associations;            /* see association_key */
    GHashTable *by_terms, *by_limits;    /* -> Shares */
    GHashTable *gauges, *peaks_by_limit; /* the first by LimitCounter */
    GPtrArray *peaks;
    GArray *stays;
    GArray *moments; /* see add_stay */
    Time origin;
} Survey;

static char *association_key(const char *user, const char *account, const char *partition)
{
    g_autofree char *key = g_strjoin("\n", user, account ? account : "", partition, NULL);
    return g_ascii_strdown(key, -1);
}

static void index_associations(Survey *survey)
{
    const Accounts *accounts = &survey->site->accounts;
    for (const Association *at = accounts->associations;
         at < accounts->associations + accounts->association_count; at++)
        for (int by_default = 0; at->user && by_default <= at->is_default; by_default++)
            g_hash_table_insert(
                survey->associations,
                association_key(at->user, by_default ? NULL : at->account, at->partition),
                (void *)at);
}

static const Association *find_association(const Survey *survey, const Terms *terms,
                                           const Partition *partition)
{
    g_autofree char *own = association_key(terms->user, terms->account, partition->name);
    g_autofree char *general = association_key(terms->user, terms->account, NULL);
    const Association *found = g_hash_table_lookup(survey->associations, own);
    return found ? found : g_hash_table_lookup(survey->associations, general);
}

static bool is_measurable(const LimitCounter *counter)
{
    return counter->limit->scope < SCOPE_JOB && counter->limit->value != NO_LIMIT &&
           (!counter->limit->tres || counter->resource == RESOURCE_CPU ||
            counter->resource == RESOURCE_MEM || counter->resource == RESOURCE_NODE ||
            (counter->resource == RESOURCE_GRES && is_gpu(counter->name)));
}

static void gauge_free(void *data)
{
    LimitUse *gauge = data;
    g_clear_pointer(&gauge->jobs_on_node, g_hash_table_unref);
    g_free(gauge);
}

static LimitUse *find_gauge(Survey *survey, const JobLimits *limits, const LimitCounter *counter)
{
    Peak *peak = g_hash_table_lookup(survey->peaks_by_limit, counter->limit);
    if (!peak) {
        bool of_qos = counter->owner == limits->qos || counter->owner == limits->partition_qos;
        peak = g_new(Peak, 1);
        *peak = (Peak){counter->limit, of_qos ? counter->owner : NULL,
                       of_qos ? NULL : counter->owner, .first_submit = TIME_NEVER};
        peak->before = survey->filter(peak, survey->data);
        g_hash_table_insert(survey->peaks_by_limit, (void *)counter->limit, peak);
        g_ptr_array_add(survey->peaks, peak);
    }
    LimitUse *gauge = g_hash_table_lookup(survey->gauges, counter);
    if (!gauge && peak->before > survey->origin) {
        gauge = g_new(LimitUse, 1);
        *gauge = (LimitUse){peak, counter};
        g_hash_table_insert(survey->gauges, (void *)counter, gauge);
    }
    return gauge;
}

static void shares_free(void *data)
{
    UsesOfJob *shares = data;
    g_array_unref(shares->running);
    g_array_unref(shares->submitted);
    g_free(shares);
}

static const UsesOfJob *shares_of_limits(Survey *survey, const JobLimits *limits)
{
    UsesOfJob *shares = g_hash_table_lookup(survey->by_limits, limits);
    if (shares)
        return shares;
    shares = g_new(UsesOfJob, 1);
    *shares = (UsesOfJob){g_array_new(false, false, sizeof(UseOfJob)),
                          g_array_new(false, false, sizeof(UseOfJob))};
    EACH_VALUE (LimitInForce, bound, limits->bounds) {
        UseOfJob share = {is_measurable(bound->counter) ? find_gauge(survey, limits, bound->counter)
                                                        : NULL,
                          bound->most != NO_LIMIT};
        if (share.gauge)
            g_array_append_val(bound->counter->limit->measure == MEASURE_SUBMITTED
                                   ? shares->submitted
                                   : shares->running,
                               share);
    }
    g_hash_table_insert(survey->by_limits, (void *)limits, shares);
    return shares;
}

/* NULL if the site has no such partition. */
static const UsesOfJob *look_up_shares(Survey *survey, const Terms *terms, const char *ran_in)
{
    const Site *site = survey->site;
    const char *name = ran_in ? ran_in : terms->partition;
    JobRun run = {.partition = name ? cluster_find_partition(&site->cluster, name)
                                    : site->cluster.default_partition};
    if (!run.partition || !terms->user ||
        !(run.association = find_association(survey, terms, run.partition)))
        return NULL;
    const char *qos = terms->qos ? terms->qos : run.association->default_qos;
    run.qos = accounts_find_qos(&site->accounts, qos);
    return shares_of_limits(survey, usage_limits(survey->usage, &run));
}

static const UsesOfJob *find_shares(Survey *survey, const Terms *terms, const History *history)
{
    void *shares;
    if (history->partition)
        return look_up_shares(survey, terms, history->partition);
    if (!g_hash_table_lookup_extended(survey->by_terms, terms, NULL, &shares))
        g_hash_table_insert(survey->by_terms, (void *)terms,
                            shares = (void *)look_up_shares(survey, terms, NULL));
    return shares;
}

/* A moment is the seconds since the origin, a bit for a beginning, and the index of the stay. So
 * within a second, ends come first. */
enum { INDEX_BITS = 31, TIME_SHIFT = INDEX_BITS + 1 };

static void add_stay(Survey *survey, CountedJob stay, Time begin, Time end)
{
    if (!stay.shares->len || begin < survey->origin || end <= begin ||
        end - survey->origin > UINT32_MAX)
        return;
    uint64_t moments[] = {(uint64_t)(begin - survey->origin) << TIME_SHIFT | 1U << INDEX_BITS |
                              survey->stays->len,
                          (uint64_t)(end - survey->origin) << TIME_SHIFT | survey->stays->len};
    g_array_append_vals(survey->moments, moments, 2);
    g_array_append_val(survey->stays, stay);
}

/* By its run time, since a job that was suspended held nothing for a while. */
static void add_attempt(Survey *survey, const Job *job, const History *history, int runtime_s,
                        const UsesOfJob *shares)
{
    if (shares && history->start != TIME_NEVER)
        add_stay(survey, (CountedJob){job->submit, shares->running, history, job->request},
                 history->start, MIN(history->end, history->start + runtime_s));
}

/* A job that a rewrite rule has changed did not run on these terms. */
static void add_job(Survey *survey, const Job *job)
{
    if (!job->history ||
        (job->history->start != TIME_NEVER && !(job->directives & EXEMPT_FROM_REFUSAL)))
        return;
    for (const EarlierAttempt *attempt = job->earlier; attempt; attempt = attempt->next)
        add_attempt(survey, job, &attempt->history, attempt->runtime_s,
                    find_shares(survey, job->terms, &attempt->history));
    const UsesOfJob *shares = find_shares(survey, job->terms, job->history);
    add_attempt(survey, job, job->history, job->runtime_s, shares);
    if (shares)
        add_stay(survey, (CountedJob){job->submit, shares->submitted}, job->submit,
                 job->history->end);
}

/* A job surely held a type of GPU only if it asked for no other. */
static int64_t gpus_of(const CountedJob *stay, const char *type)
{
    for (int i = 0; type && i < stay->request->gres_count; i++)
        if (is_gpu(stay->request->gres[i].name) && !same_word(stay->request->gres[i].type, type))
            return 0;
    return type && !stay->request->gres_count ? 0 : stay->held->gpus;
}

static int64_t amount_of(const CountedJob *stay, const LimitCounter *counter)
{
    if (!counter->limit->tres)
        return 1;
    return counter->resource == RESOURCE_CPU    ? stay->held->cpus
           : counter->resource == RESOURCE_MEM  ? stay->held->mem_mb
           : counter->resource == RESOURCE_NODE ? stay->held->nodes
                                                : gpus_of(stay, counter->type);
}

/* Only today's nodes are counted, so the peak may be too low but never too high. */
static void count_nodes(LimitUse *gauge, const Cluster *cluster, const char *nodelist, int step)
{
    g_autoptr(NodeSet) nodes = nodelist ? cluster_parse_nodes(cluster, nodelist, NULL) : NULL;
    if (!nodes)
        return;
    if (!gauge->jobs_on_node)
        gauge->jobs_on_node = g_hash_table_new(NULL, NULL);
    NODESET_EACH (node, nodes) {
        void *key = (void *)&cluster->nodes[node];
        int jobs = GPOINTER_TO_INT(g_hash_table_lookup(gauge->jobs_on_node, key)) + step;
        if (jobs)
            g_hash_table_insert(gauge->jobs_on_node, key, GINT_TO_POINTER(jobs));
        else
            g_hash_table_remove(gauge->jobs_on_node, key);
    }
    gauge->held = g_hash_table_size(gauge->jobs_on_node);
}

static void note_beginning(const LimitUse *gauge, const CountedJob *stay, Time time, int64_t amount)
{
    Peak *peak = gauge->peak;
    if (gauge->held > peak->most) {
        peak->most = gauge->held;
        peak->refills = 0;
    }
    peak->refills += gauge->held == peak->most && stay->submit < gauge->last_end &&
                     time - gauge->last_end <= SOON_S;
    if (gauge->held > peak->limit->value && amount <= peak->limit->value) {
        peak->excess_count++;
        peak->first_submit = MIN(peak->first_submit, stay->submit);
        peak->last_begin = time;
    }
}

static void pass_moment(const Survey *survey, uint64_t moment)
{
    const CountedJob *stay =
        &g_array_index(survey->stays, CountedJob, moment & ((1U << INDEX_BITS) - 1));
    Time time = survey->origin + (Time)(moment >> TIME_SHIFT);
    bool begins = moment >> INDEX_BITS & 1;
    EACH_VALUE (UseOfJob, share, stay->shares) {
        LimitUse *gauge = share->gauge;
        int64_t amount = amount_of(stay, gauge->counter);
        if (gauge->counter->limit->tres && gauge->counter->resource == RESOURCE_NODE)
            count_nodes(gauge, &survey->site->cluster, stay->held->nodelist, begins ? 1 : -1);
        else
            gauge->held += begins ? amount : -amount;
        if (amount && !begins)
            gauge->last_end = time;
        else if (amount && share->binds && time < gauge->peak->before)
            note_beginning(gauge, stay, time, amount);
    }
}

/* A radix sort: a comparing one would take as long as reading the trace. */
static void sort_moments(GArray *moments)
{
    enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
    uint64_t *all = (uint64_t *)(void *)moments->data;
    g_autofree uint64_t *sorted = g_new(uint64_t, moments->len);
    for (int shift = INDEX_BITS; shift < 64 && moments->len; shift += DIGIT_BITS) {
        size_t places[DIGITS + 1] = {0};
        for (guint i = 0; i < moments->len; i++)
            places[(all[i] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit + 1] += places[digit];
        for (guint i = 0; i < moments->len; i++)
            sorted[places[(all[i] >> shift) % DIGITS]++] = all[i];
        memcpy(all, sorted, moments->len * sizeof *all);
    }
}

GPtrArray *peaks_measure(const Site *site, const Trace *trace, PeakFilter *filter, void *data)
{
    g_autoptr(GHashTable) associations =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_terms = g_hash_table_new(NULL, NULL),
                          by_limit = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_limits = g_hash_table_new_full(NULL, NULL, NULL, shares_free);
    g_autoptr(GHashTable) gauges = g_hash_table_new_full(NULL, NULL, NULL, gauge_free);
    g_autoptr(GArray) stays = g_array_sized_new(false, false, sizeof(CountedJob), trace->job_count),
                      moments =
                          g_array_sized_new(false, false, sizeof(uint64_t), 2 * trace->job_count);
    Survey survey = {site,
                     filter,
                     data,
                     usage_new(site),
                     associations,
                     by_terms,
                     by_limits,
                     gauges,
                     by_limit,
                     g_ptr_array_new_with_free_func(g_free),
                     stays,
                     moments,
                     trace->jobs[0].submit};
    survey.usage->with_submit_limits = true;
    index_associations(&survey);
    for (int i = 0; i < trace->job_count; i++)
        add_job(&survey, &trace->jobs[i]);
    sort_moments(moments);
    EACH_VALUE (uint64_t, moment, moments)
        pass_moment(&survey, *moment);
    usage_free(survey.usage);
    return survey.peaks;
}
