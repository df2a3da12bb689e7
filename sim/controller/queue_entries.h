/* Which of the partitions that a job names will take it, and with what time limit. */
#pragma once

#include "sim/controller/state.h"

/* Gives a pending job a queue entry for each partition that it can run in, or else a
 * `partition_reason`. Returns why the controller would refuse it, if it would. */
Refusal entries_create(Controller *ctld, JobRecord *record);

/* For a job whose queue entries no policy has seen. */
void entries_discard(Controller *ctld, JobRecord *record);
