/* The jobs that a backfill cycle has reached. Their planning can be put off, and mostly for good,
 * because one job bears on a later one in only three ways:
 *
 * - by its holds, if they are in one group: their usable nodes overlap, directly or through others;
 * - as an array, by the turns that its promised tasks take from a quota that they share;
 * - by its tests, of which the cycle has only so many.
 *
 * The agenda keeps bounds on the counts, and has jobs planned when the bounds leave a question
 * open. A job that is planned only after a later one has started may be planned wrongly, so nothing
 * may then depend on it. */
#pragma once

#include "sim/policy/quotas.h"

typedef struct Agenda Agenda;

/* Plans one job. It asks for each turn, and reports the tests that the turn took. */
typedef void (*Planner)(void *data, const Seat *seat, int item);

Agenda *agenda_new(Quotas *quotas, Planner planner, void *data);
void agenda_free(Agenda *agenda);

/* A cycle begins. */
void agenda_reset(Agenda *agenda);

/* For a job whose quotas are not known to be spent. It takes from one to `most_turns` turns, each
 * of them one test unless it is `doubtful`. With several kinds of quota, a job that may take more
 * than one turn must be planned before the next is added. */
void agenda_add(Agenda *agenda, const Seat *seat, int most_turns, bool doubtful);

/* Plans the first job left in the group of these nodes. False if there is none. */
bool agenda_plan_next(Agenda *agenda, const NodeSet *usable);
void agenda_plan_all(Agenda *agenda);

bool agenda_grants_turn(Agenda *agenda, int item);
void agenda_count_tests(Agenda *agenda, int tests);

/* Whether the jobs so far are sure to take that many tests; exact once all are planned. Has
 * doubtful jobs planned where the answer turns on them. */
bool agenda_has_taken(Agenda *agenda, int tests);
int agenda_most_tests(const Agenda *agenda);
