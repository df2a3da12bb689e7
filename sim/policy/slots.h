/* Finds a job's earliest start on a cluster, between the holds of other jobs. Each function is the
 * member of Plan that has its name. */
#pragma once

#include "sim/policy/holds.h"
#include "sim/policy/plan.h"

typedef struct Slots Slots;

Slots *slots_new(Engine *engine, Holds *holds, int resolution_s, int window_s);
void slots_free(Slots *self);

Slot slots_find(Slots *self, const Ticket *ticket, Time from);
int slots_longest_start(Slots *self, const Ticket *ticket);
bool slots_is_ever_tried(Slots *self, const Ticket *ticket);
bool slots_is_always_tried(Slots *self, const Ticket *ticket);
Attempt slots_start(Slots *self, Ticket *ticket, Starter starter);
