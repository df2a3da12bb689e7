#include "sim/engine/slab.h"

/* Records that are read one after the other are faster side by side. */
enum { SLAB_RECORDS = 64 };

void slab_init(Slab *slab, size_t size)
{
    *slab = (Slab){.size = size, .all = g_ptr_array_new()};
}

void slab_clear(Slab *slab)
{
    for (guint i = 0; i < slab->all->len; i += SLAB_RECORDS)
        g_free(slab->all->pdata[i]);
    g_ptr_array_unref(slab->all);
    g_free(slab->spare);
}

void *slab_grow(Slab *slab)
{
    guint count = slab->all->len;
    if ((count & (count - 1)) == 0)
        slab->spare = g_renew(void *, slab->spare, MAX(1, 2 * (size_t)count));
    g_ptr_array_add(slab->all, count % SLAB_RECORDS
                                   ? (char *)slab->all->pdata[count - 1] + slab->size
                                   : g_malloc0_n(SLAB_RECORDS, slab->size));
    return slab->all->pdata[count];
}
