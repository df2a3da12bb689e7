/* The reservations that the controller knows, and which jobs belong to them. */
#pragma once

#include "sim/controller/state.h"

void reservations_add(Controller *ctld, const Reservation *reservation);

void reservations_boot(Controller *ctld);
void reservations_close(Controller *ctld);

/* Handles an EVENT_RESERVATION_EDGE: its subject becomes known, begins or ends. */
void reservations_advance(Controller *ctld, const Reservation *reservation);

static inline const Reservation *reservations_at(const Controller *ctld, guint index)
{
    return ctld->reservations->pdata[index];
}

/* At submission: the reservation that the job names, if the controller knows it; and then why the
 * job is refused, if it is. */
const Reservation *reservations_named(const Controller *ctld, const Job *job);
Refusal reservations_refusal(Controller *ctld, const JobRecord *record, const JobAssoc *assoc);

/* Before a pending job gets queue entries: moves it on to its reservation's present period. */
void reservations_follow(Controller *ctld, JobRecord *record);

/* Whether a job gets a further queue entry like this one, for a reservation that it does not name.
 */
bool reservations_attract(const Controller *ctld, const Reservation *reservation,
                          const QueueEntry *entry);

/* For a job of a reservation: from when it may queue, and when it is stopped if it starts now. */
Time reservations_opening(const Controller *ctld, const JobRecord *record);
Time reservations_job_end(const Controller *ctld, const JobRecord *record);
