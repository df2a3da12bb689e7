/* The plan of a pool. Reservations go into the pool's own profile of free processors. Without them
 * that only ever rises, so a lone one, which is all that EASY makes, is cheaper to keep aside. */
#include "sim/policy/backfill/plan.h"

typedef struct {
    StartPlan plan;
    Pool *pool;
    int aside; /* the reservation that is not in the profile; or -1 */
} PoolPlan;

static void take(PoolPlan *self, int number, int sign)
{
    const BackfillReservation *made = &self->plan.reservations[number];
    pool_take(self->pool, controller_now(self->plan.ctld), made->span.start, made->span.end,
              sign * made->cpus);
}

static void complete_profile(PoolPlan *self)
{
    if (self->aside >= 0)
        take(self, self->aside, 1);
    self->aside = -1;
}

static Slot find(StartPlan *plan, const QueueEntry *entry, Time from)
{
    PoolPlan *self = (PoolPlan *)plan;
    complete_profile(self);
    return (Slot){pool_earliest(self->pool, from, controller_now(plan->ctld) + plan->rules.window_s,
                                entry->shape->needs->least.cpus,
                                plan->live ? entry->planned_s : 0)};
}

/* How many processors are still free when the reservation that is kept aside begins. */
static int spare_cpus(const PoolPlan *self)
{
    const BackfillReservation *aside = &self->plan.reservations[self->aside];
    return pool_free_at(self->pool, aside->start) - aside->cpus;
}

static bool avoids_reservations(const PoolPlan *self, int cpus, int planned_s)
{
    Time now = controller_now(self->plan.ctld);
    if (self->aside < 0)
        return !self->plan.live || pool_earliest(self->pool, now, now, cpus, planned_s) == now;
    const TimeSpan *aside = &self->plan.reservations[self->aside].span;
    return now + planned_s <= aside->start || aside->end <= now || cpus <= spare_cpus(self);
}

static int longest_start(StartPlan *plan, const QueueEntry *entry)
{
    const PoolPlan *self = (PoolPlan *)plan;
    int cpus = entry->shape->needs->least.cpus;
    return cpus > self->pool->free
               ? 0
               : entry->planned_s - !avoids_reservations(self, cpus, entry->planned_s);
}

static bool is_tested(G_GNUC_UNUSED StartPlan *plan, G_GNUC_UNUSED const QueueEntry *entry)
{
    return true;
}

/* Among reservations, a job with --time-min gets only that long. */
static StartResult start(StartPlan *plan, QueueEntry *entry, Starter starter)
{
    if (longest_start(plan, entry) < entry->planned_s)
        return (StartResult){START_BUSY, &reason_resources};
    return controller_try_start(plan->ctld, entry, NULL, starter,
                                plan->live && entry->limit_s != UNLIMITED ? entry->planned_s
                                                                          : entry->limit_s);
}

static void enter(StartPlan *plan, int number, int sign)
{
    PoolPlan *self = (PoolPlan *)plan;
    if (sign > 0)
        complete_profile(self);
    if (sign > 0 ? plan->live == 1 : number == self->aside)
        self->aside = sign > 0 ? number : -1;
    else
        take(self, number, sign);
}

static void clear(StartPlan *plan)
{
    for (int number = 0; number < plan->count; number++)
        if (plan->reservations[number].record)
            enter(plan, number, -1);
}

static SizeBound bound(StartPlan *plan)
{
    const PoolPlan *self = (PoolPlan *)plan;
    if (self->aside < 0)
        return (SizeBound){self->pool->free, self->pool->free};
    return (SizeBound){self->pool->free, spare_cpus(self),
                       plan->reservations[self->aside].start - controller_now(plan->ctld)};
}

StartPlan *plan_new_for_pool(Controller *ctld, PlanRules rules)
{
    static const PlanOps ops = {find,  is_tested, longest_start, start, enter,
                                clear, NULL,      is_tested,     bound};
    PoolPlan *self = g_new(PoolPlan, 1);
    *self = (PoolPlan){.pool = controller_pool(ctld), .aside = -1};
    rules.resolution_s = 1;
    return plan_init(&self->plan, &ops, ctld, rules);
}
