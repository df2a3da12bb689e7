#include "sim/controller/reservations.h"

#include "sim/controller/changes.h"

static void learn(Controller *ctld, const Reservation *reservation)
{
    if (g_ptr_array_find(ctld->reservations, reservation, NULL))
        return;
    guint at = ctld->reservations->len;
    while (at > 0 && reservations_at(ctld, at - 1)->start > reservation->start)
        at--;
    g_ptr_array_insert(ctld->reservations, (int)at, (Reservation *)reservation);
    int nodes = ctld->cluster->node_count;
    if (reservation->cores && !ctld->scratch_closed.nodes)
        ctld->scratch_closed = (ClosedCores){nodeset_new(nodes), g_new(CoreSet, nodes)};
}

static void add_edge(Controller *ctld, const Reservation *reservation, Time time)
{
    if (time != TIME_NEVER)
        schedule_event(ctld, time, EVENT_RESERVATION_EDGE, reservation);
}

void reservations_add(Controller *ctld, const Reservation *reservation)
{
    if (reservation->end <= ctld->clock.now)
        return;
    if (reservation->known_from <= ctld->clock.now)
        learn(ctld, reservation);
    else if (reservation->known_from < reservation->start)
        add_edge(ctld, reservation, reservation->known_from);
    add_edge(ctld, reservation, reservation->start);
    add_edge(ctld, reservation, reservation->end);
}

void reservations_boot(Controller *ctld)
{
    for (int i = 0; i < ctld->site->reservation_count; i++)
        reservations_add(ctld, &ctld->site->reservations[i]);
}

void reservations_close(Controller *ctld)
{
    g_ptr_array_unref(ctld->reservations);
    g_free(ctld->scratch_closed.nodes);
    g_free(ctld->scratch_closed.by_node);
}

static bool attracts(const Reservation *reservation, const Job *job, const JobAssoc *assoc)
{
    return !job->terms->reservation && job->id.component == NOT_A_PART &&
           nodeset_overlaps(reservation->nodes, assoc->partition->nodes) &&
           reservation_attracts(reservation, job->terms->user, assoc->account, assoc->association);
}

bool reservations_attract(const Controller *ctld, const Reservation *reservation,
                          const QueueEntry *entry)
{
    return reservation->magnetic &&
           reservation_has_time_for(reservation, ctld->clock.now, entry->planned_s) &&
           attracts(reservation, entry->record->run.job, entry->assoc);
}

static bool concerns(const JobRecord *record, const void *subject)
{
    const Reservation *reservation = subject;
    const Job *job = record->run.job;
    const GPtrArray *assocs = record->resolved->assocs;
    for (guint i = 0; reservation->magnetic && i < assocs->len; i++)
        if (attracts(reservation, job, assocs->pdata[i]))
            return true;
    return g_strcmp0(job->terms->reservation, reservation->name) == 0;
}

void reservations_advance(Controller *ctld, const Reservation *reservation)
{
    const Reservation *present =
        reservation->end > ctld->clock.now ? reservation : reservation->next;
    if (present && present->known_from <= ctld->clock.now && present->end > ctld->clock.now)
        learn(ctld, present);
    if (present != reservation)
        g_ptr_array_remove(ctld->reservations, (Reservation *)reservation);
    if (reservation->start <= ctld->clock.now)
        changes_review_pending(ctld, concerns, reservation);
}

/* Submissions come before all other events, so a period that ends in this second is still here. */
const Reservation *reservations_named(const Controller *ctld, const Job *job)
{
    const char *name = job->terms->reservation;
    for (guint i = 0; name && i < ctld->reservations->len; i++) {
        const Reservation *known = reservations_at(ctld, i);
        if (strcmp(known->name, name) == 0 && (known->end > ctld->clock.now || known->next))
            return known;
    }
    return NULL;
}

Refusal reservations_refusal(Controller *ctld, const JobRecord *record, const JobAssoc *assoc)
{
    const Job *job = record->run.job;
    const Reservation *own = record->run.reservation;
    bool exempt = job->directives & EXEMPT_FROM_REFUSAL;
    if (!job->terms->reservation) {
        bool required = assoc->partition->requires_reservation ||
                        (assoc->qos && assoc->qos->requires_reservation);
        return required && !exempt ? REFUSED_RESERVATION_REQUIRED : NOT_REFUSED;
    }
    if (own)
        return exempt ||
                       reservation_admits(own, job->terms->user, assoc->account, assoc->association)
                   ? NOT_REFUSED
                   : REFUSED_RESERVATION_ACCESS;
    if (!(job->directives & IGNORES_UNKNOWN_NAMES))
        return REFUSED_RESERVATION_NAME;
    notes_add(ctld->notes, NOTE_ASSUMED,
              "reservation '%s' is unknown or over when a job names it, so that job queues like "
              "any other",
              job->terms->reservation);
    return NOT_REFUSED;
}

/* A job that was submitted before its reservation was made joins it once it has begun. */
static const Reservation *in_force(const Controller *ctld, const Job *job)
{
    const Reservation *named = reservations_named(ctld, job);
    return named && named->start <= ctld->clock.now && ctld->clock.now < named->end ? named : NULL;
}

void reservations_follow(Controller *ctld, JobRecord *record)
{
    const Job *job = record->run.job;
    const Reservation *own = job->terms->reservation ? record->run.reservation : NULL;
    while (own && own->end <= ctld->clock.now && own->next)
        own = own->next;
    if (own && own->end <= ctld->clock.now &&
        (own->flexible || job->directives & OUTLASTS_RESERVATION)) {
        if (!own->flexible)
            notes_add(ctld->notes, NOTE_ASSUMED,
                      "a job that ran in reservation '%s' is still pending at its end, and then "
                      "queues like any other",
                      own->name);
        own = NULL;
    }
    record->run.reservation = own ? own : in_force(ctld, job);
}

/* Slurm holds the jobs that are pending when their reservation ends. */
Time reservations_opening(const Controller *ctld, const JobRecord *record)
{
    const Reservation *own = record->run.reservation;
    return own->flexible ? ctld->clock.now : own->end <= ctld->clock.now ? TIME_NEVER : own->start;
}

/* The controller moves a recurring reservation on before it looks for jobs that have outlived
 * theirs, so those run on. */
Time reservations_job_end(const Controller *ctld, const JobRecord *record)
{
    const Reservation *own = record->run.reservation;
    int overrun_s = ctld->site->scheduler.reservation_overrun_s;
    bool runs_on = own->flexible || own->repeats || own->planned_end == TIME_NEVER ||
                   overrun_s == UNLIMITED || record->run.job->directives & OUTLASTS_RESERVATION;
    return runs_on ? TIME_NEVER : own->planned_end + overrun_s;
}
