/* Advance reservations: nodes set aside for some users or for maintenance. */
#pragma once

#include "model/cluster.h"

typedef struct {
    const char *name;
    Time start, end;
    NodeSet *nodes;
    const char *const *users, *const *accounts; /* NULL-terminated, never NULL; "-x" denies x */
    bool maintenance, flexible, magnetic;
} Reservation;
