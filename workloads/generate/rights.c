#include "workloads/generate/rights.h"

#include "workloads/trace.h"

#include <math.h>
#include <string.h>

enum { MADE_UP_USERS = 60, MADE_UP_ACCOUNTS = 8 };

static bool admits(const char *const *allowed, const char *const *denied, const char *name)
{
    return allowed ? names_include(allowed, name) : !denied || !names_include(denied, name);
}

static bool admits_qos(const Site *site, const Partition *partition, const char *name)
{
    const Qos *qos = accounts_find_qos(&site->accounts, name);
    return admits(partition->allow_qos, partition->deny_qos, name) &&
           !(qos && qos->requires_reservation);
}

/* A list of accounts also covers those below them. */
static bool admits_account(const Partition *partition, const Association *association)
{
    const char *const *listed =
        partition->allow_accounts ? partition->allow_accounts : partition->deny_accounts;
    while (listed && association && !names_include(listed, association->account))
        association = association->parent;
    return !listed || (association != NULL) == (partition->allow_accounts != NULL);
}

static const char *choose_qos(const Site *site, const Partition *partition,
                              const Association *association)
{
    const char *usual = association->default_qos ? association->default_qos : "normal";
    if ((!*association->qos || names_include(association->qos, usual)) &&
        admits_qos(site, partition, usual))
        return usual;
    const char *const *name = association->qos;
    while (*name && !admits_qos(site, partition, *name))
        name++;
    return *name;
}

static void add_member(GArray *members, const Site *site, const Partition *partition,
                       const Terms *terms, const Association *association)
{
    Submitter member = {terms, association, accounts_find_qos(&site->accounts, terms->qos),
                        accounts_find_qos(&site->accounts, partition->qos)};
    g_array_append_val(members, member);
}

/* Of a group, account or QOS. No file says who administers a site, but their names are alike. */
static bool is_administrators(const char *name)
{
    return g_regex_match_simple(
        "^(root|wheel|sudo|slurm)$|(^|[-_])admin|(^|sys|hpc|[-_])adm(in)?s?$", name,
        G_REGEX_CASELESS, 0);
}

/* The names in turn, less the administrators'. NULL if there are none. */
static const char *nth_of(const char *const *names, int n)
{
    int count = names ? (int)g_strv_length((char **)names) : 0;
    for (int i = 0; i < count; i++)
        if (!is_administrators(names[(n + i) % count]))
            return names[(n + i) % count];
    return NULL;
}

static bool names_only_administrators(const char *const *allowed)
{
    return allowed && !nth_of(allowed, 0);
}

static bool takes_ordinary_jobs(const Cluster *cluster, const Partition *partition)
{
    return partition->state == PARTITION_UP && !partition->requires_reservation &&
           partition->max_nodes && !partition->root_only &&
           (!partition->hidden || partition == cluster->default_partition) &&
           !names_only_administrators(partition->allow_groups) &&
           !names_only_administrators(partition->allow_accounts) &&
           !names_only_administrators(partition->allow_qos);
}

/* A group's own partition gets jobs only if its nodes would otherwise have none. */
static bool gets_jobs(const Cluster *cluster, const Partition *partition)
{
    bool is_for_a_group = partition->allow_groups && partition != cluster->default_partition;
    for (int i = 0; is_for_a_group && i < cluster->partition_count; i++) {
        const Partition *other = &cluster->partitions[i];
        if ((!other->allow_groups || other == cluster->default_partition) &&
            nodeset_overlaps(other->nodes, partition->nodes) && takes_ordinary_jobs(cluster, other))
            return false;
    }
    return takes_ordinary_jobs(cluster, partition);
}

static void make_up_members(GArray *members, const Site *site, const Partition *partition,
                            Trace *trace)
{
    for (int i = 0; i < MADE_UP_USERS; i++) {
        g_autofree char *user = g_strdup_printf("u%d", i + 1);
        g_autofree char *account = g_strdup_printf("lab%d", i % MADE_UP_ACCOUNTS + 1);
        Terms terms = {.user = user,
                       .account = nth_of(partition->allow_accounts, i),
                       .partition = partition->name};
        if (partition->allow_users && !(terms.user = nth_of(partition->allow_users, i)))
            return;
        if (!terms.account)
            terms.account = account;
        if (!admits_qos(site, partition, "normal"))
            terms.qos = partition->allow_qos ? nth_of(partition->allow_qos, 0) : "other";
        add_member(members, site, partition, trace_terms(trace, &terms), NULL);
    }
}

GArray *members_of(const Site *site, const Partition *partition, Trace *trace)
{
    GArray *members = g_array_new(false, false, sizeof(Submitter));
    if (!gets_jobs(&site->cluster, partition))
        return members;
    bool has_users = false;
    for (int i = 0; i < site->accounts.association_count; i++) {
        const Association *association = &site->accounts.associations[i];
        if (!association->user || g_str_equal(association->user, "root"))
            continue;
        has_users = true;
        Terms terms = {.user = association->user,
                       .account = association->account,
                       .partition = partition->name,
                       .qos = choose_qos(site, partition, association)};
        if (terms.qos && admits_account(partition, association) &&
            admits(partition->allow_users, NULL, terms.user) &&
            (!association->partition || g_str_equal(association->partition, partition->name)))
            add_member(members, site, partition, trace_terms(trace, &terms), association);
    }
    if (!has_users)
        make_up_members(members, site, partition, trace);
    return members;
}

static double amount_of(const char *tres, const Totals *totals, const char *gpu_type)
{
    const char *type = g_str_has_prefix(tres, "gres/gpu:") ? tres + strlen("gres/gpu:") : NULL;
    if (g_str_equal(tres, "gres/gpu") ||
        (type && (!gpu_type || !g_ascii_strcasecmp(type, gpu_type))))
        return totals->gpus;
    if (g_str_equal(tres, "cpu") || g_str_equal(tres, "billing"))
        return totals->cpus;
    return g_str_equal(tres, "mem")    ? (double)totals->mem_mb
           : g_str_equal(tres, "node") ? totals->nodes
                                       : 0;
}

static double minutes_under(const Limit *limit, const Totals *totals, const char *gpu_type)
{
    double value = (double)limit->value;
    if (!limit->tres)
        return limit->measure == MEASURE_WALL_MINUTES || !limit->value ? value : INFINITY;
    double amount = amount_of(limit->tres, totals, gpu_type);
    if (limit->measure != MEASURE_TRES)
        return amount > 0 ? value / amount : INFINITY;
    if (limit->scope == SCOPE_JOB_MINIMUM)
        return amount >= value ? INFINITY : 0;
    return amount <= value * (limit->scope == SCOPE_NODE ? totals->nodes : 1) ? INFINITY : 0;
}

static double minutes_under_all(const Limit *limits, int count, const Totals *totals,
                                const char *gpu_type)
{
    double minutes = INFINITY;
    for (int i = 0; i < count; i++)
        if (limits[i].value != NO_LIMIT)
            minutes = fmin(minutes, minutes_under(&limits[i], totals, gpu_type));
    return minutes;
}

int member_longest_s(const Submitter *member, const Totals *totals, const char *gpu_type)
{
    double minutes = INFINITY;
    const Qos *both[] = {member->qos, member->partition_qos};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
        if (both[i])
            minutes = fmin(minutes, minutes_under_all(both[i]->limits, both[i]->limit_count, totals,
                                                      gpu_type));
    for (const Association *above = member->association; above; above = above->parent)
        minutes =
            fmin(minutes, minutes_under_all(above->limits, above->limit_count, totals, gpu_type));
    return (int)fmin(floor(minutes) * MINUTE_S, UNLIMITED);
}
