/* Tests jobs against their rules, and keeps the tallies. */
#include "sim/policy/rules.h"

#include "sim/engine/catalogue.h"
#include "sim/policy/shares.h"

#define EACH_RULE(rule, contract)                                                                  \
    for (const Rule *(rule) = (contract)->rules;                                                   \
         (rule) < (contract)->rules + (contract)->rule_count; (rule)++)

static bool is_per_job(const Rule *rule)
{
    return rule->limit->scope >= SCOPE_JOB;
}

static double spent_s(const Limits *limits, const Rule *rule)
{
    const Tally *tally = rule->tally;
    const Engine *engine = limits->engine;
    if (!tally->spent_at)
        return 0;
    Time since = MAX(tally->spent_at, shares_last_reset(engine->shares));
    double left = rule->decays ? shares_decay(engine->shares, engine->now - since) : 1;
    return (since == tally->spent_at ? tally->spent * left : 0) +
           (double)tally->in_use * (double)(engine->now - since) * (1 + left) / 2;
}

static double due_s(const Limits *limits, const Tally *tally)
{
    return MAX(0, tally->due - (double)tally->in_use *
                                   (double)(limits->engine->now - limits->engine->origin));
}

/* A budget stops jobs once it is spent. Under `safe`, it must also cover all that is running. */
static bool over_budget(const Limits *limits, const Rule *rule, double wanted_s)
{
    double budget_s = (double)rule->limit->value * MINUTE_S, used_s = spent_s(limits, rule);
    if (limits->engine->site->accounts.enforce_safe)
        return used_s + due_s(limits, rule->tally) + wanted_s > budget_s;
    return used_s >= budget_s;
}

static Time recorded_start(const Entry *entry)
{
    const History *history = entry->earlier ? &entry->earlier->history : entry->run.job->history;
    return history ? history->start : TIME_NEVER;
}

/* For a job that could not pass the rule even if nothing else ran: whether it is let past. Of
 * several partitions, only the one in which it really ran lifts its limits. */
static bool lets_past(const Rule *rule, Entry *entry, const Contract *contract)
{
    const Job *job = entry->run.job;
    bool exempt = job->directives & EXEMPT_FROM_REFUSAL && !rule->limit->tightened &&
                  (!rule->of_partition || entry->standing->contracts->len == 1 ||
                   (job->history && same_word(job->history->partition, contract->partition->name)));
    entry->run.exempted |= exempt;
    return exempt;
}

/* A job that really waited for the limit to be changed waits for that here too. */
static bool awaits_change(const Limits *limits, const Rule *rule, const Entry *entry)
{
    if (!rule->limit->changes.count)
        return false;
    Time start = recorded_start(entry);
    return start >= limits->engine->now && start != TIME_NEVER &&
           limit_at(rule->limit, start).value != rule->limit->value;
}

static bool lets_start(const Limits *limits, const Rule *rule, const Ticket *ticket)
{
    return !awaits_change(limits, rule, ticket->entry) &&
           lets_past(rule, ticket->entry, ticket->contract);
}

/* Whether a budget is too far spent for the job even if nothing else ran, and waiting is no answer:
 * usage neither decays nor is reset, or the job has really started by now. */
static bool is_spent(const Limits *limits, const Rule *rule, const Ticket *ticket, double wanted_s)
{
    const Site *site = limits->engine->site;
    double left_s = (double)rule->limit->value * MINUTE_S - spent_s(limits, rule);
    bool recovers = (rule->decays && site->priority.decay_half_life_s > 0) ||
                    site->priority.usage_reset != RESET_NONE;
    return (site->accounts.enforce_safe ? wanted_s > left_s : left_s <= 0) &&
           (!recovers || recorded_start(ticket->entry) <= limits->engine->now);
}

const Reason *limits_before_selection(const Limits *limits, const Ticket *ticket)
{
    EACH_RULE (rule, ticket->contract) {
        const Limit *limit = rule->limit;
        bool over = false;
        if (!rule->binds)
            continue;
        if (limit->measure == MEASURE_JOBS)
            over = rule->tally->in_use >= limit->value;
        else if (limit->measure == MEASURE_WALL_MINUTES)
            over = is_per_job(rule) ? ticket->span_s > limit->value * MINUTE_S
                                    : over_budget(limits, rule, ticket->span_s);
        if (over && !((is_per_job(rule) || !limit->value ||
                       (limit->measure == MEASURE_WALL_MINUTES &&
                        is_spent(limits, rule, ticket, ticket->span_s))) &&
                      lets_start(limits, rule, ticket)))
            return rule->tally->reason;
    }
    return NULL;
}

bool limits_count_before_selection(const Contract *contract)
{
    EACH_RULE (rule, contract)
        if (rule->binds &&
            (rule->limit->measure == MEASURE_JOBS || rule->limit->measure == MEASURE_WALL_MINUTES))
            return true;
    return false;
}

typedef enum {
    AS_IF_ALONE, /* nothing else is running */
    AS_AT_BEST,  /* on the nodes that suit its limits most */
    AS_GUESSED,  /* holding this much, on nodes that are new to its group */
    AS_PLACED,
} Viewpoint;

static int64_t new_nodes(const Tally *tally, const Holding *holding)
{
    int64_t count = holding->totals.nodes;
    for (int i = 0; i < holding->placement->share_count; i++)
        count -= tally->jobs_on_node[holding->placement->shares[i].node] > 0;
    return count;
}

static bool breaks_per_job(const Rule *rule, const Holding *holding, int64_t amount, int span_s,
                           Viewpoint view)
{
    const Limit *limit = rule->limit;
    if (limit->scope == SCOPE_JOB_MINIMUM)
        return view != AS_AT_BEST && amount < limit->value;
    if (limit->scope == SCOPE_NODE)
        return view != AS_AT_BEST && amount / MAX(1, holding->totals.nodes) > limit->value;
    return (limit->measure == MEASURE_TRES ? amount : amount * (span_s / MINUTE_S)) > limit->value;
}

static bool breaks(const Limits *limits, const Rule *rule, const Holding *holding, int span_s,
                   Viewpoint view)
{
    const Limit *limit = rule->limit;
    const Tally *tally = rule->tally;
    int64_t amount = tres_amount(&rule->tres, holding);
    if (is_per_job(rule))
        return breaks_per_job(rule, holding, amount, span_s, view);
    double wanted_s = (double)amount * span_s;
    if (view == AS_IF_ALONE)
        return limit->measure == MEASURE_TRES ? amount > limit->value
                                              : wanted_s > (double)limit->value * MINUTE_S;
    if (!amount)
        return false;
    if (limit->measure == MEASURE_TRES_MINUTES)
        return over_budget(limits, rule, wanted_s);
    if (limit->measure == MEASURE_TRES_RUN_MINUTES)
        return due_s(limits, tally) + wanted_s > (double)limit->value * MINUTE_S;
    if (tally->nodes && view == AS_AT_BEST)
        return amount > limit->value;
    return tally->in_use +
               (tally->nodes && view == AS_PLACED ? new_nodes(tally, holding) : amount) >
           limit->value;
}

/* By what it asks for, or by what the empty cluster would give it. */
static bool breaks_alone(const Limits *limits, const Rule *rule, const Ticket *ticket)
{
    const Engine *engine = limits->engine;
    Holding asked = ticket_holding(engine->cluster, ticket, NULL), given = asked;
    if ((given.placement = catalogue_typical_placement(engine->catalogue, ticket->shape)))
        given.totals = ticket->shape->typical_totals;
    return breaks(limits, rule, &asked, ticket->span_s, AS_IF_ALONE) ||
           breaks(limits, rule, &given, ticket->span_s, AS_IF_ALONE) ||
           (rule->limit->measure == MEASURE_TRES_MINUTES && !is_per_job(rule) &&
            is_spent(
                limits, rule, ticket,
                (double)MAX(tres_amount(&rule->tres, &asked), tres_amount(&rule->tres, &given)) *
                    ticket->span_s));
}

static const Reason *first_broken(const Limits *limits, const Ticket *ticket,
                                  const Holding *holding, Viewpoint view)
{
    EACH_RULE (rule, ticket->contract)
        if (rule->binds && rule->limit->tres &&
            breaks(limits, rule, holding, ticket->span_s, view) &&
            !(ticket->entry->run.job->directives & EXEMPT_FROM_REFUSAL &&
              breaks_alone(limits, rule, ticket) &&
              (view == AS_IF_ALONE ? lets_past(rule, ticket->entry, ticket->contract)
                                   : lets_start(limits, rule, ticket))))
            return rule->tally->reason;
    return NULL;
}

const Reason *limits_on_any_nodes(const Limits *limits, const Ticket *ticket)
{
    Holding holding = ticket_holding(limits->engine->cluster, ticket, NULL);
    return first_broken(limits, ticket, &holding, AS_AT_BEST);
}

/* A guess does not know which nodes the group has paid for already. Backfill's also leaves out the
 * GRES that come unasked with whole nodes, and is never below the request. */
const Reason *limits_on_estimate(const Limits *limits, const Ticket *ticket, const NodeSet *nodes)
{
    const Engine *engine = limits->engine;
    const Placement *typical = catalogue_typical_placement(engine->catalogue, ticket->shape);
    Holding holding = ticket_holding(engine->cluster, ticket, NULL);
    holding.placement = typical;
    if (typical)
        holding.totals = ticket->shape->typical_totals;
    if (nodes) {
        const Totals *asked = &ticket->shape->needs->requested;
        holding.totals = (Totals){nodeset_count(nodes), MAX(holding.totals.cpus, asked->cpus),
                                  holding.totals.gpus, MAX(holding.totals.mem_mb, asked->mem_mb)};
        holding.placement = NULL;
    }
    return first_broken(limits, ticket, &holding, AS_GUESSED);
}

const Reason *limits_on_placement(const Limits *limits, const Ticket *ticket,
                                  const Placement *placement)
{
    if (!ticket->contract->rule_count)
        return NULL;
    Holding holding = ticket_holding(limits->engine->cluster, ticket, placement);
    return first_broken(limits, ticket, &holding, AS_PLACED);
}

bool limits_deny(const Limits *limits, const Ticket *ticket)
{
    const Contract *contract = ticket->contract;
    if (!(contract->qos && contract->qos->deny_on_limit) &&
        !(contract->partition_qos && contract->partition_qos->deny_on_limit))
        return false;
    Holding holding = ticket_holding(limits->engine->cluster, ticket, NULL);
    EACH_RULE (rule, contract)
        if (rule->binds && is_per_job(rule) && rule->limit->measure == MEASURE_WALL_MINUTES &&
            ticket->span_s > rule->limit->value * MINUTE_S &&
            !lets_past(rule, ticket->entry, contract))
            return true;
    return first_broken(limits, ticket, &holding, AS_IF_ALONE);
}

Bar limits_bar(const Limits *limits, const Ticket *ticket, const Reason *reason)
{
    EACH_RULE (rule, ticket->contract) {
        const Limit *limit = rule->limit;
        if (rule->tally->reason != reason || is_per_job(rule) || rule->tally->nodes)
            continue;
        Holding holding = ticket_holding(limits->engine->cluster, ticket, NULL);
        int64_t amount = limit->measure == MEASURE_TRES ? tres_amount(&rule->tres, &holding)
                                                        : limit->measure == MEASURE_JOBS;
        if (amount)
            return (Bar){&rule->tally->in_use, limit->value - amount};
    }
    return (Bar){0};
}

const NodeSet *limits_counted_nodes(const Contract *contract)
{
    EACH_RULE (rule, contract)
        if (rule->tally->nodes && rule->limit->value != NO_LIMIT)
            return rule->tally->nodes;
    return NULL;
}

static bool is_full(const Rule *rule, LimitMeasure measure, int jobs)
{
    return rule->binds && rule->limit->measure == measure &&
           rule->tally->in_use + jobs > rule->limit->value;
}

static void count_jobs(const Contract *contract, LimitMeasure measure, int sign)
{
    EACH_RULE (rule, contract)
        if (rule->limit->measure == measure)
            rule->tally->in_use += sign;
}

const Reason *limits_on_submission(Entry *entry, int jobs)
{
    EACH_RULE (rule, first_contract(entry))
        if (is_full(rule, MEASURE_SUBMITTED, jobs) &&
            (rule->limit->value || !lets_past(rule, entry, first_contract(entry))))
            return rule->tally->reason;
    return NULL;
}

void limits_count_submission(const Contract *contract, int sign)
{
    count_jobs(contract, MEASURE_SUBMITTED, sign);
}

bool limits_start_accruing(Entry *entry)
{
    const Contract *contract = entry->submitted_under;
    EACH_RULE (rule, contract)
        if (is_full(rule, MEASURE_ACCRUING, 1))
            return false;
    count_jobs(contract, MEASURE_ACCRUING, 1);
    return entry->accruing = true;
}

void limits_stop_accruing(Entry *entry)
{
    count_jobs(entry->submitted_under, MEASURE_ACCRUING, -1);
    entry->accruing = false;
}

static void count_nodes(Tally *tally, const Placement *placement, int sign)
{
    for (int i = 0; i < placement->share_count; i++) {
        int node = placement->shares[i].node;
        ((tally->jobs_on_node[node] += sign) ? nodeset_add : nodeset_remove)(tally->nodes, node);
    }
    tally->in_use = nodeset_count(tally->nodes);
}

void limits_count_use(Limits *limits, const Contract *contract, const Holding *holding, Time end,
                      int sign)
{
    const Engine *engine = limits->engine;
    double end_s = (double)(end - engine->origin);
    EACH_RULE (rule, contract) {
        LimitMeasure measure = rule->limit->measure;
        Tally *tally = rule->tally;
        if (is_per_job(rule) || measure == MEASURE_SUBMITTED || measure == MEASURE_ACCRUING)
            continue;
        if (tally->nodes) {
            count_nodes(tally, holding->placement, sign);
            continue;
        }
        if (measure == MEASURE_TRES_MINUTES || measure == MEASURE_WALL_MINUTES) {
            tally->spent = spent_s(limits, rule);
            tally->spent_at = engine->now;
        }
        int64_t amount = sign * (rule->limit->tres ? tres_amount(&rule->tres, holding) : 1);
        tally->in_use += amount;
        tally->due += (double)amount * end_s;
    }
}
