/* Slurm's main scheduler: it starts jobs in queue order, and closes a partition at the first job
 * that has to wait for nodes. */
#pragma once

#include "sim/policy/queue.h"

typedef struct MainPass MainPass;

MainPass *main_pass_new(Controller *ctld, Queue *queue);
void main_pass_free(MainPass *pass);

/* Unless `full`, it looks no deeper than default_queue_depth. */
void main_pass_run(MainPass *pass, bool full);
