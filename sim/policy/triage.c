#include "sim/policy/triage.h"

enum { MAX_GROUPS = 32 };

typedef struct {
    uint64_t epoch;
    int hopeless_from_s; /* jobs of this shape that last as long cannot start */
} ShapeMemo;

typedef struct {
    uint64_t epoch;
    int turns;       /* at most, in the whole cycle */
    uint32_t groups; /* that plan a later job of this user */
} UserMemo;

typedef struct {
    int hope;       /* no job of the group could start from the current place up to this one */
    int plan_until; /* up to here it is planned in any case */
} Group;

struct Triage {
    Engine *engine;
    const Queue *queue;
    Plan *plan;
    Quotas *quotas;
    int max_tested;
    uint64_t epoch;
    GArray *shapes, *users; /* memos by id */
    bool grouped;           /* else all jobs are in group 0 */
    Group groups[MAX_GROUPS];
    uint32_t live;     /* the groups that may still have something to plan */
    uint8_t *group_at; /* by place, where `grouped` */
    /* The distinct sets of usable nodes in the queue, and their groups. */
    const NodeSet *sets[MAX_GROUPS];
    uint8_t set_group[MAX_GROUPS];
    int set_count;
};

Triage *triage_new(Engine *engine, const Queue *queue, Plan *plan, Quotas *quotas, int max_tested)
{
    Triage *triage = g_new(Triage, 1);
    *triage = (Triage){engine,
                       queue,
                       plan,
                       quotas,
                       max_tested,
                       .shapes = g_array_new(FALSE, TRUE, sizeof(ShapeMemo)),
                       .users = g_array_new(FALSE, TRUE, sizeof(UserMemo)),
                       .group_at = g_new(uint8_t, max_tested)};
    return triage;
}

void triage_free(Triage *triage)
{
    g_array_unref(triage->shapes);
    g_array_unref(triage->users);
    g_free(triage->group_at);
    g_free(triage);
}

static ShapeMemo *shape_memo(Triage *triage, const Shape *shape)
{
    if (shape->id >= (int)triage->shapes->len)
        g_array_set_size(triage->shapes, shape->id + 1);
    ShapeMemo *memo = &g_array_index(triage->shapes, ShapeMemo, shape->id);
    if (memo->epoch != triage->epoch)
        *memo = (ShapeMemo){triage->epoch, UNLIMITED};
    return memo;
}

static UserMemo *user_memo(Triage *triage, int user)
{
    if (user >= (int)triage->users->len)
        g_array_set_size(triage->users, user + 1);
    UserMemo *memo = &g_array_index(triage->users, UserMemo, user);
    if (memo->epoch != triage->epoch)
        *memo = (UserMemo){triage->epoch};
    return memo;
}

static bool could_start(Triage *triage, const Ticket *ticket)
{
    Plan *plan = triage->plan;
    ShapeMemo *memo = shape_memo(triage, ticket->shape);
    if (ticket->span_s >= memo->hopeless_from_s || !ticket->entry ||
        quotas_are_spent(triage->quotas, ticket->contract))
        return false;
    int longest_s = plan->longest_start(plan, ticket);
    /* What a job may preempt depends on more than its shape. */
    if (ticket->span_s > longest_s && triage->engine->site->preempt.type == PREEMPT_TYPE_NONE)
        memo->hopeless_from_s = longest_s + 1;
    return ticket->span_s <= longest_s && !attempt_obstacle(triage->engine, ticket);
}

/* The index of the set among those seen, which joins the groups that it overlaps; or -1. */
static int see_set(Triage *triage, const NodeSet *nodes)
{
    for (int i = 0; i < triage->set_count; i++)
        if (triage->sets[i] == nodes)
            return i;
    if (triage->set_count == MAX_GROUPS)
        return -1;
    int own = triage->set_count++;
    triage->sets[own] = nodes;
    triage->set_group[own] = own;
    for (int i = 0; i < own; i++) {
        int joined = triage->set_group[i];
        if (joined != own && nodeset_overlaps(nodes, triage->sets[i]))
            for (int j = 0; j < own; j++)
                triage->set_group[j] = triage->set_group[j] == joined ? own : triage->set_group[j];
    }
    return own;
}

/* An array takes a turn for each task that starts or is promised a start. */
static int most_turns(const Entry *entry)
{
    return entry->next_task ? entry->array->live - entry->array->running : 1;
}

/* Groups meet in the cycle's counts, so they are independent only if it cannot run out of tests or
 * of stretches. */
static bool find_groups(Triage *triage)
{
    const Queue *queue = triage->queue;
    const BackfillSettings *settings = &triage->engine->site->backfill;
    if (queue->count >= triage->max_tested || settings->max_job_part ||
        settings->job_part_count_reserve || settings->one_resv_per_job ||
        triage->engine->site->preempt.type != PREEMPT_TYPE_NONE)
        return false;
    int64_t turns = 0;
    int quota = settings->max_job_user ? settings->max_job_user : UNLIMITED;
    triage->set_count = 0;
    for (int at = 0; at < queue->count; at++) {
        const Ticket *ticket = queue->tickets[at];
        int set = see_set(triage, ticket->shape->needs->usable);
        if (set < 0 || ticket->entry->next_component)
            return false;
        triage->group_at[at] = set;
        UserMemo *user = user_memo(triage, ticket->contract->user);
        int before = MIN(user->turns, quota);
        user->turns += most_turns(ticket->entry);
        turns += MIN(user->turns, quota) - before;
    }
    for (int at = 0; at < queue->count; at++)
        triage->group_at[at] = triage->set_group[triage->group_at[at]];
    return turns < triage->max_tested &&
           MIN(1 + 2 * turns, 1 + settings->window_s / MAX(1, settings->resolution_s)) <
               settings->node_space_size;
}

/* Only planning tells how many turns an array takes. That must be known if its user's quota could
 * then shut out a job that another group plans. */
static void find_live_groups(Triage *triage)
{
    int quota = quotas_per_user(triage->quotas);
    triage->live = 0;
    for (int at = triage->queue->count; at--;) {
        const Ticket *ticket = triage->queue->tickets[at];
        Group *group = &triage->groups[triage->group_at[at]];
        uint32_t bit = 1U << triage->group_at[at];
        UserMemo *user = user_memo(triage, ticket->contract->user);
        bool counts = user->turns > quota && (user->groups & ~bit) && ticket->entry->next_task;
        if (counts)
            group->plan_until = MAX(group->plan_until, at);
        if (!(triage->live & bit) && (counts || could_start(triage, ticket)))
            triage->live |= bit;
        user->groups |= triage->live & bit;
    }
}

static bool is_in(const Triage *triage, int at, int group)
{
    return !triage->grouped || triage->group_at[at] == group;
}

static bool has_hope(Triage *triage, int number, int from)
{
    const Queue *queue = triage->queue;
    Group *group = &triage->groups[number];
    int at = MAX(group->hope, from);
    while (at < queue->count &&
           !(is_in(triage, at, number) && could_start(triage, queue->tickets[at])))
        at++;
    group->hope = at;
    return at < queue->count;
}

void triage_think_again(Triage *triage)
{
    triage->epoch++;
    triage->grouped = false;
    triage->live = 1;
    triage->groups[0] = (Group){0, -1};
}

void triage_begin(Triage *triage)
{
    triage_think_again(triage);
    if (!has_hope(triage, 0, 0) || !find_groups(triage))
        return;
    int first_hope = triage->groups[0].hope;
    for (int number = 0; number < triage->set_count; number++)
        triage->groups[number] = (Group){first_hope, -1};
    triage->grouped = true;
    find_live_groups(triage);
}

Advice triage_advise(Triage *triage, int at)
{
    int number = triage->grouped ? triage->group_at[at] : 0;
    uint32_t bit = 1U << number;
    if ((triage->live & bit) &&
        (at <= triage->groups[number].plan_until || has_hope(triage, number, at)))
        return TRIAGE_PLAN;
    triage->live &= ~bit;
    return triage->live ? TRIAGE_PASS_OVER : TRIAGE_STOP;
}
