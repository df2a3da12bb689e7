#include "sim/engine/stock.h"

void stock_init(Stock *stock, size_t size)
{
    *stock = (Stock){.size = size, .all = g_ptr_array_new_with_free_func(g_free)};
}

void stock_clear(Stock *stock)
{
    g_ptr_array_unref(stock->all);
    g_free(stock->spare);
}

void *stock_grow(Stock *stock)
{
    guint count = stock->all->len;
    if ((count & (count - 1)) == 0)
        stock->spare = g_renew(void *, stock->spare, MAX(1, 2 * (size_t)count));
    g_ptr_array_add(stock->all, g_malloc0(stock->size));
    return stock->all->pdata[count];
}
