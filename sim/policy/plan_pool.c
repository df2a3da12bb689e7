/* The plan of a pool. Holds go straight into the pool's own profile. */
#include "sim/policy/plan.h"

typedef struct {
    Time start, end;
    int cpus; /* 0 once dropped, and `start` is then the next unused hold, or -1 */
} PoolHold;

typedef struct {
    Plan plan;
    Engine *engine;
    int window_s;
    PoolHold *holds;
    int count, capacity, live, first_unused;
} PoolPlan;

static void free_plan(Plan *plan)
{
    g_free(((PoolPlan *)plan)->holds);
    g_free(plan);
}

static int cpus_of(const Ticket *ticket)
{
    return ticket->shape->needs->least.cpus;
}

static Slot find(Plan *plan, const Ticket *ticket, Time from)
{
    const PoolPlan *self = (PoolPlan *)plan;
    const Engine *engine = self->engine;
    return (Slot){pool_earliest(&engine->pool, from, engine->now + self->window_s, cpus_of(ticket),
                                ticket->span_s),
                  .searched = true};
}

static int longest_start(Plan *plan, const Ticket *ticket)
{
    const PoolPlan *self = (PoolPlan *)plan;
    const Engine *engine = self->engine;
    if (cpus_of(ticket) > engine->pool.free)
        return 0;
    bool fits = !self->live || pool_earliest(&engine->pool, engine->now, engine->now,
                                             cpus_of(ticket), ticket->span_s) == engine->now;
    return ticket->span_s - !fits;
}

static Attempt start(Plan *plan, Ticket *ticket, Starter starter)
{
    if (longest_start(plan, ticket) < ticket->span_s)
        return (Attempt){ATTEMPT_BUSY, &reason_resources};
    bool cramped = ((PoolPlan *)plan)->live && ticket->limit_s != UNLIMITED;
    return attempt_start(((PoolPlan *)plan)->engine, ticket, NULL, starter,
                         cramped ? ticket->span_s : ticket->limit_s);
}

static int hold(Plan *plan, const Ticket *ticket, const Slot *slot)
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
    *made = (PoolHold){slot->start, slot->start + ticket->span_s, cpus_of(ticket)};
    pool_take(&self->engine->pool, self->engine->now, made->start, made->end, made->cpus);
    self->live++;
    return number;
}

static void drop(Plan *plan, int number)
{
    PoolPlan *self = (PoolPlan *)plan;
    PoolHold *dropped = &self->holds[number];
    pool_take(&self->engine->pool, self->engine->now, dropped->start, dropped->end, -dropped->cpus);
    *dropped = (PoolHold){.start = self->first_unused};
    self->first_unused = number;
    self->live--;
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

static Gate gate(Plan *plan)
{
    const PoolPlan *self = (PoolPlan *)plan;
    const Pool *pool = &self->engine->pool;
    if (!self->count || !self->holds[0].cpus)
        return (Gate){pool->free, pool->free};
    Time shadow = self->holds[0].start;
    return (Gate){pool->free, pool_free_at(pool, shadow), shadow - self->engine->now};
}

static bool is_crowded(Plan *plan, int stretches)
{
    return 1 + 2 * ((PoolPlan *)plan)->live >= stretches;
}

Plan *plan_new_for_pool(Engine *engine, int window_s)
{
    PoolPlan *self = g_new(PoolPlan, 1);
    *self = (PoolPlan){
        {free_plan, find, longest_start, start, hold, drop, clear, announce, gate, is_crowded},
        engine,
        window_s,
        .first_unused = -1};
    return &self->plan;
}
