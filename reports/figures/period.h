/* The time in which a cluster was under a trace's load: utilisation and idle causes cover it. */
#pragma once

#include "model/job.h"

typedef struct {
    Time from, to;
} Period;

/* From when the load sets in to the last submission. It depends on the jobs alone, so all runs of
 * a trace share it. Only a batch, whose jobs come together, is a load for as long as it runs: then
 * `to` is TIME_NEVER. An end of `window` that is neither 0 nor TIME_NEVER takes the place of ours.
 */
Period period_of_load(const Job *jobs, int count, Period window);

/* The longest time within `period` between two submissions. */
Period period_longest_pause(const Job *jobs, int count, Period period);

/* The part of `period` that lies in `run`, which is from the first submission to the last end. */
Period period_within(Period period, Period run);
