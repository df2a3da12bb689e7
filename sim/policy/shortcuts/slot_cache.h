/* Slots found earlier. From one cycle to the next, most jobs meet the same reservations again, and
 * the few jobs that have started or ended in between do not concern them. */
#pragma once

#include "sim/policy/shortcuts/slot_search.h"

typedef struct SlotCache SlotCache;

SlotCache *slot_cache_new(void);
void slot_cache_free(SlotCache *cache);

/* As slot_search_earliest from now. */
Time slot_cache_earliest(SlotCache *cache, SlotSearch *search);
