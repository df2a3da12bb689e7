/* Who may submit what to a partition, so that a generated job is not refused. */
#pragma once

#include "model/job.h"
#include "model/placement.h"
#include "model/site.h"

typedef struct {
    const Terms *terms;
    const Association *association; /* or NULL */
    const Qos *qos, *partition_qos; /* or NULL */
} Submitter;

/* An array of Submitter: the site's own users that the partition admits, or else made-up ones. It
 * is empty for a partition that takes no jobs, or only those of administrators. */
GArray *members_of(const Site *site, const Partition *partition, Trace *trace);

/* The longest time limit with which such a job passes all limits: UNLIMITED, or 0 if none does. */
int member_longest_s(const Submitter *member, const Totals *totals, const char *gpu_type);
