/* Turns the lines under a header into rows, each with one cell for each column. */
#include "text/table/cells.h"

#include <string.h>

/* How far line breaks within values may stretch one row. */
enum { MAX_ROW_LINES = 2000, MAX_BROKEN_ROW_BYTES = 1 << 20 };

typedef struct {
    InputTable *table;
    Input *input;
    TableDates *dates;
    GString *broken; /* the lines so far of a row with a line break in a value */
    int first_line;  /* of the current row */
    bool open_ended; /* the last row's last value is a text that may go on */
    InputCell cells[MAX_CELLS];
} RowReader;

/* The first cell that holds anything; or `count`. */
static int first_filled(const InputCell *cells, int count)
{
    for (int i = 0; i < count; i++)
        for (const char *at = cells[i].start; at < cells[i].end; at++)
            if (*at != ' ' && *at != '\t' && *at != '"')
                return i;
    return count;
}

/* "$ ", "[ada@login ~]$ " or "root@head:~# ", as copied from a terminal with the table. */
static bool is_prompt(const char *line)
{
    const char *sign = strpbrk(line, "$#"), *at = strchr(line, '@');
    return sign && (sign == line || (at && at < sign && at < line + strcspn(line, " |\t;,"))) &&
           (!sign[1] || sign[1] == ' ');
}

/* A spreadsheet may end in sums. An account or a QOS may be called "total", in lower case. */
static bool is_totals(const RowReader *reader)
{
    const InputTable *table = reader->table;
    int label = *cell_beginning(reader->cells[table->key])
                    ? table->key
                    : MIN(first_filled(reader->cells, table->count), table->count - 1);
    char text[MAX_TIME_BYTES];
    return !g_ascii_strcasecmp(cell_copy(table, reader->cells[label], text), "Total") &&
           (*text == 'T' || table->columns[label].look >= LOOK_ID);
}

/* Exports that were joined repeat their header. Sets `differing` to the first column that has
 * another name in it, or to -1. */
static bool is_header(const RowReader *reader, int *differing)
{
    const InputTable *table = reader->table;
    bool all_are_names = true, name_for_number = false;
    *differing = -1;
    for (int i = table->count - 1; i >= 0; i--) {
        const InputColumn *column = &table->columns[i];
        char text[MAX_TIME_BYTES];
        if (!column->name)
            continue;
        const char *name =
            table->column_name(table->data, cell_copy(table, reader->cells[i], text));
        all_are_names &= name != NULL;
        name_for_number |= name && column->look >= LOOK_ID;
        if (!name || g_ascii_strcasecmp(name, column->name))
            *differing = i;
    }
    return all_are_names || name_for_number;
}

static bool may_go_on(const InputTable *table, InputCell last)
{
    Look look = table->columns[table->count - 1].look;
    return !table->quoted && !table->spare_cells && last.start < last.end &&
           (look == LOOK_TEXT || (look == LOOK_COMMAND && strstr(last.start, " -")));
}

static bool add_row(RowReader *reader, const char *line, GError **error)
{
    const InputTable *table = reader->table;
    if (!g_ascii_isdigit(*cell_beginning(reader->cells[table->key]))) {
        int differing;
        bool numbers = cells_have_number(table, reader->cells);
        if (is_totals(reader) || (!numbers && (is_rule(line) || is_prompt(line))))
            return true;
        if (!numbers && is_header(reader, &differing))
            return differing < 0 || !table->header_line ||
                   input_fail(reader->input, error,
                              "this header has other columns than the first: %.40s in place of "
                              "%s. Give the exports as separate files",
                              cell_text(table, reader->cells[differing]),
                              table->columns[differing].heading);
    }
    reader->open_ended = may_go_on(table, reader->cells[table->count - 1]);
    return table_dates_add(reader->dates, reader->cells, reader->first_line, error);
}

/* Whether there is, or can be made, one cell for each column. */
static bool align(RowReader *reader, int count)
{
    const InputTable *table = reader->table;
    if (count < table->count)
        return false;
    for (int spare = table->lenient ? count : table->spare_cells;
         spare && count > table->count && first_filled(&reader->cells[count - 1], 1); spare--)
        count--;
    return count == table->count ||
           (count < MAX_CELLS && cells_realign(table, reader->cells, count));
}

static bool refuse_row(const RowReader *reader, int count, GError **error)
{
    const InputTable *table = reader->table;
    if (count == OPEN_QUOTE)
        fail(error, "a quote is never closed");
    else if (*table->delimiter == ' ')
        fail(error, "the row has %d values, but there are %d columns. %s with --parsable2", count,
             table->count,
             table->lenient
                 ? "Export"
                 : "Give --columns the widths that --format had, as in JobName%30, or export");
    else
        fail(error, "the row has %d value%s between \"%s\", but there are %d columns%s", count,
             count == 1 ? "" : "s", table->delimiter, table->count,
             table->quoted && count > table->count ? "; put a value that holds one in quotes" : "");
    return blame_line(reader->input, reader->first_line, error);
}

/* A lenient table's short row ends in empty cells, and a line without a delimiter is no row. */
static bool add_uneven_row(RowReader *reader, const char *line, int count, GError **error)
{
    const InputTable *table = reader->table;
    if (!table->lenient || *table->delimiter == ' ' || count == OPEN_QUOTE || count > table->count)
        return refuse_row(reader, count, error);
    for (int i = count; i < table->count; i++)
        reader->cells[i] = (InputCell){reader->cells[i - 1].end, reader->cells[i - 1].end};
    return (count == 1 && *table->delimiter) || add_row(reader, line, error);
}

/* How many of the first cells look right, up to the first column of free text. */
static int count_fitting(const RowReader *reader, int count)
{
    const InputTable *table = reader->table;
    int fitting = 0;
    while (fitting < MIN(count, table->count) && !is_free_text(table->columns[fitting].look) &&
           cell_fits(table, reader->cells[fitting], fitting))
        fitting++;
    return fitting;
}

/* Whether the cells can be the start of a row, up to a line break in a text. */
static bool begins_row(const RowReader *reader, int count)
{
    const InputTable *table = reader->table;
    int at = count_fitting(reader, count);
    return at < MIN(count, table->count) && is_free_text(table->columns[at].look) &&
           *table->delimiter != ' ' && (at || !reader->open_ended);
}

static bool is_step_id(const RowReader *reader)
{
    InputCell id = reader->cells[0];
    return reader->table->columns[0].look == LOOK_ID && cell_fits(reader->table, id, 0) &&
           memchr(id.start, '.', id.end - id.start);
}

static bool read_uneven_line(RowReader *reader, const char *line, int count, GError **error)
{
    InputTable *table = reader->table;
    if (is_rule(line) || (*table->delimiter == ' ' && is_step_id(reader)))
        return true;
    /* A lenient table's row may simply be short, so there the line must end in the text. */
    if (count == OPEN_QUOTE ||
        (begins_row(reader, count) && (!table->lenient || count > table->count ||
                                       is_free_text(table->columns[count - 1].look)))) {
        g_string_assign(reader->broken, line);
        return true;
    }
    if (reader->open_ended && (count <= 2 || !cell_fits(table, reader->cells[0], 0))) {
        table->skipped_lines++;
        return true;
    }
    return is_prompt(line) || add_uneven_row(reader, line, count, error);
}

static int split_broken(RowReader *reader)
{
    return cells_split(reader->table, reader->broken->str, reader->broken->len, reader->cells);
}

/* No more of the broken row will come. A lenient table takes an open quote for plain text. */
static bool end_broken_row(RowReader *reader, GError **error)
{
    InputTable *table = reader->table;
    bool quoted = table->quoted;
    table->quoted &= !table->lenient || split_broken(reader) != OPEN_QUOTE;
    int count = split_broken(reader);
    bool added = align(reader, count) ? add_row(reader, reader->broken->str, error)
                                      : add_uneven_row(reader, reader->broken->str, count, error);
    table->quoted = quoted;
    g_string_truncate(reader->broken, 0);
    return added;
}

/* Whether the broken row and the line together have exactly the table's cells. */
static bool completes_row(RowReader *reader, const char *line)
{
    const InputTable *table = reader->table;
    g_autofree char *joined = g_strconcat(reader->broken->str, line, NULL);
    return cells_split(table, joined, strlen(joined), reader->cells) ==
               table->count + table->spare_cells &&
           (strchr(line, '"') || cells_realign(table, reader->cells, table->count));
}

static bool is_row_by_itself(RowReader *reader, char *line, size_t length)
{
    const InputTable *table = reader->table;
    int count = cells_split(table, line, length, reader->cells);
    if (table->lenient)
        return count > 1 &&
               (begins_row(reader, count) ||
                count_fitting(reader, count) == MIN(count, table->count)) &&
               !completes_row(reader, line);
    return *table->delimiter && align(reader, count) && !is_free_text(table->columns[0].look) &&
           cells_realign(table, reader->cells, table->count);
}

static bool read_line(RowReader *reader, char *line, size_t length, GError **error)
{
    const InputTable *table = reader->table;
    GString *broken = reader->broken;
    if (broken->len &&
        (is_row_by_itself(reader, line, length) || broken->len > MAX_BROKEN_ROW_BYTES ||
         input_line_number(reader->input) - reader->first_line > MAX_ROW_LINES) &&
        !end_broken_row(reader, error))
        return false;
    if (broken->len) {
        g_string_append_len(g_string_append_c(broken, '\n'), line, (gssize)length);
        return !align(reader, split_broken(reader)) ||
               (table->goes_on && table->goes_on(broken->str)) || end_broken_row(reader, error);
    }
    reader->first_line = input_line_number(reader->input);
    if (table->goes_on && table->goes_on(line)) {
        g_string_assign(broken, line);
        return true;
    }
    int count = cells_split(table, line, length, reader->cells);
    if (first_filled(reader->cells, count) == count && count != OPEN_QUOTE)
        return true;
    return align(reader, count) ? add_row(reader, line, error)
                                : read_uneven_line(reader, line, count, error);
}

bool input_table_read(InputTable *table, Input *input, GError **error)
{
    g_autoptr(GString) broken = g_string_new(NULL);
    g_autoptr(TableDates) dates = table_dates_new(table, input);
    RowReader reader = {table, input, dates, broken};
    GError *fault = NULL;
    size_t length;
    for (int i = 0; i < table->header_line; i++)
        input_line(input, NULL, NULL);
    for (char *line; (line = input_line(input, &length, &fault));) {
        if (table->lenient || table->has_no_break_spaces)
            length = strlen(plain_spaces(line));
        if (table->edit_line)
            table->edit_line(line);
        if (!read_line(&reader, line, length, error))
            return false;
    }
    return input_ended(fault, error) && (!broken->len || end_broken_row(&reader, error)) &&
           table_dates_finish(dates, error);
}
