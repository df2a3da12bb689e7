/* Numbers by a small id that are all reset at once, as when a backfill cycle begins. */
#pragma once

#include "model/base.h"

typedef struct {
    uint64_t set_after;
    int value;
} IdCell;

typedef struct {
    int blank; /* what a number is until it is set */
    uint64_t resets;
    IdCell *cells;
    size_t count;
} IdTable;

void id_table_clear(IdTable *id_table);
void id_table_extend(IdTable *id_table, size_t id);

static inline void id_table_reset(IdTable *id_table)
{
    id_table->resets++;
}

static inline int id_table_read(const IdTable *id_table, size_t id)
{
    return id < id_table->count && id_table->cells[id].set_after == id_table->resets
               ? id_table->cells[id].value
               : id_table->blank;
}

/* Valid until the next call. */
static inline int *id_table_at(IdTable *id_table, size_t id)
{
    if (id >= id_table->count)
        id_table_extend(id_table, id);
    id_table->cells[id] = (IdCell){id_table->resets, id_table_read(id_table, id)};
    return &id_table->cells[id].value;
}
