/* A table of jobs: sacct's text, parsable or of fixed width, or any CSV file. */
#include "text/numerals.h"
#include "text/units.h"
#include "workloads/accounting/accounting.h"
#include "workloads/accounting/record.h"
#include "workloads/formats/layout.h"
#include "workloads/formats/table_dates.h"
#include "workloads/formats/tres_ids.h"

#include <string.h>

/* How far line breaks within values may stretch one row. */
enum { MAX_ROW_LINES = 2000, MAX_BROKEN_ROW_BYTES = 1 << 20 };

typedef struct {
    Reader *reader;
    Input *input;
    Layout layout;
    Span cells[MAX_CELLS];
    GString *broken; /* the lines so far of a row with a line break in a value */
    int first_line;  /* of the current row */
    bool open_ended; /* the last row's last value is a text that may go on */
    Note *tails;
    Numerals numerals;
    TableDates *dates;
    TresIds *tres_ids;
    GStringChunk *texts; /* made for the current row */
    bool has_rows, spells_dates;
} Sheet;

static bool recognise(G_GNUC_UNUSED const char *start)
{
    return true;
}

static bool is_empty(const Span *cells, int count)
{
    for (const Span *cell = cells; cell < cells + count; cell++)
        for (const char *at = cell->start; at < cell->end; at++)
            if (!strchr(" \t\"", *at))
                return false;
    return true;
}

typedef enum { OF_A_JOB, HEADER, DECORATION } RowKind;

/* Exports that were joined repeat their header and its rule, and a spreadsheet may end in sums. */
static RowKind kind_of(const Layout *layout, const Row *row)
{
    static const Field telling[] = {FIELD_ID, FIELD_SUBMIT, FIELD_ELAPSED};
    for (size_t i = 0; i < G_N_ELEMENTS(telling); i++) {
        const char *text = row->fields[telling[i]];
        if (text && g_ascii_isdigit(*text))
            return OF_A_JOB;
        const Heading *heading = text ? layout_heading(layout, text) : NULL;
        if (heading && heading->field == telling[i])
            return HEADER;
        if (text && (g_str_has_prefix(text, "---") || !g_ascii_strcasecmp(text, "Total")))
            return DECORATION;
    }
    return OF_A_JOB;
}

static bool check_repeated_header(const Sheet *sheet, const Row *row, GError **error)
{
    for (int i = 0; i < sheet->layout.count; i++) {
        const SheetColumn *column = &sheet->layout.columns[i];
        if (column->field == FIELD_UNUSED || !column->printed)
            continue;
        const Heading *heading = layout_heading(&sheet->layout, row->fields[column->field]);
        if (!heading || heading->field != column->printed->field)
            return input_fail(sheet->input, error,
                              "this header has other columns than the first: %.40s in place of %s. "
                              "Give the exports as separate files",
                              row->fields[column->field], column->printed->name);
    }
    return true;
}

/* False, and quickly, for nearly all that sacct prints. */
static bool may_have_mark(const char *text)
{
    const char *at = text;
    while (*at >= '0' && *at <= '9')
        at++;
    return at > text && *at && *at != ':' && *at != '-';
}

/* The point of 17.100 begins a step's number, and that of 17.0 may. */
static bool may_be_marked_number(const Sheet *sheet, const Row *row, const SheetColumn *column)
{
    bool is_numeric = column->look == LOOK_ID || column->look == LOOK_NUMBER ||
                      column->look == LOOK_DURATION || column->look == LOOK_TIME;
    if (!is_numeric || column->field == FIELD_UNUSED || !may_have_mark(row->fields[column->field]))
        return false;
    if (column->look != LOOK_ID)
        return true;
    const char *id = row->fields[column->field];
    if (row->foreign)
        return false;
    const char *point = strchr(id, '.');
    if (!point || point != strrchr(id, '.') || strchr(id, ',') || g_str_has_prefix(point, ".00"))
        return true;
    const Trace *trace = sheet->reader->trace;
    return has_thousands(id) &&
           !id_is_step(row, id, trace->job_count ? &trace->jobs[trace->job_count - 1] : NULL);
}

static bool respell_numbers(Sheet *sheet, Row *row, GError **error)
{
    for (int i = 0; i < sheet->layout.count; i++) {
        const SheetColumn *column = &sheet->layout.columns[i];
        if (!may_be_marked_number(sheet, row, column))
            continue;
        char *text = (char *)row->fields[column->field];
        bool whole = !row->foreign && column->look != LOOK_TIME;
        if (!numerals_respell(&sheet->numerals, text, whole))
            return field_fail(row, column->field, NUMERALS_EXPECTED, error);
    }
    /* The first row tells whether 20260105 is a day or a count of seconds. */
    const char *submit = row->fields[FIELD_SUBMIT];
    if (!sheet->has_rows && submit)
        sheet->spells_dates = is_bare_date(submit) || submit[strspn(submit, G_CSET_DIGITS ".")];
    sheet->has_rows = true;
    row->spells_dates = sheet->spells_dates;
    return true;
}

static bool take_row(void *data, Row *row, int line, GError **error)
{
    Sheet *sheet = data;
    if ((!sheet->layout.is_job_table && !respell_numbers(sheet, row, error)) ||
        !tres_ids_respell(sheet->tres_ids, row, error))
        return blame_line(sheet->input, line, error);
    return accounting_add(sheet->reader->accounting, row, sheet->input, line, error);
}

static bool respell_job_table(Sheet *sheet, Row *row, GError **error)
{
    const Layout *layout = &sheet->layout;
    const char *cells[TABLE_COLUMN_COUNT] = {0};
    for (TableColumn column = 0; column < TABLE_COLUMN_COUNT; column++) {
        int at = layout->table_columns[column];
        if (at < 0 || layout->columns[at].field != FIELD_UNUSED)
            continue;
        char *text = cell_text(layout, sheet->cells[at]);
        if (column != TABLE_PENDING_TASKS && !numerals_respell(&sheet->numerals, text, true))
            return fail(error, "found \"%.80s\"; expected " NUMERALS_EXPECTED, text);
        cells[column] = text;
    }
    g_string_chunk_clear(sheet->texts);
    return respell_numbers(sheet, row, error) &&
           job_table_respell(row, cells, sheet->texts, sheet->reader->trace->notes, error);
}

static bool add_row(Sheet *sheet, GError **error)
{
    const Layout *layout = &sheet->layout;
    Row row = {.foreign = layout->foreign,
               .fixed_width = !*layout->delimiter || *layout->delimiter == ' '};
    for (int i = 0; i < layout->count; i++)
        if (layout->columns[i].field != FIELD_UNUSED)
            row.fields[layout->columns[i].field] = cell_text(layout, sheet->cells[i]);
    /* A command line holds a line break only in an option's value, such as that of --wrap. */
    const SheetColumn *last = &layout->columns[layout->count - 1];
    Span last_cell = sheet->cells[layout->count - 1];
    sheet->open_ended = last->look == LOOK_TEXT && !layout->quoted && !layout->spare_cells &&
                        last_cell.start < last_cell.end &&
                        (last->field != FIELD_SUBMIT_LINE || strstr(last_cell.start, " -"));
    RowKind kind = kind_of(layout, &row);
    if (kind == HEADER)
        return check_repeated_header(sheet, &row, error);
    if (kind == DECORATION)
        return true;
    if (layout->is_job_table && !respell_job_table(sheet, &row, error))
        return blame_line(sheet->input, sheet->first_line, error);
    return table_dates_add(sheet->dates, &row, sheet->first_line, error);
}

/* Whether there is, or can be made, one cell for each column. */
static bool align(Sheet *sheet, int count)
{
    const Layout *layout = &sheet->layout;
    if (count < layout->count)
        return false;
    for (int spare = layout->spare_cells;
         spare && count > layout->count && is_empty(&sheet->cells[count - 1], 1); spare--)
        count--;
    return count == layout->count ||
           (count < MAX_CELLS && cells_realign(layout, sheet->cells, count));
}

static bool refuse_row(const Sheet *sheet, int count, GError **error)
{
    const Layout *layout = &sheet->layout;
    if (count == OPEN_QUOTE)
        fail(error, "a quote is never closed");
    else if (*layout->delimiter == ' ')
        fail(error,
             "the row has %d values, but there are %d columns. Give --columns the widths that "
             "--format had, as in JobName%%30, or export with --parsable2",
             count, layout->count);
    else
        fail(error, "the row has %d value%s between \"%s\", but there are %d columns", count,
             count == 1 ? "" : "s", layout->delimiter, layout->count);
    return blame_line(sheet->input, sheet->first_line, error);
}

/* Whether the cells can be the start of a row, up to a line break in a text. */
static bool begins_row(const Sheet *sheet, int count)
{
    for (int i = 0; i < MIN(count, sheet->layout.count); i++) {
        Look look = sheet->layout.columns[i].look;
        if (look == LOOK_TEXT)
            return *sheet->layout.delimiter != ' ' && (i || !sheet->open_ended);
        if (!cell_fits(sheet->cells[i], look))
            return false;
    }
    return false;
}

static bool is_step_id(const Sheet *sheet)
{
    Span id = sheet->cells[0];
    return sheet->layout.columns[0].look == LOOK_ID && cell_fits(id, LOOK_ID) &&
           memchr(id.start, '.', id.end - id.start);
}

static bool read_uneven_line(Sheet *sheet, const char *line, int count, GError **error)
{
    const Layout *layout = &sheet->layout;
    if (count == OPEN_QUOTE || begins_row(sheet, count)) {
        g_string_assign(sheet->broken, line);
        return true;
    }
    bool is_rule = *line == '+' && !line[strspn(line, "+-")]; /* as the mysql client draws them */
    if (is_rule || (*layout->delimiter == ' ' && is_step_id(sheet)))
        return true;
    if (!sheet->open_ended || (count > 2 && cell_fits(sheet->cells[0], layout->columns[0].look)))
        return refuse_row(sheet, count, error);
    reader_count(sheet->reader, &sheet->tails, NOTE_SKIPPED,
                 "lines that continue the text in the last column");
    return true;
}

static int split_broken(Sheet *sheet)
{
    return cells_split(&sheet->layout, sheet->broken->str, sheet->broken->len, sheet->cells);
}

/* A line that is a row by itself shows that the row before was simply cut short. */
static bool continue_row(Sheet *sheet, char *line, size_t length, GError **error)
{
    const Layout *layout = &sheet->layout;
    bool whole =
        *layout->delimiter && align(sheet, cells_split(layout, line, length, sheet->cells)) &&
        layout->columns[0].look != LOOK_TEXT && cells_realign(layout, sheet->cells, layout->count);
    if (whole || sheet->broken->len > MAX_BROKEN_ROW_BYTES ||
        input_line_number(sheet->input) - sheet->first_line > MAX_ROW_LINES)
        return refuse_row(sheet, split_broken(sheet), error);
    g_string_append_len(g_string_append_c(sheet->broken, '\n'), line, (gssize)length);
    if (!align(sheet, split_broken(sheet)))
        return true;
    bool added = add_row(sheet, error);
    g_string_truncate(sheet->broken, 0);
    return added;
}

static bool read_line(Sheet *sheet, char *line, size_t length, GError **error)
{
    if (sheet->broken->len)
        return continue_row(sheet, line, length, error);
    sheet->first_line = input_line_number(sheet->input);
    int count = cells_split(&sheet->layout, line, length, sheet->cells);
    if (count != OPEN_QUOTE && is_empty(sheet->cells, count))
        return true;
    return align(sheet, count) ? add_row(sheet, error)
                               : read_uneven_line(sheet, line, count, error);
}

static bool read_sheet(Reader *reader, Input *input, GError **error)
{
    size_t length;
    const char *start = input_peek(input, 1, &length, error);
    if (!start || is_tres_table(start))
        return start;
    g_autoptr(GString) broken = g_string_new(NULL);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    g_autoptr(TresIds) tres_ids = tres_ids_new(reader, input);
    g_autofree Sheet *sheet = g_new0(Sheet, 1);
    sheet->reader = reader;
    sheet->input = input;
    sheet->broken = broken;
    sheet->texts = texts;
    sheet->tres_ids = tres_ids;
    if (!layout_read(&sheet->layout, reader, input, error))
        return false;
    sheet->numerals = numerals_begin(*sheet->layout.delimiter, !sheet->layout.foreign);
    g_autoptr(TableDates) dates = table_dates_new(input, reader->source->zone, take_row, sheet);
    sheet->dates = dates;
    GError *fault = NULL;
    for (char *line; (line = input_line(input, &length, &fault));)
        if (!read_line(sheet, line, length, error))
            return false;
    return input_ended(fault, error) &&
           (!broken->len || refuse_row(sheet, split_broken(sheet), error)) &&
           table_dates_finish(dates, error);
}

const Format format_sheet = {"sacct or CSV", recognise, read_sheet, true};
