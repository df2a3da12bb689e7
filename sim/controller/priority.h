/* A job's priority: priority/basic and priority/multifactor. */
#pragma once

#include "sim/controller/state.h"

Priorities *priorities_new(Controller *ctld);
void priorities_free(Priorities *priorities);

/* As it is now; 0 for NULL. */
int qos_priority(const Controller *ctld, const Qos *qos);
