/* Fitting tasks on a node: how many it can hold, and on which sockets beside which devices. */
#pragma once

#include "model/alloc/offer/offer.h"

typedef struct {
    const Shape *shape;
    const Cluster *cluster;
    const Partition *partition;
    const NodeUse *use;
    /* A search first insists on cores beside the devices, and relaxes that if it fails. */
    bool first_pass;
    int nodes_left;            /* that the job must still get, this one included */
    const int64_t *gres_found; /* of the counts per job, on the nodes taken so far */
} Fitting;

typedef struct {
    int min, max; /* the node is useless if `max` is 0 */
} TaskRange;

TaskRange fit_tasks(const Fitting *fitting, const Offer *offer);

/* Narrows the offer to the cores and devices that go together. Returns the CPUs that the job could
 * use on the node, or 0. */
int fit_gres(const Fitting *fitting, Offer *offer);
