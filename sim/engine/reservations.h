/* Advance reservations: nodes set aside for some users or for maintenance. */
#pragma once

#include "sim/engine/state.h"

void reservations_add(Engine *engine, const Reservation *reservation);

void reservations_boot(Engine *engine);
void reservations_close(Engine *engine);

/* Handles an EVENT_RESERVATION_EDGE. Returns whether the scheduler should look again. */
bool reservations_advance(Engine *engine, void *subject);

/* For a job of a reservation: from when it may queue, and when it is stopped if it starts now. */
Time reservations_opening(Engine *engine, Entry *entry);
Time reservations_job_end(Engine *engine, Entry *entry);

/* Sets the reservation that the job names. Returns why the job is refused, or NULL. */
const char *reservations_enrol(Engine *engine, Entry *entry, const Contract *contract);

/* Takes from `nodes` those that reservations deny the job over [start, start + span_s). */
void reservations_restrict(const Engine *engine, const Ticket *ticket, Time start, int span_s,
                           NodeSet *nodes);

/* The first end of a reservation of any of these nodes after `time`, or TIME_NEVER; and the last
 * one before `time`, or 0. */
Time reservations_next_end(const Engine *engine, const NodeSet *nodes, Time time);
Time reservations_last_end(const Engine *engine, const NodeSet *nodes, Time time);

/* The first beginning of a reservation of any of these nodes after `time`, or TIME_NEVER. */
Time reservations_next_start(const Engine *engine, const NodeSet *nodes, Time time);
