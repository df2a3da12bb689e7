/* A site small enough to work out by hand, for the tests of the command line and of studies. */
#pragma once

#include "tests/test.h"

/* Commands that begin like this run beside site/ and jobs.jsonl, and $on names the two. */
#define IN_SCRATCH "cd $SCRATCH; on='jobs.jsonl --config site'; "

/* Partition old has v1 with two V100 GPUs, new has a1 with four A100s, and cpu has c1. */
void small_site(void);

/* `count` jobs of 1,000 s, submitted `gap_s` apart by three users, with these sbatch options. */
void small_trace(int count, int gap_s, const char *options);
