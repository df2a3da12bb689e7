/* Numbers by a small id that are all wiped at once, as when a backfill cycle begins. */
#pragma once

#include "model/base.h"

typedef struct {
    uint64_t era;
    int value;
} SlateCell;

typedef struct {
    int blank; /* what a number is until it is set */
    uint64_t wipings;
    SlateCell *cells;
    size_t count;
} Slate;

void slate_clear(Slate *slate);
void slate_extend(Slate *slate, size_t id);

static inline void slate_wipe(Slate *slate)
{
    slate->wipings++;
}

static inline int slate_read(const Slate *slate, size_t id)
{
    return id < slate->count && slate->cells[id].era == slate->wipings ? slate->cells[id].value
                                                                       : slate->blank;
}

/* Valid until the next call. */
static inline int *slate_at(Slate *slate, size_t id)
{
    if (id >= slate->count)
        slate_extend(slate, id);
    slate->cells[id] = (SlateCell){slate->wipings, slate_read(slate, id)};
    return &slate->cells[id].value;
}
