/* A sweep as a Slurm job array. */
#pragma once

#include "sim/study/sweep.h"

/* The batch script. `command` is the program and its arguments, to be run in `folder`. */
char *sweep_array_script(const Sweep *sweep, const char *folder, const char *const *command);

/* The tasks that have a run without a result, as --array takes them: "3,7-9". */
char *sweep_missing_tasks(const Sweep *sweep);
