/* What the files of this folder share. */
#pragma once

#include "text/dates.h"
#include "text/table/table.h"

enum { OPEN_QUOTE = -1, MAX_STRAY_DELIMITERS = 1000 };
enum { MAX_CELLS = MAX_COLUMNS + MAX_STRAY_DELIMITERS };

/* Finds a line's cells without changing it, and returns their number: MAX_CELLS at most, or
 * OPEN_QUOTE if the line ends within quotes. */
int cells_split(const InputTable *table, char *line, size_t length, InputCell *cells);

/* Joins cells that a delimiter within a value has parted, until there is one for each column.
 * False if no way of doing so makes the values look right. */
bool cells_realign(const InputTable *table, InputCell *cells, int count);

/* Whether the cell looks like a value of that column. */
bool cell_fits(const InputTable *table, InputCell cell, int column);

/* Whether a known column begins with a digit, as none does in a header. */
bool cells_have_number(const InputTable *table, const InputCell *cells);

/* Like cell_text(), but the line stays as it is, and `text` gets at most MAX_TIME_BYTES. */
char *cell_copy(const InputTable *table, InputCell cell, char *text);

/* Past any padding and opening quote. */
static inline const char *cell_beginning(InputCell cell)
{
    while (cell.start < cell.end && (*cell.start == ' ' || *cell.start == '"'))
        cell.start++;
    return cell.start < cell.end ? cell.start : "";
}

static inline bool is_free_text(Look look)
{
    return look == LOOK_TEXT || look == LOOK_COMMAND;
}

/* A line of dashes, as Slurm's commands and the mysql client draw under a header; or the end of a
 * block of Markdown. */
bool is_rule(const char *line);

/* Whether a table's 1/5/2026 is in January or in May. Any of its dates may tell, such as 1/13/2026,
 * so rows wait until one does. A pipe cannot be read twice. */
typedef struct TableDates TableDates;

TableDates *table_dates_new(const InputTable *table, const Input *input);
void table_dates_free(TableDates *dates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableDates, table_dates_free)

/* Gives the row to take_row(), now or later. Fails if its dates contradict an earlier one. */
bool table_dates_add(TableDates *dates, InputCell *cells, int line, GError **error);

/* After the last row. Fails if no date has told the order. */
bool table_dates_finish(const TableDates *dates, GError **error);
