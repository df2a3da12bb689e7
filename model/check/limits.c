/* No start breaks a limit of a partition, a QOS or an association, or takes a licence too many. */
#include "model/check/rules.h"

#include <inttypes.h>

/* How many the job takes of "solver" in "solver:2,viewer". A choice (a|b) counts as neither. */
static int64_t licenses_taken(const JobRun *run, const char *name)
{
    const char *list = run->job->terms->licenses;
    size_t length = strlen(name);
    int64_t count = 0;
    if (!list || strchr(list, '|'))
        return 0;
    for (const char *item = list; *item; item += strcspn(item, ",;"), item += *item != '\0')
        if (strncmp(item, name, length) == 0 && strchr(",;:*", item[length]))
            count += item[length] == ':' || item[length] == '*'
                         ? CLAMP(g_ascii_strtoll(item + length + 1, NULL, 10), 0, UNLIMITED)
                         : 1;
    return count;
}

static bool is_counted(const GresUnit *unit, const LimitCounter *counter)
{
    return (unit->name == counter->name || g_ascii_strcasecmp(unit->name, counter->name) == 0) &&
           !unit->no_consume &&
           (!counter->type || (unit->type && g_ascii_strcasecmp(unit->type, counter->type) == 0));
}

static int64_t amount_on_node(const Checker *checker, const JobRun *run, const NodeShare *share,
                              const LimitCounter *counter)
{
    const NodeKind *kind = node_kind(checker, share->node);
    if (counter->resource != RESOURCE_GRES)
        return counter->resource == RESOURCE_CPU   ? share->cpus
               : counter->resource == RESOURCE_MEM ? share->mem_mb
                                                   : counter->resource == RESOURCE_NODE;
    int64_t count = 0;
    GRANTS_EACH (grant, run->placement, share)
        if (grant->unit < kind->unit_count && is_counted(&kind->units[grant->unit], counter))
            count += grant->count;
    return count;
}

static int64_t job_amount(const Checker *checker, const JobRun *run, const LimitCounter *counter)
{
    const Limit *limit = counter->limit;
    if (limit->measure != MEASURE_TRES)
        return limit->measure == MEASURE_JOBS ? 1 : run->limit_s / MINUTE_S;
    if (counter->resource == RESOURCE_LICENSE)
        return licenses_taken(run, counter->name);
    int64_t amount = 0;
    PLACEMENT_EACH (share, run->placement) {
        int64_t here = amount_on_node(checker, run, share, counter);
        amount = limit->scope == SCOPE_NODE ? MAX(amount, here) : amount + here;
    }
    return amount;
}

/* Returns what counts against the limit now, or 0 if the job has no part in that. */
static int64_t counter_count(const Checker *checker, LimitCounter *counter, const JobRun *run,
                             int sign)
{
    int64_t amount = job_amount(checker, run, counter);
    if (counter->limit->scope == SCOPE_JOB || counter->limit->scope == SCOPE_NODE)
        return amount;
    if (counter->jobs_on_node) {
        amount = 0;
        PLACEMENT_EACH (share, run->placement)
            amount += (counter->jobs_on_node[share->node] += sign) == (sign > 0);
    }
    counter->held += sign * amount;
    return amount ? counter->held : 0;
}

static void raise_bound(Checker *checker, const JobRun *run, const LimitInForce *bound,
                        int64_t held)
{
    static const char *const scopes[] = {"in all", "a user", "an account", "a job", "a node"};
    const Limit *limit = bound->counter->limit;
    const char *what = limit->measure == MEASURE_JOBS ? "jobs" : "minutes";
    raise_anomaly(checker, ANOMALY_LIMIT_EXCEEDED, run, NO_NODE,
                  "%s comes to %" PRId64 ", and %s allows %" PRId64 " %s",
                  limit->tres ? limit->tres : what, held, bound->owner_name, bound->most,
                  scopes[limit->scope]);
}

static int cpus_of_partition(const NodeLedger *node, const Partition *partition)
{
    int cpus = 0;
    for (const NodeJob *it = node->holdings; it < node->holdings + node->holding_count; it++)
        if (!it->suspended && it->ask->partition->index == partition->index)
            cpus += it->share->cpus;
    return cpus;
}

static const char *broken_partition_limit(const Checker *checker, const JobRun *run)
{
    static const Qos plain;
    const Partition *partition = run->partition;
    const Qos *qos = run->qos ? run->qos : &plain;
    int nodes = run->placement->share_count;
    if (run->reservation)
        return NULL;
    if (nodes > partition->max_nodes && !qos->overrides_max_nodes)
        return "MaxNodes";
    if (nodes < partition->min_nodes && !qos->overrides_min_nodes)
        return "MinNodes";
    if (run->limit_s > partition->max_time_s && !qos->overrides_time_limit)
        return "MaxTime";
    if (partition->max_cpus_per_node != UNLIMITED && partition->max_share <= 1)
        PLACEMENT_EACH (share, run->placement)
            if (cpus_of_partition(&checker->ledger.nodes[share->node], partition) >
                partition->max_cpus_per_node)
                return "MaxCPUsPerNode";
    return NULL;
}

static void count_licenses(Checker *checker, const JobRun *run, int sign, bool judged)
{
    const Site *site = checker->site;
    for (int i = 0; i < site->license_count && run->job->terms->licenses; i++) {
        int64_t taken = licenses_taken(run, site->licenses[i].name);
        int64_t held = checker->usage->licenses[i] += sign * taken;
        if (judged && taken && held > site->licenses[i].count)
            raise_anomaly(checker, ANOMALY_GRES_OVERCOMMIT, run, NO_NODE,
                          "jobs hold %" PRId64 " licences for %s, of %" PRId64, held,
                          site->licenses[i].name, site->licenses[i].count);
    }
}

void check_limits(Checker *checker, const JobRun *run, int sign)
{
    const GArray *bounds = usage_limits(checker->usage, run)->bounds;
    bool judged = sign > 0 && run->starter != STARTED_AS_RECORDED && !run->exempted;
    for (guint i = 0; i < bounds->len; i++) {
        const LimitInForce *bound = &g_array_index(bounds, LimitInForce, i);
        int64_t held = counter_count(checker, bound->counter, run, sign);
        if (judged && held > bound->most)
            raise_bound(checker, run, bound, held);
    }
    count_licenses(checker, run, sign, judged);
    const char *broken = judged ? broken_partition_limit(checker, run) : NULL;
    if (broken)
        raise_anomaly(checker, ANOMALY_LIMIT_EXCEEDED, run, NO_NODE, "it breaks %s of partition %s",
                      broken, run->partition->name);
}

bool limits_allow(Checker *checker, const JobRun *run, const Ask *ask, const Placement *placement)
{
    const GArray *bounds = usage_limits(checker->usage, run)->bounds;
    JobRun placed = *run;
    placed.placement = placement;
    for (guint i = 0; i < bounds->len; i++) {
        const LimitInForce *bound = &g_array_index(bounds, LimitInForce, i);
        LimitCounter *counter = bound->counter;
        if (bound->most == NO_LIMIT || counter->limit->measure != MEASURE_TRES)
            continue;
        /* Such a job would hold more of each node than the placement shows. */
        if (ask->takes_whole_nodes && counter->resource != RESOURCE_NODE)
            return false;
        int64_t held = counter_count(checker, counter, &placed, 1);
        counter_count(checker, counter, &placed, -1);
        if (held > bound->most)
            return false;
    }
    return true;
}
