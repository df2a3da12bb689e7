/* A pending job's way into the queue and out of it. */
#pragma once

#include "sim/engine/state.h"

/* Queues a job that is outside, unless something still keeps it there. `previous` is the task
 * submitted just before it, whose tickets it may share; or NULL. */
void waiting_review(Engine *engine, Entry *entry, Entry *previous);

/* Has the job reviewed within this second, if it is still outside. */
void waiting_reconsider_soon(Engine *engine, Entry *entry);

/* Takes a pending job out of the queue, and its tickets from it. */
void waiting_leave(Engine *engine, Entry *entry);

/* The same for a job that is to get new tickets, and keeps its age. */
void waiting_return_tickets(Engine *engine, Entry *entry);

/* Takes a job out of the queue for good, with the tasks and components that wait with it. They stay
 * pending until they are cancelled. */
void waiting_step_aside(Engine *engine, Entry *entry);

/* After a job has gone: those that a submit limit kept outside get another look. */
void waiting_retry_over_limit(Engine *engine);

/* Brings the reasons of tasks that share tickets up to date. */
void waiting_spread_reason(Entry *first);
