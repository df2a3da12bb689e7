/* The reservations that the controller knows, and which jobs belong to them. */
#pragma once

#include "sim/engine/state.h"

void reservations_add(Engine *engine, const Reservation *reservation);

void reservations_boot(Engine *engine);
void reservations_close(Engine *engine);

/* Handles an EVENT_RESERVATION_EDGE: its subject becomes known, begins or ends. */
void reservations_advance(Engine *engine, const Reservation *reservation);

static inline const Reservation *reservations_at(const Engine *engine, guint index)
{
    return engine->reservations->pdata[index];
}

/* At submission: the reservation that the job names, if the controller knows it; and then why the
 * job is refused, if it is. */
const Reservation *reservations_named(const Engine *engine, const Job *job);
Refusal reservations_refusal(Engine *engine, const Entry *entry, const Contract *contract);

/* Before a pending job gets tickets: moves it on to its reservation's present period. */
void reservations_follow(Engine *engine, Entry *entry);

/* Whether a job gets a further ticket like this one, for a reservation that it does not name. */
bool reservations_attract(const Engine *engine, const Reservation *reservation,
                          const Ticket *ticket);

/* For a job of a reservation: from when it may queue, and when it is stopped if it starts now. */
Time reservations_opening(const Engine *engine, const Entry *entry);
Time reservations_job_end(const Engine *engine, const Entry *entry);
