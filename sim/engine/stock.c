#include "sim/engine/stock.h"

/* Records that are read one after the other are faster side by side. */
enum { SLAB_RECORDS = 64 };

void stock_init(Stock *stock, size_t size)
{
    *stock = (Stock){.size = size, .all = g_ptr_array_new()};
}

void stock_clear(Stock *stock)
{
    for (guint i = 0; i < stock->all->len; i += SLAB_RECORDS)
        g_free(stock->all->pdata[i]);
    g_ptr_array_unref(stock->all);
    g_free(stock->spare);
}

void *stock_grow(Stock *stock)
{
    guint count = stock->all->len;
    if ((count & (count - 1)) == 0)
        stock->spare = g_renew(void *, stock->spare, MAX(1, 2 * (size_t)count));
    g_ptr_array_add(stock->all, count % SLAB_RECORDS
                                    ? (char *)stock->all->pdata[count - 1] + stock->size
                                    : g_malloc0_n(SLAB_RECORDS, stock->size));
    return stock->all->pdata[count];
}
