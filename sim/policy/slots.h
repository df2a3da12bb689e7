/* Finds a job's earliest start on a cluster, between the holds of other jobs. */
#pragma once

#include "sim/policy/openings.h"
#include "sim/policy/plan.h"

typedef struct Slots Slots;

Slots *slots_new(Openings *openings, int resolution_s, int window_s);
void slots_free(Slots *self);

/* The holds have been cleared. */
void slots_forget(Slots *self);

/* As the members of Plan that have these names. */
Slot slots_find(Slots *self, const Ticket *ticket, Time from);
int slots_longest_start(Slots *self, const Ticket *ticket);
Attempt slots_start(Slots *self, Ticket *ticket, Starter starter);
