/* Times as people give them to sbatch --begin and to scontrol. */
#pragma once

#include "model/base.h"

/* "now+2hours", "16:00", "tomorrow", "2026-01-05T08:00", typed at time `now`. `zone` may be NULL.
 */
bool moment_parse(const char *text, Time now, GTimeZone *zone, Time *time);
