#include "sim/policy/slate.h"

void slate_clear(Slate *slate)
{
    g_free(slate->cells);
}

void slate_extend(Slate *slate, size_t id)
{
    slate->cells = g_renew(SlateCell, slate->cells, 2 * id + 1);
    while (slate->count <= 2 * id)
        slate->cells[slate->count++] = (SlateCell){slate->wipings, slate->blank};
}
