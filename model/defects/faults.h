/* The faulty stages. Each comment states the rule as Slurm once had it. */
#pragma once

#include "model/alloc/stages.h"

/* A job's resources are listed in the order of the node table, but read in that of the sorted
 * hostlist. */
void read_in_sorted_order(const Cluster *cluster, Placement *placement);

/* Memory per CPU is tested for the CPUs that were asked for, and charged for every thread. */
bool charge_every_thread(JobLayout *layout);

/* A node's counters by gres.conf line are rebuilt without the devices in use. */
void restore_without_line_counts(NodeUse *use, const AllocatedJob *job, const NodeShare *share);

/* Cores come from the emptiest socket and GPUs from the lowest index, each blind to the other. */
bool pick_lowest_gpus(JobLayout *layout);

/* A GPU's map of nearby cores is read whether or not gres.conf gave it one. */
bool pick_cores_by_any_map(JobLayout *layout);

/* The cores beside the GPUs that a job needs are counted, and the number taken for one of CPUs. */
bool offer_cores_as_cpus(const NodeView *view, NodeOffer *offer);
