/* How two sites differ, in the words of their files and of --set. */
#pragma once

#include "model/site.h"

/* An array of Difference that owns its strings. */
GArray *site_differences(const Site *a, const Site *b);
