/* Faults that Slurm once had. Each replaces a stage of the allocator, and is off unless named. */
#pragma once

#include "model/alloc/alloc.h"

/* Slurm 26.05's stages with the named defects in place, for ControllerOptions and then g_free.
 * `names` is NULL-terminated, or NULL. NULL, with the known names in `error`, if one is unknown. */
AllocStages *defects_stages(const char *const *names, GError **error);

/* Whether one of these defects shows only after a restart of the controller. */
bool defects_need_restarts(const char *const *names);

/* Two lines for each defect: its name, then its rule and what it raises. For --list-defects. */
char *defects_describe(void);
