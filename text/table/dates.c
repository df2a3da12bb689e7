/* Finds whether the day or the month comes first in a table's dates. */
#include "text/table/cells.h"
#include "text/units.h"

#include <string.h>

#define FIX "Save the file with the year first, as in 2026-01-05 08:00:00"

/* A date to name in a message. Its `line` is 0 until there is one. */
typedef struct {
    int line;
    const char *column;
    char text[MAX_TIME_BYTES];
} ExampleDate;

typedef struct {
    int least, most;
} SeenRange;

struct TableDates {
    const InputTable *table;
    const Input *input;
    int columns[MAX_COLUMNS], count; /* those of times */
    DateOrder order;
    ExampleDate deciding;        /* the first date that told the order */
    ExampleDate doubtful;        /* the first that needs it */
    SeenRange days, short_years; /* of dates such as 13/01/26 */
    GArray *waiting_lines;       /* of int: where each waiting row begins */
    GArray *waiting_cells;       /* of InputCell, row by row */
    GStringChunk *texts;         /* of those */
    char iso[MAX_COLUMNS][MAX_TIME_BYTES];
};

TableDates *table_dates_new(const InputTable *table, const Input *input)
{
    TableDates *dates = g_new(TableDates, 1);
    *dates = (TableDates){.table = table,
                          .input = input,
                          .days = {INT_MAX, 0},
                          .short_years = {INT_MAX, 0},
                          .waiting_lines = g_array_new(false, false, sizeof(int)),
                          .waiting_cells = g_array_new(false, false, sizeof(InputCell)),
                          .texts = g_string_chunk_new(64 << 10)};
    for (int i = 0; i < table->count; i++)
        if (table->columns[i].look == LOOK_TIME)
            dates->columns[dates->count++] = i;
    return dates;
}

void table_dates_free(TableDates *dates)
{
    g_array_unref(dates->waiting_lines);
    g_array_unref(dates->waiting_cells);
    g_string_chunk_free(dates->texts);
    g_free(dates);
}

static void widen(SeenRange *range, int value)
{
    *range = (SeenRange){MIN(range->least, value), MAX(range->most, value)};
}

static bool learn(TableDates *dates, const InputCell *cells, int column, int line, GError **error)
{
    static const char *const firsts[] = {[MONTH_FIRST] = "month", [DAY_FIRST] = "day"};
    ExampleDate example = {line, dates->table->columns[column].name};
    YearLast date;
    if (!year_last_parse(cell_copy(dates->table, cells[column], example.text), &date))
        return true;
    if (date.short_year) {
        widen(&dates->days, date.first);
        widen(&dates->short_years, date.year);
    }
    if (date.order && dates->order && date.order != dates->order) {
        fail(error,
             "%s is \"%s\", with the %s first, but line %d has \"%s\", with the %s first. " FIX,
             example.column, example.text, firsts[date.order], dates->deciding.line,
             dates->deciding.text, firsts[dates->order]);
        return blame_line(dates->input, line, error);
    }
    if (date.order && !dates->order) {
        dates->order = date.order;
        dates->deciding = example;
    } else if (!date.order && date.first != date.second && !dates->doubtful.line) {
        dates->doubtful = example;
    }
    return true;
}

/* What is no time stays as it is, for the message about it. */
static bool pass_on(TableDates *dates, InputCell *cells, int line, GError **error)
{
    const InputTable *table = dates->table;
    for (int i = 0; i < dates->count; i++) {
        InputCell *cell = &cells[dates->columns[i]];
        char text[MAX_TIME_BYTES], *iso = dates->iso[i];
        Time time;
        if (date_respell(cell_copy(table, *cell, text), dates->order, iso) &&
            parse_time(iso, table->zone, &time))
            *cell = (InputCell){iso, iso + strlen(iso)};
    }
    return table->take_row(table->data, cells, line, error);
}

static void keep_waiting(TableDates *dates, const InputCell *cells, int line)
{
    g_array_append_val(dates->waiting_lines, line);
    for (int i = 0; i < dates->table->count; i++) {
        gssize length = cells[i].end - cells[i].start;
        char *copy = g_string_chunk_insert_len(dates->texts, cells[i].start, length);
        g_array_append_vals(dates->waiting_cells, &(InputCell){copy, copy + length}, 1);
    }
}

static bool release_waiting(TableDates *dates, GError **error)
{
    for (size_t i = 0; i < dates->waiting_lines->len; i++)
        if (!pass_on(dates,
                     &g_array_index(dates->waiting_cells, InputCell, i * dates->table->count),
                     g_array_index(dates->waiting_lines, int, i), error))
            return false;
    g_array_set_size(dates->waiting_lines, 0);
    g_array_set_size(dates->waiting_cells, 0);
    return true;
}

/* Slurm's own times begin with a year or are Unix time, so they begin with three digits. */
static bool has_plain_times(const TableDates *dates, const InputCell *cells)
{
    for (int i = 0; i < dates->count; i++) {
        const char *at = cell_beginning(cells[dates->columns[i]]);
        char text[MAX_TIME_BYTES];
        if (!(g_ascii_isdigit(at[0]) && g_ascii_isdigit(at[1]) && g_ascii_isdigit(at[2])) &&
            !is_unset(cell_copy(dates->table, cells[dates->columns[i]], text)))
            return false;
    }
    return true;
}

bool table_dates_add(TableDates *dates, InputCell *cells, int line, GError **error)
{
    if (!dates->waiting_lines->len && has_plain_times(dates, cells))
        return dates->table->take_row(dates->table->data, cells, line, error);
    for (int i = 0; i < dates->count; i++)
        if (!learn(dates, cells, dates->columns[i], line, error))
            return false;
    if (dates->order || !dates->doubtful.line)
        return release_waiting(dates, error) && pass_on(dates, cells, line, error);
    keep_waiting(dates, cells, line);
    return true;
}

/* From 26/01/05 to 26/01/09 is four days, not four years. */
static bool may_begin_with_year(const TableDates *dates)
{
    return dates->order == DAY_FIRST && dates->days.most &&
           dates->short_years.most - dates->short_years.least >
               dates->days.most - dates->days.least;
}

bool table_dates_finish(const TableDates *dates, GError **error)
{
    if (!dates->waiting_lines->len && !may_begin_with_year(dates))
        return true;
    const ExampleDate *example = dates->waiting_lines->len ? &dates->doubtful : &dates->deciding;
    fail(error,
         "%s is \"%s\", and no date in the file shows whether the day or the %s comes first. " FIX,
         example->column, example->text, dates->waiting_lines->len ? "month" : "year");
    return blame_line(dates->input, example->line, error);
}
