/* Whether a table's 1/5/2026 is in January or in May. Any of its dates may tell, such as 1/13/2026,
 * so rows wait until one does. A pipe cannot be read twice. */
#pragma once

#include "text/input.h"
#include "workloads/accounting/fields.h"

typedef struct TableDates TableDates;

/* Gets each row in turn, with its dates as 2026-01-05. */
typedef bool RowTaker(void *data, Row *row, int line, GError **error);

TableDates *table_dates_new(const Input *input, GTimeZone *zone, RowTaker *take, void *data);
void table_dates_free(TableDates *dates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableDates, table_dates_free)

/* Passes the row on, now or later. Fails if its dates contradict an earlier one. */
bool table_dates_add(TableDates *dates, Row *row, int line, GError **error);

/* After the last row. Fails if no date has told the order. */
bool table_dates_finish(const TableDates *dates, GError **error);
