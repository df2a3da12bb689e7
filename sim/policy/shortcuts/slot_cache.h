/* Slots found earlier. From one cycle to the next, most jobs meet the same reservations again, and
 * the few jobs that have started or ended in between do not concern them. */
#pragma once

#include "sim/policy/backfill/plan.h"
#include "sim/policy/shortcuts/node_space.h"
#include "sim/policy/shortcuts/will_run.h"

/* A question is known by its hash alone, so sanitizer builds search again and compare. */
#ifdef __SANITIZE_ADDRESS__
enum { VERIFY_SLOT_CACHE = true };
#else
enum { VERIFY_SLOT_CACHE = false };
#endif

typedef struct SlotCache SlotCache;
typedef struct CachedSlot CachedSlot;

SlotCache *slot_cache_new(const Controller *ctld, const NodeSpace *space, int resolution_s);
void slot_cache_free(SlotCache *cache);

/* The place for what a search from now finds; or NULL if that depends on more than can be checked.
 */
CachedSlot *slot_cache_place(SlotCache *cache, const WillRunQuery *query);

/* If the search would find the same again, sets the slot's start and fills its set of nodes. */
bool slot_cache_get(SlotCache *cache, CachedSlot *cached, const WillRunQuery *query, Slot *slot);

/* Nothing was to be found before `first`, where the search began. */
void slot_cache_put(SlotCache *cache, CachedSlot *cached, const WillRunQuery *query, Time first,
                    const Slot *slot);
