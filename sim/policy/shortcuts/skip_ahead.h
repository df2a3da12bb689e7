/* Slurm's backfill scheduler: it promises each waiting job a start, in queue order, and starts
 * those that can run now without breaking an earlier promise. */
#pragma once

#include "sim/policy/queue.h"

typedef struct Backfill Backfill;

Backfill *backfill_new(Controller *ctld, Queue *queue);
void backfill_free(Backfill *backfill);
void backfill_run(Backfill *backfill);
