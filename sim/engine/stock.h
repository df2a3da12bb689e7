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
} Stock;

void stock_init(Stock *stock, size_t size);
void stock_clear(Stock *stock);
void *stock_grow(Stock *stock);

/* Zeroed when new, else as it was returned. */
static inline void *stock_take(Stock *stock)
{
    return stock->spare_count ? stock->spare[--stock->spare_count] : stock_grow(stock);
}

static inline void stock_return(Stock *stock, void *record)
{
    stock->spare[stock->spare_count++] = record;
}
