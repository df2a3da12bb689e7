/* How much of each type of GPU there was, and how much jobs held. One job may hold several types,
 * so this follows the nodes and not the jobs. */
#pragma once

#include "reports/figures/gpus.h"
#include "reports/figures/period.h"

typedef struct {
    const char *name; /* NULL for GPUs without a type; pointers compare */
    double held_s;
    GArray *stock;
} GpuType;

/* Of GpuType. */
GArray *gpu_types_new(void);
GpuType *gpu_types_find(GArray *types, const char *name); /* added if it is new */

/* There were this many more from `start` until `end`. */
void gpu_type_add_stock(GpuType *type, double gpus, Time start, Time end);
double gpu_type_capacity_s(const GpuType *type, Period period);

void gpu_types_add_site(GArray *types, const Site *site);

/* The job has held its placement for that long. */
void gpu_types_add_use(GArray *types, const Cluster *cluster, const JobRun *run, double seconds);
