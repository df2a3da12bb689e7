#include "sim/engine/reservations.h"

#include "sim/engine/contracts.h"

static const Reservation *nth(const Engine *engine, guint index)
{
    return engine->reservations->pdata[index];
}

void reservations_add(Engine *engine, const Reservation *reservation)
{
    guint at = engine->reservations->len;
    while (at > 0 && nth(engine, at - 1)->start > reservation->start)
        at--;
    g_ptr_array_insert(engine->reservations, (int)at, (Reservation *)reservation);
    events_add(&engine->events, MAX(engine->now, reservation->start), EVENT_RESERVATION_EDGE, NULL);
    if (reservation->end != TIME_NEVER)
        events_add(&engine->events, MAX(engine->now, reservation->end), EVENT_RESERVATION_EDGE,
                   NULL);
}

void reservations_boot(Engine *engine)
{
    for (int i = 0; i < engine->site->reservation_count; i++)
        reservations_add(engine, &engine->site->reservations[i]);
}

void reservations_close(Engine *engine)
{
    g_ptr_array_unref(engine->reservations);
}

Time reservations_opening(Engine *engine, Entry *entry)
{
    return entry->run.reservation->flexible ? engine->now : entry->run.reservation->start;
}

Time reservations_job_end(Engine *engine, Entry *entry)
{
    const Reservation *own = entry->run.reservation;
    int overrun_s = engine->site->scheduler.reservation_overrun_s;
    return own->flexible || own->end == TIME_NEVER || overrun_s == UNLIMITED ? TIME_NEVER
                                                                             : own->end + overrun_s;
}

bool reservations_advance(Engine *engine, G_GNUC_UNUSED void *subject)
{
    for (guint i = 0; i < engine->reservations->len && nth(engine, i)->start <= engine->now;)
        if (nth(engine, i)->end <= engine->now)
            g_ptr_array_remove_index(engine->reservations, i);
        else
            i++;
    return true;
}

static bool denies(const char *const *names, const char *name)
{
    for (; name && *names; names++)
        if (**names == '-' && same_word(*names + 1, name))
            return true;
    return false;
}

/* A list of denials admits everybody else. */
static bool list_admits(const char *const *names, const char *name)
{
    return !*names || (**names == '-' ? !denies(names, name) : names_include(names, name));
}

static bool admits(const Reservation *reservation, const char *user, const Contract *contract)
{
    bool account = list_admits(reservation->accounts, contract->account);
    for (const Association *at = contract->association; at && !account; at = at->parent)
        account = names_include(reservation->accounts, at->account);
    return account && list_admits(reservation->users, user);
}

const char *reservations_enrol(Engine *engine, Entry *entry, const Contract *contract)
{
    const Terms *terms = entry->run.job->terms;
    if (!terms->reservation) {
        bool required = contract->partition->requires_reservation ||
                        (contract->qos && contract->qos->requires_reservation);
        return required && !(entry->run.job->directives & EXEMPT_FROM_REFUSAL)
                   ? "Access/permission denied"
                   : NULL;
    }
    for (guint i = 0; i < engine->reservations->len; i++) {
        if (strcmp(nth(engine, i)->name, terms->reservation) != 0)
            continue;
        entry->run.reservation = nth(engine, i);
        return admits(nth(engine, i), terms->user, contract)
                   ? NULL
                   : "Access denied to requested reservation";
    }
    if (!(entry->run.job->directives & IGNORES_UNKNOWN_NAMES))
        return "Requested reservation is invalid";
    notes_add(engine->notes, NOTE_ASSUMED,
              "reservation '%s' is unknown or over, so its jobs queue like any other",
              terms->reservation);
    return NULL;
}

static bool draws_in(const Reservation *reservation, const Ticket *ticket, Time start, Time end)
{
    return reservation->magnetic && reservation->start <= start && end <= reservation->end &&
           admits(reservation, ticket->entry->run.job->terms->user, ticket->contract);
}

void reservations_restrict(const Engine *engine, const Ticket *ticket, Time start, int span_s,
                           NodeSet *nodes)
{
    const Reservation *own = ticket->entry->run.reservation;
    if (own && !own->flexible) {
        nodeset_and(nodes, own->nodes);
        if (start < own->start || start >= own->end)
            nodeset_clear(nodes);
    }
    Time end = start + span_s;
    for (guint i = 0; i < engine->reservations->len && nth(engine, i)->start < end; i++) {
        const Reservation *other = nth(engine, i);
        if (other != own && other->end > start &&
            (!own || own->flexible || (other->maintenance && !own->maintenance)) &&
            !draws_in(other, ticket, start, end))
            nodeset_subtract(nodes, other->nodes);
    }
}

Time reservations_next_end(const Engine *engine, const NodeSet *nodes, Time time)
{
    Time first = TIME_NEVER;
    for (guint i = 0; i < engine->reservations->len && nth(engine, i)->start < first; i++)
        if (nth(engine, i)->end > time && nodeset_overlaps(nth(engine, i)->nodes, nodes))
            first = MIN(first, nth(engine, i)->end);
    return first;
}

Time reservations_last_end(const Engine *engine, const NodeSet *nodes, Time time)
{
    Time last = 0;
    for (guint i = 0; i < engine->reservations->len && nth(engine, i)->start < time; i++)
        if (nth(engine, i)->end < time && nodeset_overlaps(nth(engine, i)->nodes, nodes))
            last = MAX(last, nth(engine, i)->end);
    return last;
}

Time reservations_next_start(const Engine *engine, const NodeSet *nodes, Time time)
{
    for (guint i = 0; i < engine->reservations->len; i++)
        if (nth(engine, i)->start > time && nodeset_overlaps(nth(engine, i)->nodes, nodes))
            return nth(engine, i)->start;
    return TIME_NEVER;
}
