/* The running sums of one group of jobs. Zeroed, it is empty. */
#pragma once

#include "reports/figures/figures.h"
#include "reports/figures/record.h"

typedef struct {
    double sums[FIGURE_COUNT]; /* a mean's figure holds the sum that is yet to be divided */
    double gpu_weight;
    Resources use_s, wasted_s; /* the second is part of the first */
    uint32_t *waits;           /* those above zero, for percentiles */
    size_t wait_count, wait_room;
} Tally;

void tally_clear(Tally *tally);
void tally_add_job(Tally *tally, const JobOutcome *job);
void tally_merge(Tally *tally, const Tally *other);

/* `capacity_s` is what the group could have used; zero for a group that has no nodes of its own. */
void tally_figures(const Tally *tally, const Resources *capacity_s, double *figures);
