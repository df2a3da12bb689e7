#include "sim/policy/triage.h"

enum {
    MAX_GROUPS = 32,
    LONGEST_GROUPED = 2, /* × bf_max_job_test: a longer queue all but surely runs out of tests */
};

typedef struct {
    uint64_t epoch;
    int hopeless_from_s; /* jobs of this shape that last as long cannot start */
} ShapeMemo;

typedef struct {
    uint64_t epoch;
    int turns;       /* at most */
    uint32_t groups; /* that plan a later job of this user, which the quota may shut out */
} UserMemo;

typedef struct {
    uint8_t group;
    bool could_start; /* when the cycle began */
    bool near_quota;  /* its user's quota may be spent before it is done */
    bool is_array;
    uint32_t
        spends_quota_of; /* of an array: the other groups that have such a job of its user later */
} Sorted;

struct Triage {
    Engine *engine;
    const Queue *queue;
    Plan *plan;
    Quotas *quotas;
    int max_tested;
    uint64_t epoch;
    GArray *shapes, *users; /* memos by id */
    bool grouped;           /* else all jobs are in group 0 */
    int hope[MAX_GROUPS];   /* by group: nothing from the current place up to this one matters */
    uint32_t live;          /* the groups that may still have something to plan */
    GArray *sorted;         /* of Sorted, by place, where `grouped` */
    int end;                /* no job from here on could start */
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
                       .sorted = g_array_new(FALSE, FALSE, sizeof(Sorted))};
    return triage;
}

void triage_free(Triage *triage)
{
    g_array_unref(triage->shapes);
    g_array_unref(triage->users);
    g_array_unref(triage->sorted);
    g_free(triage);
}

static inline ShapeMemo *shape_memo(Triage *triage, int shape)
{
    if (shape >= (int)triage->shapes->len)
        g_array_set_size(triage->shapes, shape + 1);
    ShapeMemo *memo = &g_array_index(triage->shapes, ShapeMemo, shape);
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

static bool finds_room(Triage *triage, const Ticket *ticket, ShapeMemo *memo)
{
    Plan *plan = triage->plan;
    if (!ticket->entry || quotas_are_spent(triage->quotas, ticket->contract))
        return false;
    int longest_s = plan->longest_start(plan, ticket);
    /* What a job may preempt depends on more than its shape. */
    if (ticket->span_s > longest_s && triage->engine->site->preempt.type == PREEMPT_TYPE_NONE)
        memo->hopeless_from_s = longest_s + 1;
    return ticket->span_s <= longest_s && !attempt_obstacle(triage->engine, ticket);
}

static inline bool could_start(Triage *triage, int at)
{
    const Seat *seat = &triage->queue->seats[at];
    ShapeMemo *memo = shape_memo(triage, seat->shape);
    return seat->span_s < memo->hopeless_from_s && !bar_holds(seat->bar) &&
           finds_room(triage, seat->ticket, memo);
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

static Sorted *sorted_at(const Triage *triage, int at)
{
    return &g_array_index(triage->sorted, Sorted, at);
}

/* An array takes a turn for each task that starts or is promised a start. */
static int most_turns(const Triage *triage, const Entry *entry, const Sorted *sorted)
{
    int tasks = sorted->is_array ? entry->array->live - entry->array->running : 1;
    return sorted->could_start
               ? tasks
               : MIN(tasks, MAX(1, triage->engine->site->backfill.max_job_array_resv));
}

/* Groups meet in the cycle's counts, so they are independent only as far as it cannot run out of
 * tests or of stretches. */
static int64_t turns_before_limit(const Triage *triage)
{
    const BackfillSettings *settings = &triage->engine->site->backfill;
    if (settings->max_job_part || settings->job_part_count_reserve || settings->one_resv_per_job ||
        triage->engine->site->preempt.type != PREEMPT_TYPE_NONE)
        return 0;
    bool table_suffices =
        2 + settings->window_s / MAX(1, settings->resolution_s) < settings->node_space_size;
    return table_suffices ? triage->max_tested
                          : MIN(triage->max_tested, settings->node_space_size / 2);
}

static bool find_groups(Triage *triage, int end)
{
    const BackfillSettings *settings = &triage->engine->site->backfill;
    int64_t turns_left = turns_before_limit(triage);
    int cap = settings->max_job_user ? settings->max_job_user : UNLIMITED,
        quota = quotas_per_user(triage->quotas);
    triage->set_count = 0;
    g_array_set_size(triage->sorted, end);
    for (int at = 0; at < end; at++) {
        const Ticket *ticket = triage->queue->seats[at].ticket;
        int set = see_set(triage, ticket->shape->needs->usable);
        if (set < 0 || ticket->entry->next_component)
            return false;
        Sorted *sorted = sorted_at(triage, at);
        *sorted = (Sorted){set, could_start(triage, at), .is_array = ticket->entry->next_task};
        UserMemo *user = user_memo(triage, ticket->contract->user);
        int before = MIN(user->turns, cap);
        user->turns += most_turns(triage, ticket->entry, sorted);
        sorted->near_quota = user->turns > quota;
        if ((turns_left -= MIN(user->turns, cap) - before) <= 0)
            return false;
    }
    return true;
}

/* Only planning tells how many turns an array takes. That must be known if its user's quota could
 * then shut out a job that another group plans. */
static void find_live_groups(Triage *triage)
{
    triage->live = 0;
    memset(triage->hope, 0, sizeof triage->hope);
    for (int at = (int)triage->sorted->len; at--;) {
        Sorted *sorted = sorted_at(triage, at);
        sorted->group = triage->set_group[sorted->group];
        uint32_t bit = 1U << sorted->group;
        triage->live |= sorted->could_start ? bit : 0;
        if (!sorted->is_array && !sorted->near_quota)
            continue;
        UserMemo *user = user_memo(triage, triage->queue->seats[at].ticket->contract->user);
        sorted->spends_quota_of = sorted->is_array ? user->groups & ~bit : 0;
        triage->live |= sorted->spends_quota_of ? bit : 0;
        user->groups |= sorted->near_quota ? triage->live & bit : 0;
    }
}

static bool is_hope(Triage *triage, int at, int group)
{
    if (!triage->grouped)
        return could_start(triage, at);
    const Sorted *sorted = sorted_at(triage, at);
    if (sorted->group != group)
        return false;
    if (sorted->spends_quota_of & triage->live)
        return !quotas_are_spent(triage->quotas, triage->queue->seats[at].ticket->contract);
    return sorted->could_start && could_start(triage, at);
}

static bool has_hope(Triage *triage, int group, int from)
{
    int at = MAX(triage->hope[group], from);
    while (at < triage->end && !is_hope(triage, at, group))
        at++;
    return (triage->hope[group] = at) < triage->end;
}

void triage_think_again(Triage *triage)
{
    triage->epoch++;
    triage->end = triage->queue->count;
    triage->grouped = false;
    triage->live = 1;
    triage->hope[0] = 0;
}

void triage_begin(Triage *triage)
{
    triage_think_again(triage);
    while (triage->end && !could_start(triage, triage->end - 1))
        triage->end--;
    triage->grouped = triage->end > 1 && triage->end < LONGEST_GROUPED * triage->max_tested &&
                      find_groups(triage, triage->end);
    if (triage->grouped)
        find_live_groups(triage);
}

Advice triage_advise(Triage *triage, int at)
{
    if (at >= triage->end)
        return TRIAGE_STOP;
    int number = triage->grouped ? sorted_at(triage, at)->group : 0;
    uint32_t bit = 1U << number;
    if ((triage->live & bit) && has_hope(triage, number, at))
        return TRIAGE_PLAN;
    triage->live &= ~bit;
    return triage->live ? TRIAGE_PASS_OVER : TRIAGE_STOP;
}
