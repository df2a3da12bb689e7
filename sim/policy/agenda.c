#include "sim/policy/agenda.h"

#include "sim/policy/groups.h"

enum { NONE = -1 };

typedef struct {
    const Seat *seat;
    int group;
    int turns, most_turns;
    int quota_left;     /* as far as was known when it was added */
    int previous_array; /* of those that share its quota; or NONE */
    int slack_before;   /* the most further turns that those may take */
    int planned_at;     /* how many items there were then; or 0 */
    bool doubtful;
} Item;

struct Agenda {
    Quotas *quotas;
    Planner planner;
    void *data;
    Item *items;
    int count, capacity;
    Slate last_arrays; /* by the owner of a quota */
    Groups groups;
    int next[MAX_GROUPS]; /* no item before it that a group's leader stands for is left */
    int next_of_all, next_doubtful;
    /* The tests so far if each job left took one; how many fewer they may be, and how many more. */
    int tests, doubts, slack;
};

Agenda *agenda_new(Quotas *quotas, Planner planner, void *data)
{
    Agenda *agenda = g_new(Agenda, 1);
    *agenda = (Agenda){quotas, planner, data, .last_arrays = {NONE}};
    return agenda;
}

void agenda_free(Agenda *agenda)
{
    slate_clear(&agenda->last_arrays);
    g_free(agenda->items);
    g_free(agenda);
}

void agenda_reset(Agenda *agenda)
{
    quotas_reset(agenda->quotas);
    slate_wipe(&agenda->last_arrays);
    agenda->count = agenda->groups.count = agenda->next_of_all = agenda->next_doubtful = 0;
    agenda->tests = agenda->doubts = agenda->slack = 0;
}

/* A new group takes in those that it overlaps, so it looks through the items from the first. */
static int group_of(Agenda *agenda, const NodeSet *usable)
{
    int known = agenda->groups.count, group = groups_find(&agenda->groups, usable);
    if (agenda->groups.count > known)
        agenda->next[group] = agenda->next_of_all;
    return group;
}

void agenda_add(Agenda *agenda, const Seat *seat, int most_turns, bool doubtful)
{
    if (agenda->count == agenda->capacity) {
        agenda->capacity = MAX(64, 2 * agenda->capacity);
        agenda->items = g_renew(Item, agenda->items, agenda->capacity);
    }
    const Ticket *ticket = seat->ticket;
    int left = quotas_take_test(agenda->quotas, ticket->contract),
        owner = quotas_owner(agenda->quotas, ticket->contract),
        previous = slate_read(&agenda->last_arrays, owner);
    Item *item = &agenda->items[agenda->count];
    *item = (Item){seat,
                   group_of(agenda, ticket->shape->needs->usable),
                   .most_turns = MIN(most_turns, left),
                   .quota_left = left,
                   .previous_array = previous,
                   .doubtful = doubtful};
    if (previous != NONE)
        item->slack_before =
            agenda->items[previous].slack_before + agenda->items[previous].most_turns - 1;
    if (most_turns > 1 && agenda->quotas->count == 1)
        *slate_at(&agenda->last_arrays, owner) = agenda->count;
    agenda->count++;
    agenda->slack += item->most_turns - 1;
    agenda->doubts += doubtful;
    agenda->tests++;
}

static void plan(Agenda *agenda, int at)
{
    Item *item = &agenda->items[at];
    agenda->slack -= item->most_turns - 1;
    agenda->doubts -= item->doubtful;
    item->planned_at = agenda->count;
    agenda->planner(agenda->data, item->seat, at);
}

static bool plan_next_in(Agenda *agenda, int group)
{
    const uint8_t *leaders = agenda->groups.leaders;
    int leader = leaders[group], at = agenda->next[leader];
    while (at < agenda->count &&
           (leaders[agenda->items[at].group] != leader || agenda->items[at].planned_at))
        at++;
    agenda->next[leader] = at;
    if (at < agenda->count)
        plan(agenda, at);
    return at < agenda->count;
}

static void plan_through(Agenda *agenda, const Item *item)
{
    while (!item->planned_at)
        plan_next_in(agenda, item->group);
}

bool agenda_plan_next(Agenda *agenda, const NodeSet *usable)
{
    return plan_next_in(agenda, group_of(agenda, usable));
}

void agenda_plan_all(Agenda *agenda)
{
    for (; agenda->next_of_all < agenda->count; agenda->next_of_all++)
        if (!agenda->items[agenda->next_of_all].planned_at)
            plan(agenda, agenda->next_of_all);
}

/* Has the arrays before the job planned, from the first on, until the answer is certain. */
static bool has_quota_left(Agenda *agenda, int at)
{
    const Item *items = agenda->items;
    if (items[at].quota_left - items[at].turns > items[at].slack_before)
        return true;
    for (;;) {
        int most = items[at].quota_left - items[at].turns, slack = 0;
        const Item *first_left = NULL;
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
        plan_through(agenda, first_left);
    }
}

/* A first turn has been counted already. A further one adds nothing where later jobs have filled
 * the quota: it shuts out one of those instead. */
bool agenda_grants_turn(Agenda *agenda, int at)
{
    Item *item = &agenda->items[at];
    if (!has_quota_left(agenda, at))
        return false;
    if (item->turns++)
        agenda->tests += quotas_take_test(agenda->quotas, item->seat->ticket->contract) > 0;
    return true;
}

void agenda_count_tests(Agenda *agenda, int tests)
{
    agenda->tests += tests - 1;
}

bool agenda_has_taken(Agenda *agenda, int tests)
{
    while (agenda->tests >= tests && agenda->tests - agenda->doubts < tests) {
        const Item *item = &agenda->items[agenda->next_doubtful++];
        if (item->doubtful)
            plan_through(agenda, item);
    }
    return agenda->tests >= tests;
}

int agenda_most_tests(const Agenda *agenda)
{
    return agenda->tests + agenda->slack;
}
