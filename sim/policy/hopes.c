#include "sim/policy/hopes.h"

typedef struct {
    uint64_t epoch;
    int from_s; /* jobs of this shape that last as long cannot start */
} Hopeless;

struct Hopes {
    const Queue *queue;
    Plan *plan;
    Quotas *quotas;
    uint64_t epoch;
    GArray *hopeless; /* by shape */
};

Hopes *hopes_new(const Queue *queue, Plan *plan, Quotas *quotas)
{
    Hopes *hopes = g_new(Hopes, 1);
    *hopes = (Hopes){queue, plan, quotas, .hopeless = g_array_new(FALSE, TRUE, sizeof(Hopeless))};
    return hopes;
}

void hopes_free(Hopes *hopes)
{
    g_array_unref(hopes->hopeless);
    g_free(hopes);
}

void hopes_renew(Hopes *hopes)
{
    hopes->epoch++;
}

static inline Hopeless *hopeless_of(Hopes *hopes, int shape)
{
    if (shape >= (int)hopes->hopeless->len)
        g_array_set_size(hopes->hopeless, shape + 1);
    Hopeless *hopeless = &g_array_index(hopes->hopeless, Hopeless, shape);
    if (hopeless->epoch != hopes->epoch)
        *hopeless = (Hopeless){hopes->epoch, UNLIMITED};
    return hopeless;
}

static bool finds_room(Hopes *hopes, const Ticket *ticket, Hopeless *hopeless)
{
    Engine *engine = hopes->queue->engine;
    if (!ticket->entry)
        return false;
    int longest_s = hopes->plan->longest_start(hopes->plan, ticket);
    /* What a job may preempt depends on more than its shape. */
    if (ticket->span_s > longest_s && engine->site->preempt.type == PREEMPT_TYPE_NONE)
        hopeless->from_s = longest_s + 1;
    return ticket->span_s <= longest_s && !attempt_obstacle(engine, ticket);
}

int hopes_next(Hopes *hopes, int at)
{
    for (; at < hopes->queue->count; at++) {
        const Seat *seat = &hopes->queue->seats[at];
        Hopeless *hopeless = hopeless_of(hopes, seat->shape);
        if (seat->span_s < hopeless->from_s && !bar_holds(seat->bar) &&
            !quotas_are_spent(hopes->quotas, seat) && finds_room(hopes, seat->ticket, hopeless))
            break;
    }
    return at;
}
