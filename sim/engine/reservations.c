#include "sim/engine/reservations.h"

#include "sim/engine/changes.h"

static void learn(Engine *engine, const Reservation *reservation)
{
    if (g_ptr_array_find(engine->reservations, reservation, NULL))
        return;
    guint at = engine->reservations->len;
    while (at > 0 && reservations_at(engine, at - 1)->start > reservation->start)
        at--;
    g_ptr_array_insert(engine->reservations, (int)at, (Reservation *)reservation);
    int nodes = engine->cluster->node_count;
    if (reservation->cores && !engine->scratch_closed.nodes)
        engine->scratch_closed = (ClosedCores){nodeset_new(nodes), g_new(CoreSet, nodes)};
}

static void add_edge(Engine *engine, const Reservation *reservation, Time time)
{
    if (time != TIME_NEVER)
        events_add(&engine->events, MAX(engine->now, time), EVENT_RESERVATION_EDGE,
                   (Reservation *)reservation);
}

void reservations_add(Engine *engine, const Reservation *reservation)
{
    if (reservation->end <= engine->now)
        return;
    if (reservation->known_from <= engine->now)
        learn(engine, reservation);
    else if (reservation->known_from < reservation->start)
        add_edge(engine, reservation, reservation->known_from);
    add_edge(engine, reservation, reservation->start);
    add_edge(engine, reservation, reservation->end);
}

void reservations_boot(Engine *engine)
{
    for (int i = 0; i < engine->site->reservation_count; i++)
        reservations_add(engine, &engine->site->reservations[i]);
}

void reservations_close(Engine *engine)
{
    g_ptr_array_unref(engine->reservations);
    g_free(engine->scratch_closed.nodes);
    g_free(engine->scratch_closed.by_node);
}

static bool attracts(const Reservation *reservation, const Job *job, const Contract *contract)
{
    return !job->terms->reservation && job->id.component == NOT_A_PART &&
           nodeset_overlaps(reservation->nodes, contract->partition->nodes) &&
           reservation_attracts(reservation, job->terms->user, contract->account,
                                contract->association);
}

bool reservations_attract(const Engine *engine, const Reservation *reservation,
                          const Ticket *ticket)
{
    return reservation->magnetic &&
           reservation_has_time_for(reservation, engine->now, ticket->span_s) &&
           attracts(reservation, ticket->entry->run.job, ticket->contract);
}

static bool concerns(const Entry *entry, const void *subject)
{
    const Reservation *reservation = subject;
    const Job *job = entry->run.job;
    const GPtrArray *contracts = entry->standing->contracts;
    for (guint i = 0; reservation->magnetic && i < contracts->len; i++)
        if (attracts(reservation, job, contracts->pdata[i]))
            return true;
    return g_strcmp0(job->terms->reservation, reservation->name) == 0;
}

void reservations_advance(Engine *engine, const Reservation *reservation)
{
    const Reservation *present = reservation->end > engine->now ? reservation : reservation->next;
    if (present && present->known_from <= engine->now && present->end > engine->now)
        learn(engine, present);
    if (present != reservation)
        g_ptr_array_remove(engine->reservations, (Reservation *)reservation);
    if (reservation->start <= engine->now)
        changes_review_pending(engine, concerns, reservation);
}

/* Submissions come before all other events, so a period that ends in this second is still here. */
const Reservation *reservations_named(const Engine *engine, const Job *job)
{
    const char *name = job->terms->reservation;
    for (guint i = 0; name && i < engine->reservations->len; i++) {
        const Reservation *known = reservations_at(engine, i);
        if (strcmp(known->name, name) == 0 && (known->end > engine->now || known->next))
            return known;
    }
    return NULL;
}

Refusal reservations_refusal(Engine *engine, const Entry *entry, const Contract *contract)
{
    const Job *job = entry->run.job;
    const Reservation *own = entry->run.reservation;
    bool exempt = job->directives & EXEMPT_FROM_REFUSAL;
    if (!job->terms->reservation) {
        bool required = contract->partition->requires_reservation ||
                        (contract->qos && contract->qos->requires_reservation);
        return required && !exempt ? REFUSED_RESERVATION_REQUIRED : NOT_REFUSED;
    }
    if (own)
        return exempt || reservation_admits(own, job->terms->user, contract->account,
                                            contract->association)
                   ? NOT_REFUSED
                   : REFUSED_RESERVATION_ACCESS;
    if (!(job->directives & IGNORES_UNKNOWN_NAMES))
        return REFUSED_RESERVATION_NAME;
    notes_add(engine->notes, NOTE_ASSUMED,
              "reservation '%s' is unknown or over when a job names it, so that job queues like "
              "any other",
              job->terms->reservation);
    return NOT_REFUSED;
}

/* A job that was submitted before its reservation was made joins it once it has begun. */
static const Reservation *in_force(const Engine *engine, const Job *job)
{
    const Reservation *named = reservations_named(engine, job);
    return named && named->start <= engine->now && engine->now < named->end ? named : NULL;
}

void reservations_follow(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    const Reservation *own = job->terms->reservation ? entry->run.reservation : NULL;
    while (own && own->end <= engine->now && own->next)
        own = own->next;
    if (own && own->end <= engine->now &&
        (own->flexible || job->directives & OUTLASTS_RESERVATION)) {
        if (!own->flexible)
            notes_add(engine->notes, NOTE_ASSUMED,
                      "a job that ran in reservation '%s' is still pending at its end, and then "
                      "queues like any other",
                      own->name);
        own = NULL;
    }
    entry->run.reservation = own ? own : in_force(engine, job);
}

/* Slurm holds the jobs that are pending when their reservation ends. */
Time reservations_opening(const Engine *engine, const Entry *entry)
{
    const Reservation *own = entry->run.reservation;
    return own->flexible ? engine->now : own->end <= engine->now ? TIME_NEVER : own->start;
}

/* The controller moves a recurring reservation on before it looks for jobs that have outlived
 * theirs, so those run on. */
Time reservations_job_end(const Engine *engine, const Entry *entry)
{
    const Reservation *own = entry->run.reservation;
    int overrun_s = engine->site->scheduler.reservation_overrun_s;
    bool runs_on = own->flexible || own->repeats || own->planned_end == TIME_NEVER ||
                   overrun_s == UNLIMITED || entry->run.job->directives & OUTLASTS_RESERVATION;
    return runs_on ? TIME_NEVER : own->planned_end + overrun_s;
}
