/* A job's priority: priority/basic and priority/multifactor. */
#pragma once

#include "sim/controller/state.h"

typedef struct Priorities Priorities;

Priorities *priorities_new(Controller *ctld);
void priorities_free(Priorities *priorities);

/* Sets all but age and fair-share. That stands until the job `was_tried` or the site changes. */
void priority_prepare(Priorities *priorities, QueueEntry *entry, bool was_tried);

/* As of the last tick of PriorityCalcPeriod. */
uint32_t priority_of(const Priorities *priorities, const QueueEntry *entry);

/* As it is now; 0 for NULL. */
int qos_priority(const Controller *ctld, const Qos *qos);
