/* The plan of a pool. Holds go into the pool's own profile. Without them that only ever rises, so
 * a lone hold, which is all that EASY makes, is cheaper to keep beside it. */
#include "sim/policy/backfill/plan.h"

typedef struct {
    Time start, end;
    int cpus; /* 0 once dropped, and `start` is then the next unused hold, or -1 */
} PoolHold;

typedef struct {
    Plan plan;
    Controller *ctld;
    int window_s;
    PoolHold *holds;
    int count, capacity, live, first_unused;
    int aside; /* the hold that is not in the profile; or -1 */
} PoolPlan;

static void free_plan(Plan *plan)
{
    g_free(((PoolPlan *)plan)->holds);
    g_free(plan);
}

static int cpus_of(const QueueEntry *entry)
{
    return entry->shape->needs->least.cpus;
}

static void enter(PoolPlan *self, int number, int sign)
{
    const PoolHold *hold = &self->holds[number];
    pool_take(&self->ctld->pool, self->ctld->now, hold->start, hold->end, sign * hold->cpus);
}

static void complete_profile(PoolPlan *self)
{
    if (self->aside >= 0)
        enter(self, self->aside, 1);
    self->aside = -1;
}

static Slot find(Plan *plan, const QueueEntry *entry, Time from)
{
    PoolPlan *self = (PoolPlan *)plan;
    const Controller *ctld = self->ctld;
    complete_profile(self);
    return (Slot){pool_earliest(&ctld->pool, from, ctld->now + self->window_s, cpus_of(entry),
                                self->live ? entry->span_s : 0)};
}

/* How many processors are free while the hold that is kept aside begins. */
static int spare_cpus(const PoolPlan *self)
{
    const PoolHold *hold = &self->holds[self->aside];
    return pool_free_at(&self->ctld->pool, hold->start) - hold->cpus;
}

static bool avoids_holds(const PoolPlan *self, int cpus, int span_s)
{
    Time now = self->ctld->now;
    if (self->aside < 0)
        return !self->live || pool_earliest(&self->ctld->pool, now, now, cpus, span_s) == now;
    const PoolHold *hold = &self->holds[self->aside];
    return now + span_s <= hold->start || hold->end <= now || cpus <= spare_cpus(self);
}

static int longest_start(Plan *plan, const QueueEntry *entry)
{
    const PoolPlan *self = (PoolPlan *)plan;
    if (cpus_of(entry) > self->ctld->pool.free)
        return 0;
    return entry->span_s - !avoids_holds(self, cpus_of(entry), entry->span_s);
}

static bool is_tried(G_GNUC_UNUSED Plan *plan, G_GNUC_UNUSED const QueueEntry *entry)
{
    return true;
}

static StartResult start(Plan *plan, QueueEntry *entry, Starter starter)
{
    if (longest_start(plan, entry) < entry->span_s)
        return (StartResult){START_BUSY, &reason_resources};
    bool cramped = ((PoolPlan *)plan)->live && entry->limit_s != UNLIMITED;
    return controller_try_start(((PoolPlan *)plan)->ctld, entry, NULL, starter,
                                cramped ? entry->span_s : entry->limit_s);
}

static int hold(Plan *plan, const QueueEntry *entry, const Slot *slot)
{
    PoolPlan *self = (PoolPlan *)plan;
    if (self->count == self->capacity) {
        self->capacity = MAX(16, 2 * self->capacity);
        self->holds = g_renew(PoolHold, self->holds, self->capacity);
    }
    int number = self->first_unused >= 0 ? self->first_unused : self->count++;
    PoolHold *made = &self->holds[number];
    if (number == self->first_unused)
        self->first_unused = (int)made->start;
    *made = (PoolHold){slot->start, slot->start + entry->span_s, cpus_of(entry)};
    complete_profile(self);
    if (self->live++)
        enter(self, number, 1);
    else
        self->aside = number;
    return number;
}

static void drop(Plan *plan, int number)
{
    PoolPlan *self = (PoolPlan *)plan;
    if (number == self->aside)
        self->aside = -1;
    else
        enter(self, number, -1);
    self->holds[number] = (PoolHold){.start = self->first_unused};
    self->first_unused = number;
    self->live--;
}

/* The profile has the running jobs already. */
static void reserve_running(G_GNUC_UNUSED Plan *plan, G_GNUC_UNUSED const JobRecord *record)
{
}

static void clear(Plan *plan)
{
    PoolPlan *self = (PoolPlan *)plan;
    for (int i = 0; i < self->count; i++)
        if (self->holds[i].cpus)
            drop(plan, i);
    self->count = 0;
    self->first_unused = -1;
}

static void announce(G_GNUC_UNUSED Plan *plan, G_GNUC_UNUSED bool over)
{
}

static SizeBound bound(Plan *plan)
{
    const PoolPlan *self = (PoolPlan *)plan;
    int free = self->ctld->pool.free;
    if (self->aside < 0)
        return (SizeBound){free, free};
    return (SizeBound){free, spare_cpus(self), self->holds[self->aside].start - self->ctld->now};
}

static bool is_crowded(Plan *plan, int stretches)
{
    return 1 + 2 * ((PoolPlan *)plan)->live >= stretches;
}

Plan *plan_new_for_pool(Controller *ctld, int window_s)
{
    PoolPlan *self = g_new(PoolPlan, 1);
    *self = (PoolPlan){{free_plan, find, longest_start, is_tried, is_tried, start, hold, drop,
                        reserve_running, clear, announce, bound, is_crowded},
                       ctld,
                       window_s,
                       .first_unused = -1,
                       .aside = -1};
    return &self->plan;
}
