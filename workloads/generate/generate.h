/* Makes workloads. The same recipe always gives the same jobs. */
#pragma once

#include "workloads/trace.h"

#include <stdio.h>

typedef struct {
    int jobs;
    uint32_t seed;
    double load;
} Recipe;

/* Jobs that the site accepts, which will hold `load` times the capacity of each kind of node: its
 * GPUs, or its CPUs if it has none. NULL if no partition takes any job. */
Trace *generate_synthetic(const Site *site, const Recipe *recipe, GError **error);

/* Days of `source` drawn at random and laid end to end, with `load` times their rate of submission.
 * The jobs point into `source`. */
Trace *generate_resampled(const Trace *source, const Recipe *recipe, GError **error);

typedef void TraceWriter(const Trace *trace, FILE *out);

/* "jsonl", "sacct" or "swf". The last two keep only each job's totals. */
TraceWriter *trace_writer_find(const char *format, GError **error);
