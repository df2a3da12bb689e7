/* Which rules a what-if has made stricter than the site's own. */
#pragma once

#include "model/site.h"

/* Sets `tightened` in the partitions and limits of `site`, which nobody may have used yet. */
void site_mark_tightened(Site *site, const Site *past);
