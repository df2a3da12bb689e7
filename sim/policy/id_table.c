#include "sim/policy/id_table.h"

void id_table_clear(IdTable *id_table)
{
    g_free(id_table->cells);
}

void id_table_extend(IdTable *id_table, size_t id)
{
    id_table->cells = g_renew(IdCell, id_table->cells, 2 * id + 1);
    while (id_table->count <= 2 * id)
        id_table->cells[id_table->count++] = (IdCell){id_table->resets, id_table->blank};
}
