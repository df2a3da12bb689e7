/* Finds a job's earliest start on a cluster, between the holds of other jobs. */
#pragma once

#include "sim/policy/backfill/plan.h"
#include "sim/policy/shortcuts/open_nodes.h"

typedef struct Slots Slots;

Slots *slots_new(OpenNodes *open_nodes, int resolution_s, int window_s);
void slots_free(Slots *self);

/* The holds have been cleared. */
void slots_forget(Slots *self);

/* As the members of Plan that have these names. */
Slot slots_find(Slots *self, const QueueEntry *entry, Time from);
int slots_longest_start(Slots *self, const QueueEntry *entry);
StartResult slots_start(Slots *self, QueueEntry *entry, Starter starter);
