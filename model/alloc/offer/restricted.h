/* RestrictedCoresPerGPU: each GPU keeps the lowest cores beside it for the jobs that use GPUs, and
 * a job gets no more of those than its GPUs bring. */
#pragma once

#include "model/alloc/offer/offer.h"

typedef struct {
    CoreSet all;
    CoreSet *of_unit; /* NULL if the kind has no such cores */
} RestrictedCores;

RestrictedCores restriction_new(const NodeUse *idle);

/* Takes from the view's `free` the restricted cores that the job may not have, and sets its
 * `restricted`. */
void restriction_apply(const RestrictedCores *restriction, NodeView *view);

/* How many restricted cores the offer still has on one socket, and on all. */
static inline int restricted_on_socket(const SocketOffer *socket)
{
    return MIN(socket->restricted, socket->cores);
}

int restricted_in_offer(const NodeKind *kind, const NodeOffer *offer);

/* Gives up the highest restricted cores beyond what this many GPUs bring. Returns how many. */
int restricted_keep_for(const NodeKind *kind, NodeOffer *offer, int64_t gpus);

/* Takes from the view's `free` the restricted cores that the offer has given up. */
void restricted_drop_unused(NodeView *view, const NodeOffer *offer);
