/* How two sites differ, in the words of their files and of --set. */
#pragma once

#include "model/site.h"

typedef struct {
    char *setting;   /* "partition.gpu.MaxTime", or a whole thing such as "node.gpu[21-24]" */
    char *values[2]; /* NULL in the site that lacks it */
} Difference;

/* An array of Difference that owns its strings. */
GArray *site_differences(const Site *a, const Site *b);
