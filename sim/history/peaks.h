/* How much recorded jobs held together under each of today's limits. */
#pragma once

#include "model/job.h"
#include "model/site.h"

typedef struct {
    const Limit *limit;
    const Qos *qos;                 /* whose limit it is; or NULL, and */
    const Association *association; /* this */
    Time before;                    /* only what began before this counts */
    int64_t most;                   /* that a start or submission under it came to */
    int refills; /* how often a waiting job brought it back to that, soon after another had ended */
    /* Of the jobs that took it above the limit, but would not have done so alone: */
    int excess_count;
    Time first_submit, last_begin;
} Peak;

/* Sets the peak's `before`; 0 if it is of no interest. */
typedef Time PeakFilter(const Peak *peak, void *data);

/* Of Peak, for the limits on jobs, submitted jobs, nodes, CPUs, memory and GPUs. */
GPtrArray *peaks_measure(const Site *site, const Trace *trace, PeakFilter *filter, void *data);
