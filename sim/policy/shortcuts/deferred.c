#include "sim/policy/shortcuts/deferred.h"

#include "sim/policy/shortcuts/groups.h"

enum { NONE = -1 };

typedef struct {
    const QueueRow *row;
    int group;
    int turns, most_turns;
    int quota_left;     /* as far as was known when it was added */
    int previous_array; /* of those that share its quota; or NONE */
    int slack_before;   /* the most further turns that those may take */
    int planned_at;     /* how many items there were then; or 0 */
    bool doubtful;
} DeferredJob;

struct Deferred {
    Quotas *quotas;
    Planner planner;
    void *data;
    DeferredJob *items;
    int count, capacity;
    IdTable last_arrays; /* by the owner of a quota */
    Groups groups;
    int next[MAX_GROUPS]; /* no item before it that a group's leader stands for is left */
    int next_of_all, next_doubtful;
    /* The tests so far if each job left took one; how many fewer they may be, and how many more. */
    int tests, doubts, slack;
};

Deferred *deferred_new(Quotas *quotas, Planner planner, void *data)
{
    Deferred *deferred = g_new(Deferred, 1);
    *deferred = (Deferred){quotas, planner, data, .last_arrays = {NONE}};
    return deferred;
}

void deferred_free(Deferred *deferred)
{
    id_table_clear(&deferred->last_arrays);
    g_free(deferred->items);
    g_free(deferred);
}

void deferred_reset(Deferred *deferred)
{
    quotas_reset(deferred->quotas);
    id_table_reset(&deferred->last_arrays);
    deferred->count = deferred->groups.count = deferred->next_of_all = deferred->next_doubtful = 0;
    deferred->tests = deferred->doubts = deferred->slack = 0;
}

/* A new group takes in those that it overlaps, so it looks through the items from the first. */
static int group_of(Deferred *deferred, const NodeSet *usable)
{
    int known = deferred->groups.count, group = groups_find(&deferred->groups, usable);
    if (deferred->groups.count > known)
        deferred->next[group] = deferred->next_of_all;
    return group;
}

void deferred_add(Deferred *deferred, const QueueRow *row, int most_turns, bool doubtful)
{
    if (deferred->count == deferred->capacity) {
        deferred->capacity = MAX(64, 2 * deferred->capacity);
        deferred->items = g_renew(DeferredJob, deferred->items, deferred->capacity);
    }
    const QueueEntry *entry = row->entry;
    int left = quotas_take_test(deferred->quotas, entry->assoc),
        owner = quotas_owner(deferred->quotas, entry->assoc),
        previous = id_table_read(&deferred->last_arrays, owner);
    DeferredJob *item = &deferred->items[deferred->count];
    *item = (DeferredJob){row,
                          group_of(deferred, entry->shape->needs->usable),
                          .most_turns = MIN(most_turns, left),
                          .quota_left = left,
                          .previous_array = previous,
                          .doubtful = doubtful};
    if (previous != NONE)
        item->slack_before =
            deferred->items[previous].slack_before + deferred->items[previous].most_turns - 1;
    if (most_turns > 1 && deferred->quotas->count == 1)
        *id_table_at(&deferred->last_arrays, owner) = deferred->count;
    deferred->count++;
    deferred->slack += item->most_turns - 1;
    deferred->doubts += doubtful;
    deferred->tests++;
}

static void plan(Deferred *deferred, int at)
{
    DeferredJob *item = &deferred->items[at];
    deferred->slack -= item->most_turns - 1;
    deferred->doubts -= item->doubtful;
    item->planned_at = deferred->count;
    deferred->planner(deferred->data, item->row, at);
}

static bool plan_next_in(Deferred *deferred, int group)
{
    const uint8_t *leaders = deferred->groups.leaders;
    int leader = leaders[group], at = deferred->next[leader];
    while (at < deferred->count &&
           (leaders[deferred->items[at].group] != leader || deferred->items[at].planned_at))
        at++;
    deferred->next[leader] = at;
    if (at < deferred->count)
        plan(deferred, at);
    return at < deferred->count;
}

static void plan_through(Deferred *deferred, const DeferredJob *item)
{
    while (!item->planned_at)
        plan_next_in(deferred, item->group);
}

bool deferred_plan_next(Deferred *deferred, const NodeSet *usable)
{
    return plan_next_in(deferred, group_of(deferred, usable));
}

void deferred_plan_all(Deferred *deferred)
{
    for (; deferred->next_of_all < deferred->count; deferred->next_of_all++)
        if (!deferred->items[deferred->next_of_all].planned_at)
            plan(deferred, deferred->next_of_all);
}

/* Has the arrays before the job planned, from the first on, until the answer is certain. */
static bool has_quota_left(Deferred *deferred, int at)
{
    const DeferredJob *items = deferred->items;
    if (items[at].quota_left - items[at].turns > items[at].slack_before)
        return true;
    for (;;) {
        int most = items[at].quota_left - items[at].turns, slack = 0;
        const DeferredJob *first_left = NULL;
        for (int i = items[at].previous_array; i != NONE; i = items[i].previous_array) {
            if (!items[i].planned_at) {
                slack += items[i].most_turns - 1;
                first_left = &items[i];
            } else if (items[i].planned_at > at) {
                most -= MAX(0, items[i].turns - 1);
            }
        }
        if (most <= 0 || most > slack)
            return most > 0;
        plan_through(deferred, first_left);
    }
}

/* A first turn has been counted already. A further one adds nothing where later jobs have filled
 * the quota: it shuts out one of those instead. */
bool deferred_grants_turn(Deferred *deferred, int at)
{
    DeferredJob *item = &deferred->items[at];
    if (!has_quota_left(deferred, at))
        return false;
    if (item->turns++)
        deferred->tests += quotas_take_test(deferred->quotas, item->row->entry->assoc) > 0;
    return true;
}

void deferred_count_tests(Deferred *deferred, int tests)
{
    deferred->tests += tests - 1;
}

bool deferred_has_taken(Deferred *deferred, int tests)
{
    while (deferred->tests >= tests && deferred->tests - deferred->doubts < tests) {
        const DeferredJob *item = &deferred->items[deferred->next_doubtful++];
        if (item->doubtful)
            plan_through(deferred, item);
    }
    return deferred->tests >= tests;
}

int deferred_most_tests(const Deferred *deferred)
{
    return deferred->tests + deferred->slack;
}
