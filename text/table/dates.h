/* Whether a table's 1/5/2026 is in January or in May. Any of its dates may tell, such as 1/13/2026,
 * so rows wait until one does. A pipe cannot be read twice. */
#pragma once

#include "text/table/table.h"

typedef struct TableDates TableDates;

TableDates *table_dates_new(const InputTable *table, const Input *input);
void table_dates_free(TableDates *dates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableDates, table_dates_free)

/* Gives the row to take_row(), now or later. Fails if its dates contradict an earlier one. */
bool table_dates_add(TableDates *dates, InputCell *cells, int line, GError **error);

/* After the last row. Fails if no date has told the order. */
bool table_dates_finish(const TableDates *dates, GError **error);
