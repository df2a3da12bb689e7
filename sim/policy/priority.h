/* A job's priority: priority/basic and priority/multifactor. */
#pragma once

#include "sim/engine/state.h"

typedef struct Priorities Priorities;

Priorities *priorities_new(Engine *engine);
void priorities_free(Priorities *priorities);

/* Sets all but age and fair-share. That stands until the job `was_tried` or the site changes. */
void priority_prepare(Priorities *priorities, Ticket *ticket, bool was_tried);

/* As of the last tick of PriorityCalcPeriod. */
uint32_t priority_of(const Priorities *priorities, const Ticket *ticket);

/* As it is now; 0 for NULL. */
int qos_priority(const Engine *engine, const Qos *qos);
