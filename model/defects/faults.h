/* The faulty stages. Each comment states the rule as Slurm once had it. */
#pragma once

#include "model/alloc/stages.h"

/* Rows stay in the order of the node table, but are read in that of the sorted hostlist. */
void name_rows_by_sorted_hostlist(const Cluster *cluster, Placement *placement);

/* Memory per CPU is tested for the CPUs that were asked for, and charged for every thread. */
bool charge_every_thread(Layout *layout);

/* A node's counters by gres.conf line are rebuilt without the devices in use. */
void restore_without_line_counts(NodeUse *use, const AllocatedJob *tenant, const NodeShare *share);

/* Cores come from the emptiest socket and GPUs from the lowest index, each blind to the other. */
bool pick_lowest_gpus(Layout *layout);

/* A GPU's map of nearby cores is read whether or not gres.conf gave it one. */
bool pick_cores_by_any_map(Layout *layout);

/* The cores beside the GPUs that a job needs are counted, and the number taken for one of CPUs. */
bool offer_cores_as_cpus(const NodeView *view, Offer *offer);
