#include "sim/controller/shares.h"

#include "sim/controller/share_tree.h"

#include <math.h>

struct FairShare {
    Controller *ctld;
    const PrioritySettings *settings;
    GPtrArray *nodes;    /* the site's associations in their order, then those made up */
    GHashTable *made_up; /* "account" or "account\nuser" -> ShareNode */
    int users, period_s;
    double log_decay; /* a second */
    Time last_reset, next_reset, recorded_usage_at;
    bool ranked;
};

static void node_free(void *data)
{
    ShareNode *node = data;
    g_clear_pointer(&node->siblings, g_ptr_array_unref);
    g_free(node);
}

/* An account with Fairshare=parent drops out: its children compete with its siblings. */
static ShareNode *add_node(FairShare *shares, ShareNode *parent, const Association *like)
{
    ShareNode *node = g_new(ShareNode, 1);
    *node = (ShareNode){parent, parent && parent->uses_parent ? parent->share_parent : parent,
                        like->user ? NULL : g_ptr_array_new(), like->shares,
                        parent && like->shares_parent};
    if (parent && (like->user || !node->uses_parent)) {
        g_ptr_array_add(node->share_parent->siblings, node);
        node->share_parent->sibling_shares += node->uses_parent ? 0 : node->shares;
    }
    shares->users += like->user != NULL;
    shares->ranked = false;
    g_ptr_array_add(shares->nodes, node);
    return node;
}

bool shares_matter(const FairShare *shares)
{
    return shares->settings->multifactor && shares->settings->weight_fairshare &&
           shares->ctld->options.policy->uses_priority;
}

static bool lists_root_user(const Accounts *accounts)
{
    for (int i = 0; i < accounts->association_count; i++)
        if (!g_strcmp0(accounts->associations[i].user, "root"))
            return true;
    return false;
}

FairShare *shares_new(Controller *ctld)
{
    const PrioritySettings *settings = &ctld->site->priority;
    const Accounts *accounts = &ctld->site->accounts;
    FairShare *shares = g_new(FairShare, 1);
    *shares = (FairShare){
        .ctld = ctld,
        .settings = settings,
        .nodes = g_ptr_array_new_with_free_func(node_free),
        .made_up = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .period_s = MAX(MINUTE_S, settings->calc_period_s),
        /* The controller takes ln 2 to be 0.693. */
        .log_decay =
            settings->decay_half_life_s > 0 ? log1p(-0.693 / settings->decay_half_life_s) : 0,
        .recorded_usage_at = TIME_NEVER,
    };
    for (int i = 0; i < accounts->association_count; i++) {
        const Association *association = &accounts->associations[i];
        add_node(shares,
                 i ? shares->nodes->pdata[association->parent - accounts->associations] : NULL,
                 association);
    }
    if (!shares->nodes->len)
        add_node(shares, NULL, &(Association){.shares = 1});
    /* Every cluster has the user root, who takes a rank like any other. */
    if (!lists_root_user(accounts))
        add_node(shares, shares->nodes->pdata[0], &(Association){.user = "root", .shares = 1});
    return shares;
}

void shares_free(FairShare *shares)
{
    g_hash_table_unref(shares->made_up);
    g_ptr_array_unref(shares->nodes);
    g_free(shares);
}

static ShareNode *make_up(FairShare *shares, ShareNode *parent, char *key, const char *user)
{
    ShareNode *node = g_hash_table_lookup(shares->made_up, key);
    if (!node)
        node = add_node(shares, parent, &(Association){.user = user, .shares = 1});
    g_hash_table_insert(shares->made_up, key, node);
    return node;
}

ShareNode *shares_find(FairShare *shares, const JobAssoc *assoc)
{
    if (!shares_matter(shares))
        return NULL;
    if (assoc->association)
        return shares->nodes->pdata[assoc->association - shares->ctld->site->accounts.associations];
    const char *name = assoc->account ? assoc->account : "";
    ShareNode *account = make_up(shares, shares->nodes->pdata[0], g_strdup(name), NULL);
    return make_up(shares, account, g_strdup_printf("%s\n%d", name, assoc->user), "");
}

void shares_modify(FairShare *shares, const Association *association)
{
    const Controller *ctld = shares->ctld;
    ShareNode *node = shares->nodes->pdata[association - ctld->site->accounts.associations];
    int now =
        (int)value_at(association->shares, association->share_changes, ctld->accounts_modified_at);
    if (node->parent && !node->uses_parent)
        node->share_parent->sibling_shares += now - node->shares;
    node->shares = now;
    shares->ranked = false;
}

double shares_decay(const FairShare *shares, Time seconds)
{
    return exp(shares->log_decay * (double)seconds);
}

Time shares_last_reset(const FairShare *shares)
{
    return shares->last_reset;
}

/* The controller decays a period's usage as if all of it lay at the period's beginning. */
static double charged_s(const FairShare *shares, Time seconds)
{
    return (double)seconds * shares_decay(shares, seconds);
}

void shares_start(FairShare *shares, JobRecord *record)
{
    const Controller *ctld = shares->ctld;
    ShareNode *node = record->assoc->share;
    TresUse use = record_tres_use(ctld->cluster, record);
    record->billing =
        tres_billing(&use) * (record->assoc->qos ? record->assoc->qos->usage_factor : 1);
    record->billed_from = ctld->clock.now;
    node->fresh += record->billing * charged_s(shares, ctld->next_priority_calc - ctld->clock.now);
    node->joining += record->billing;
    node->jobs++;
}

void shares_stop(FairShare *shares, const JobRecord *record)
{
    const Controller *ctld = shares->ctld;
    ShareNode *node = record->assoc->share;
    Time from = MAX(record->billed_from, ctld->status.last_priority_calc);
    node->ended += record->billing * charged_s(shares, ctld->clock.now - from);
    if (record->billed_from >= ctld->status.last_priority_calc) {
        node->fresh -= record->billing * charged_s(shares, ctld->next_priority_calc - from);
        node->joining -= record->billing;
    } else {
        node->rate -= record->billing;
    }
    if (!--node->jobs)
        node->fresh = node->rate = node->joining = 0;
}

/* Weeks begin on Sunday. */
static Time next_reset_after(const PrioritySettings *settings, Time time)
{
    static const int months[] = {[RESET_MONTHLY] = 1, [RESET_QUARTERLY] = 3, [RESET_YEARLY] = 12};
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
    if (settings->usage_reset == RESET_NONE || !date)
        return TIME_NEVER;
    Time midnight = time - time % DAY_S;
    int step = months[settings->usage_reset];
    if (!step)
        return midnight + (Time)DAY_S * (settings->usage_reset == RESET_DAILY
                                             ? 1
                                             : 7 - g_date_time_get_day_of_week(date) % 7);
    int month = ((g_date_time_get_month(date) - 1) / step + 1) * step;
    g_autoptr(GDateTime) next =
        g_date_time_new_utc(g_date_time_get_year(date) + month / 12, month % 12 + 1, 1, 0, 0, 0);
    return next ? g_date_time_to_unix(next) : TIME_NEVER;
}

static void take_recorded_usage(FairShare *shares)
{
    const Accounts *accounts = &shares->ctld->site->accounts;
    for (guint i = 0; i < shares->nodes->len; i++)
        ((ShareNode *)shares->nodes->pdata[i])->usage =
            (int)i < accounts->association_count ? accounts->associations[i].raw_usage : 0;
    shares->recorded_usage_at = TIME_NEVER;
}

/* `sshare` output describes the window's start. */
void shares_boot(FairShare *shares)
{
    Controller *ctld = shares->ctld;
    const Accounts *accounts = &ctld->site->accounts;
    ctld->status.last_priority_calc = ctld->clock.now;
    ctld->next_priority_calc = ctld->options.policy->uses_priority || accounts->enforce_limits
                                   ? ctld->clock.now + shares->period_s
                                   : TIME_NEVER;
    shares->next_reset = next_reset_after(shares->settings, ctld->clock.now);
    for (int i = 0; i < accounts->association_count; i++)
        if (accounts->associations[i].raw_usage > 0)
            shares->recorded_usage_at = ctld->options.from;
    if (shares->recorded_usage_at <= ctld->clock.now)
        take_recorded_usage(shares);
}

/* Children come last, so going backwards hands each gain up to the root. */
static void add_period_usage(FairShare *shares, double left, double period_charge_s)
{
    for (guint i = shares->nodes->len; i--;) {
        ShareNode *node = shares->nodes->pdata[i];
        double gain = node->ended * left + node->fresh + node->rate * period_charge_s;
        node->usage = node->usage * left + gain;
        node->rate += node->joining;
        node->ended = node->fresh = node->joining = 0;
        if (node->parent)
            node->parent->fresh += gain;
    }
}

void shares_catch_up(FairShare *shares)
{
    Controller *ctld = shares->ctld;
    bool matter = shares_matter(shares);
    while (ctld->next_priority_calc <= ctld->clock.now) {
        /* With nothing running, many periods can be applied at once. */
        Time periods = ctld->status.running && matter
                           ? 1
                           : (ctld->clock.now - ctld->status.last_priority_calc) / shares->period_s;
        Time time = ctld->status.last_priority_calc + periods * shares->period_s;
        double left = shares_decay(shares, periods * shares->period_s);
        if (time >= shares->next_reset) {
            shares->last_reset = shares->next_reset;
            shares->next_reset = next_reset_after(shares->settings, time);
            left = 0;
        }
        if (matter)
            add_period_usage(shares, left, charged_s(shares, shares->period_s));
        if (time >= shares->recorded_usage_at)
            take_recorded_usage(shares);
        ctld->status.last_priority_calc = time;
        ctld->next_priority_calc = time + shares->period_s;
    }
    shares->ranked = false;
}

double shares_factor(FairShare *shares, const ShareNode *node)
{
    if (!shares->ranked && (shares->settings->no_fair_tree || shares->settings->depth_oblivious))
        rank_classically(shares->nodes, shares->settings);
    else if (!shares->ranked)
        rank_by_fair_tree(shares->nodes->pdata[0], shares->users);
    shares->ranked = true;
    return node->factor;
}
