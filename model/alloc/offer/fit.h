/* Fitting a job to one node: how many tasks, beside which devices, on how many cores of each
 * socket. docs/allocation.md, "Fit", states these rules in full:
 *   1. the least and most tasks on the node     6. surplus restricted cores go
 *   2. how many devices the node should give    7. the cores that the tasks and devices need
 *   3. the CPUs that go with each device        8. spare cores go, the far ones first
 *   4. the sockets that the devices come from   9. the CPUs that the job can use there
 *   5. the tasks that those devices serve */
#pragma once

#include "model/alloc/offer/offer.h"

typedef struct {
    const AllocShape *shape;
    const Cluster *cluster;
    const Partition *partition;
    const NodeUse *use;
    bool first_pass;           /* it insists on cores beside the devices; later passes do not */
    int nodes_left;            /* that the job must still get, this one included */
    const int64_t *gres_found; /* of the counts per job, on the nodes taken so far */
} Fitting;

typedef struct {
    int min, max; /* the node is useless if `max` is 0 */
} TaskRange;

/* Narrows the offer to the cores and devices that go together. Returns the CPUs that the job could
 * use on the node, or 0. */
int fit_gres(const Fitting *fitting, NodeOffer *offer);

/* Rule 1: the tasks that the node must and can hold, before any device is considered. */
TaskRange fit_task_range(const Fitting *fitting, const NodeOffer *offer);

/* Rule 2: the most devices that the node should give for one request; 0 if it cannot serve. */
int64_t fit_device_quota(const Fitting *fitting, const NodeOffer *offer, int g, TaskRange tasks);

/* Rule 3: the CPUs that go with each device, or 0. */
int fit_cpus_per_device(const Fitting *fitting, const GresShape *asked);

/* Rule 5: the tasks that so many devices serve. Lowers `devices` to what those tasks need. */
int fit_tasks_served(const Fitting *fitting, const GresShape *asked, TaskRange tasks,
                     int64_t *devices);
