/* A backfill cycle that starts the same jobs as backfill_run, and tests few of the others. */
#pragma once

#include "sim/policy/backfill/backfill.h"

typedef struct SkipAhead SkipAhead;

SkipAhead *skip_ahead_new(Backfill *backfill, const Queue *queue);
void skip_ahead_free(SkipAhead *self);
void skip_ahead_run(SkipAhead *self);
