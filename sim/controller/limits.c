/* Tests jobs against their rules, and keeps the usage. */
#include "sim/controller/applied_limits.h"

#include "sim/controller/shares.h"

#define EACH_RULE(rule, assoc)                                                                     \
    for (const AppliedLimit *(rule) = (assoc)->rules;                                              \
         (rule) < (assoc)->rules + (assoc)->rule_count; (rule)++)

static bool is_per_job(const AppliedLimit *rule)
{
    return rule->limit->scope >= SCOPE_JOB;
}

static double spent_s(const Limits *limits, const AppliedLimit *rule)
{
    const LimitUsage *usage = rule->usage;
    const Controller *ctld = limits->ctld;
    if (!usage->spent_at)
        return 0;
    Time since = MAX(usage->spent_at, shares_last_reset(ctld->shares));
    double left = rule->decays ? shares_decay(ctld->shares, ctld->clock.now - since) : 1;
    return (since == usage->spent_at ? usage->spent * left : 0) +
           (double)usage->in_use * (double)(ctld->clock.now - since) * (1 + left) / 2;
}

static double due_s(const Limits *limits, const LimitUsage *usage)
{
    return MAX(0, usage->due - (double)usage->in_use * (double)(limits->ctld->clock.now -
                                                                limits->ctld->status.boot_time));
}

/* A budget stops jobs once it is spent. Under `safe`, it must also cover all that is running. */
static bool over_budget(const Limits *limits, const AppliedLimit *rule, double wanted_s)
{
    double budget_s = (double)rule->limit->value * MINUTE_S, used_s = spent_s(limits, rule);
    if (limits->ctld->site->accounts.enforce_safe)
        return used_s + due_s(limits, rule->usage) + wanted_s > budget_s;
    return used_s >= budget_s;
}

static Time recorded_start(const JobRecord *record)
{
    const History *history = record->earlier ? &record->earlier->history : record->run.job->history;
    return history ? history->start : TIME_NEVER;
}

/* For a job that breaks the limit even if nothing else runs: whether its history exempts it. Of
 * several partitions, only the one in which it really ran lifts its limits. */
static bool is_exempt_from(const AppliedLimit *rule, JobRecord *record, const JobAssoc *assoc)
{
    const Job *job = record->run.job;
    bool exempt = job->directives & EXEMPT_FROM_REFUSAL && !rule->limit->tightened &&
                  (!rule->of_partition || record->resolved->assocs->len == 1 ||
                   (job->history && same_word(job->history->partition, assoc->partition->name)));
    record->run.exempted |= exempt;
    return exempt;
}

/* A job that really waited for the limit to be changed waits for that here too. */
static bool awaits_change(const Limits *limits, const AppliedLimit *rule, const JobRecord *record)
{
    if (!rule->limit->changes.count)
        return false;
    Time start = recorded_start(record);
    return start >= limits->ctld->clock.now && start != TIME_NEVER &&
           limit_at(rule->limit, start).value != rule->limit->value;
}

static bool may_start_over(const Limits *limits, const AppliedLimit *rule, const QueueEntry *entry)
{
    return !awaits_change(limits, rule, entry->record) &&
           is_exempt_from(rule, entry->record, entry->assoc);
}

/* Whether a budget is too far spent for the job even if nothing else ran, and waiting is no answer:
 * usage neither decays nor is reset, or the job has really started by now. */
static bool is_spent(const Limits *limits, const AppliedLimit *rule, const QueueEntry *entry,
                     double wanted_s)
{
    const Site *site = limits->ctld->site;
    double left_s = (double)rule->limit->value * MINUTE_S - spent_s(limits, rule);
    bool recovers = (rule->decays && site->priority.decay_half_life_s > 0) ||
                    site->priority.usage_reset != RESET_NONE;
    return (site->accounts.enforce_safe ? wanted_s > left_s : left_s <= 0) &&
           (!recovers || recorded_start(entry->record) <= limits->ctld->clock.now);
}

const Reason *limits_before_selection(const Limits *limits, const QueueEntry *entry)
{
    EACH_RULE (rule, entry->assoc) {
        const Limit *limit = rule->limit;
        bool over = false;
        if (!rule->applies)
            continue;
        if (limit->measure == MEASURE_JOBS)
            over = rule->usage->in_use >= limit->value;
        else if (limit->measure == MEASURE_WALL_MINUTES)
            over = is_per_job(rule) ? entry->planned_s > limit->value * MINUTE_S
                                    : over_budget(limits, rule, entry->planned_s);
        if (over && !((is_per_job(rule) || !limit->value ||
                       (limit->measure == MEASURE_WALL_MINUTES &&
                        is_spent(limits, rule, entry, entry->planned_s))) &&
                      may_start_over(limits, rule, entry)))
            return rule->usage->reason;
    }
    return NULL;
}

bool limits_count_before_selection(const JobAssoc *assoc)
{
    EACH_RULE (rule, assoc)
        if (rule->applies &&
            (rule->limit->measure == MEASURE_JOBS || rule->limit->measure == MEASURE_WALL_MINUTES))
            return true;
    return false;
}

typedef enum {
    AS_IF_ALONE, /* nothing else is running */
    AS_AT_BEST,  /* on the nodes that suit its limits most */
    AS_GUESSED,  /* holding this much, on nodes that are new to its group */
    AS_PLACED,
} LimitView;

static int64_t new_nodes(const LimitUsage *usage, const TresUse *use)
{
    int64_t count = use->totals.nodes;
    for (int i = 0; i < use->placement->share_count; i++)
        count -= usage->jobs_on_node[use->placement->shares[i].node] > 0;
    return count;
}

static bool breaks_per_job(const AppliedLimit *rule, const TresUse *use, int64_t amount,
                           int planned_s, LimitView view)
{
    const Limit *limit = rule->limit;
    if (limit->scope == SCOPE_JOB_MINIMUM)
        return view != AS_AT_BEST && amount < limit->value;
    if (limit->scope == SCOPE_NODE)
        return view != AS_AT_BEST && amount / MAX(1, use->totals.nodes) > limit->value;
    return (limit->measure == MEASURE_TRES ? amount : amount * (planned_s / MINUTE_S)) >
           limit->value;
}

static bool breaks(const Limits *limits, const AppliedLimit *rule, const TresUse *use,
                   int planned_s, LimitView view)
{
    const Limit *limit = rule->limit;
    const LimitUsage *usage = rule->usage;
    int64_t amount = tres_amount(&rule->tres, use);
    if (is_per_job(rule))
        return breaks_per_job(rule, use, amount, planned_s, view);
    double wanted_s = (double)amount * planned_s;
    if (view == AS_IF_ALONE)
        return limit->measure == MEASURE_TRES ? amount > limit->value
                                              : wanted_s > (double)limit->value * MINUTE_S;
    if (!amount)
        return false;
    if (limit->measure == MEASURE_TRES_MINUTES)
        return over_budget(limits, rule, wanted_s);
    if (limit->measure == MEASURE_TRES_RUN_MINUTES)
        return due_s(limits, usage) + wanted_s > (double)limit->value * MINUTE_S;
    if (usage->nodes && view == AS_AT_BEST)
        return amount > limit->value;
    return usage->in_use + (usage->nodes && view == AS_PLACED ? new_nodes(usage, use) : amount) >
           limit->value;
}

/* By what it asks for, or by what the empty cluster would give it. */
static bool breaks_by_itself(const Limits *limits, const AppliedLimit *rule,
                             const QueueEntry *entry)
{
    const Controller *ctld = limits->ctld;
    TresUse asked = entry_tres_use(ctld->cluster, entry, NULL), given = asked;
    if ((given.placement = shape_typical_placement(ctld, entry->shape)))
        given.totals = entry->shape->typical_totals;
    return breaks(limits, rule, &asked, entry->planned_s, AS_IF_ALONE) ||
           breaks(limits, rule, &given, entry->planned_s, AS_IF_ALONE) ||
           (rule->limit->measure == MEASURE_TRES_MINUTES && !is_per_job(rule) &&
            is_spent(
                limits, rule, entry,
                (double)MAX(tres_amount(&rule->tres, &asked), tres_amount(&rule->tres, &given)) *
                    entry->planned_s));
}

static const Reason *first_broken(const Limits *limits, const QueueEntry *entry, const TresUse *use,
                                  LimitView view)
{
    EACH_RULE (rule, entry->assoc)
        if (rule->applies && rule->limit->tres &&
            breaks(limits, rule, use, entry->planned_s, view) &&
            !(entry->record->run.job->directives & EXEMPT_FROM_REFUSAL &&
              breaks_by_itself(limits, rule, entry) &&
              (view == AS_IF_ALONE ? is_exempt_from(rule, entry->record, entry->assoc)
                                   : may_start_over(limits, rule, entry))))
            return rule->usage->reason;
    return NULL;
}

const Reason *limits_on_any_nodes(const Limits *limits, const QueueEntry *entry)
{
    TresUse use = entry_tres_use(limits->ctld->cluster, entry, NULL);
    return first_broken(limits, entry, &use, AS_AT_BEST);
}

/* An estimate does not know which nodes already count against the group's limit. Backfill's also
 * leaves out the GRES that come unasked with whole nodes, and is never below the request. */
const Reason *limits_on_estimate(const Controller *ctld, const QueueEntry *entry,
                                 const NodeSet *nodes)
{
    const Placement *typical = shape_typical_placement(ctld, entry->shape);
    TresUse use = entry_tres_use(ctld->cluster, entry, NULL);
    use.placement = typical;
    if (typical)
        use.totals = entry->shape->typical_totals;
    if (nodes) {
        const Totals *asked = &entry->shape->needs->requested;
        use.totals = (Totals){nodeset_count(nodes), MAX(use.totals.cpus, asked->cpus),
                              use.totals.gpus, MAX(use.totals.mem_mb, asked->mem_mb)};
        use.placement = NULL;
    }
    return first_broken(ctld->limits, entry, &use, AS_GUESSED);
}

const Reason *limits_on_placement(const Limits *limits, const QueueEntry *entry,
                                  const Placement *placement)
{
    if (!entry->assoc->rule_count)
        return NULL;
    TresUse use = entry_tres_use(limits->ctld->cluster, entry, placement);
    return first_broken(limits, entry, &use, AS_PLACED);
}

bool limits_deny(const Limits *limits, const QueueEntry *entry)
{
    const JobAssoc *assoc = entry->assoc;
    if (!(assoc->qos && assoc->qos->deny_on_limit) &&
        !(assoc->partition_qos && assoc->partition_qos->deny_on_limit))
        return false;
    TresUse use = entry_tres_use(limits->ctld->cluster, entry, NULL);
    EACH_RULE (rule, assoc)
        if (rule->applies && is_per_job(rule) && rule->limit->measure == MEASURE_WALL_MINUTES &&
            entry->planned_s > rule->limit->value * MINUTE_S &&
            !is_exempt_from(rule, entry->record, assoc))
            return true;
    return first_broken(limits, entry, &use, AS_IF_ALONE);
}

BlockingLimit limits_find_blocking(const Controller *ctld, const QueueEntry *entry,
                                   const Reason *reason)
{
    EACH_RULE (rule, entry->assoc) {
        const Limit *limit = rule->limit;
        if (rule->usage->reason != reason || is_per_job(rule) || rule->usage->nodes)
            continue;
        TresUse use = entry_tres_use(ctld->cluster, entry, NULL);
        int64_t amount = limit->measure == MEASURE_TRES ? tres_amount(&rule->tres, &use)
                                                        : limit->measure == MEASURE_JOBS;
        if (amount)
            return (BlockingLimit){&rule->usage->in_use, limit->value - amount};
    }
    return (BlockingLimit){0};
}

const NodeSet *limits_counted_nodes(const JobAssoc *assoc)
{
    EACH_RULE (rule, assoc)
        if (rule->usage->nodes && rule->limit->value != NO_LIMIT)
            return rule->usage->nodes;
    return NULL;
}

static bool is_full(const AppliedLimit *rule, LimitMeasure measure, int jobs)
{
    return rule->applies && rule->limit->measure == measure &&
           rule->usage->in_use + jobs > rule->limit->value;
}

static void count_jobs(const JobAssoc *assoc, LimitMeasure measure, int sign)
{
    EACH_RULE (rule, assoc)
        if (rule->limit->measure == measure)
            rule->usage->in_use += sign;
}

const Reason *limits_on_submission(JobRecord *record, int jobs)
{
    EACH_RULE (rule, first_assoc(record))
        if (is_full(rule, MEASURE_SUBMITTED, jobs) &&
            (rule->limit->value || !is_exempt_from(rule, record, first_assoc(record))))
            return rule->usage->reason;
    return NULL;
}

void limits_count_submission(const JobAssoc *assoc, int sign)
{
    count_jobs(assoc, MEASURE_SUBMITTED, sign);
}

bool limits_start_accruing(JobRecord *record)
{
    const JobAssoc *assoc = record->submitted_under;
    EACH_RULE (rule, assoc)
        if (is_full(rule, MEASURE_ACCRUING, 1))
            return false;
    count_jobs(assoc, MEASURE_ACCRUING, 1);
    return record->accruing = true;
}

void limits_stop_accruing(JobRecord *record)
{
    count_jobs(record->submitted_under, MEASURE_ACCRUING, -1);
    record->accruing = false;
}

static void count_nodes(LimitUsage *usage, const Placement *placement, int sign)
{
    for (int i = 0; i < placement->share_count; i++) {
        int node = placement->shares[i].node;
        ((usage->jobs_on_node[node] += sign) ? nodeset_add : nodeset_remove)(usage->nodes, node);
    }
    usage->in_use = nodeset_count(usage->nodes);
}

void limits_count_use(Limits *limits, const JobAssoc *assoc, const TresUse *use, Time end, int sign)
{
    const Controller *ctld = limits->ctld;
    double end_s = (double)(end - ctld->status.boot_time);
    EACH_RULE (rule, assoc) {
        LimitMeasure measure = rule->limit->measure;
        LimitUsage *usage = rule->usage;
        if (is_per_job(rule) || measure == MEASURE_SUBMITTED || measure == MEASURE_ACCRUING)
            continue;
        if (usage->nodes) {
            count_nodes(usage, use->placement, sign);
            continue;
        }
        if (measure == MEASURE_TRES_MINUTES || measure == MEASURE_WALL_MINUTES) {
            usage->spent = spent_s(limits, rule);
            usage->spent_at = ctld->clock.now;
        }
        int64_t amount = sign * (rule->limit->tres ? tres_amount(&rule->tres, use) : 1);
        usage->in_use += amount;
        g_assert(usage->in_use >= 0);
        usage->due += (double)amount * end_s;
    }
}
