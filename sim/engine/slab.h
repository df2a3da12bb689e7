/* Records of one size that are reused instead of freed. A stale pointer to one stays readable, so
 * an event can find out that its job is gone. */
#pragma once

#include "model/base.h"

#include <string.h>

typedef struct {
    size_t size;
    GPtrArray *all;
    void **spare;
    guint spare_count;
} Slab;

void slab_init(Slab *slab, size_t size);
void slab_clear(Slab *slab);
void *slab_grow(Slab *slab);

/* Zeroed when new, else as it was returned. */
static inline void *slab_take(Slab *slab)
{
    return slab->spare_count ? slab->spare[--slab->spare_count] : slab_grow(slab);
}

static inline void slab_return(Slab *slab, void *record)
{
    slab->spare[slab->spare_count++] = record;
}
