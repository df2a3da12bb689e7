/* Replicates. A schedule is chaotic: one second more or less here changes who starts when for
 * weeks after. Replaying with such changes shows how much of a figure is chance. */
#pragma once

#include "model/job.h"

/* Moves each run time by -1, 0 or 1 second, but never over a time limit. The move depends only on
 * the seed and the job's id, so that two variants under one seed make a pair. */
void jitter_run_times(Job *jobs, int count, int seed);

/* A well-spread hash of two numbers. */
uint64_t jitter_hash(uint64_t a, uint64_t b);
