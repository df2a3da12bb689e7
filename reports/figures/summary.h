/* Adds a run's jobs up into figures: while it runs, or later from its database. */
#pragma once

#include "reports/figures/figures.h"
#include "reports/figures/gpu_types.h"
#include "reports/figures/record.h"

typedef struct Summary Summary;

/* Hours and utilisation cover `period`, as period_of_load gives it. Jobs are grouped in each way up
 * to `finest`: BY_PARTITION costs next to nothing, BY_USER gives all. */
Summary *summary_new(const Site *site, Period period, Grouping finest);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

Observer summary_observer(Summary *summary);

/* Instead of a site and an observer: the cluster's CapacitySteps, or NULL; then each job, and each
 * stretch of time for which it held its resources. Strings must last until summary_finish. */
Summary *summary_new_for_records(GArray *capacity, Period period, Grouping finest);
void summary_add_job(Summary *summary, const JobOutcome *job);
void summary_add_use(Summary *summary, const JobOutcome *job, Time start, Time end,
                     bool is_discarded);

/* For a run that is set beside others: the period lasts until then even if the run ends sooner. */
void summary_extend(Summary *summary, Time until);

/* Likewise: a job's waits count under the partition that `partition_of` gives, unless that is NULL.
 * What it holds still counts where it runs. */
typedef const char *PartitionOf(const void *self, const Job *job);
void summary_group_as(Summary *summary, PartitionOf *partition_of, const void *self);

/* The GpuTypes, for the caller to fill. They give BY_GPU_TYPE its utilisation. */
GArray *summary_gpu_types(Summary *summary);

/* Call this when the run is over, before asking for figures. The summary then needs neither site,
 * trace nor engine. */
void summary_finish(Summary *summary);

/* Sizes come in rising order, other groups by name. */
const Group *summary_groups(const Summary *summary, Grouping grouping, int *count);
const Group *summary_find(const Summary *summary, Grouping grouping,
                          const char *name);           /* or NULL */
const double *summary_figures(const Summary *summary); /* of all jobs */

/* What hours and utilisation cover, cut down to the first submission and the last end. */
Period summary_period(const Summary *summary);

/* Why jobs were rejected, as notes that count them. */
const Notes *summary_refusals(const Summary *summary);
