/* Names the scheduler's own caps, such as bf_max_job_user, where they keep a job waiting. Slurm
 * shows only Priority for it; the cap becomes that reason's detail. This decides nothing. */
#pragma once

#include "sim/policy/queue.h"

typedef struct DepthLimits DepthLimits;

DepthLimits *depth_limits_new(Controller *ctld, Queue *queue);
void depth_limits_free(DepthLimits *caps);

/* After a pass or cycle. Marks each job that has room, but lies beyond a cap in today's queue. */
void depth_limits_review(DepthLimits *caps);
