/* A table of jobs: sacct's text, parsable or of fixed width, or any CSV file. */
#include "text/numerals.h"
#include "workloads/accounting/accounting.h"
#include "workloads/accounting/record.h"
#include "workloads/formats/job_columns.h"
#include "workloads/formats/tres_ids.h"

#include <string.h>

typedef struct {
    JobColumns columns; /* first, since the table's callbacks get its address */
    JobReader *reader;
    Input *input;
    Numerals numerals;
    TresIds *tres_ids;
    GStringChunk *texts; /* made for the current row */
    bool has_rows, spells_dates;
} JobRowReader;

static bool recognise(G_GNUC_UNUSED const char *start)
{
    return true;
}

/* Whether digits are followed by something other than the - or : of a time. */
static bool may_have_mark(const char *text)
{
    const char *at = text;
    while (*at >= '0' && *at <= '9')
        at++;
    return at > text && *at && *at != ':' && *at != '-';
}

/* The point of 17.100 begins a step's number, and that of 17.0 may. */
static bool is_marked_id(const JobRowReader *rows, const Row *row, const char *id)
{
    if (row->foreign)
        return false;
    const char *point = strchr(id, '.');
    if (!point || point != strrchr(id, '.') || strchr(id, ',') || g_str_has_prefix(point, ".00"))
        return true;
    const Trace *trace = rows->reader->trace;
    return has_thousands(id) &&
           !id_is_step(row, id, trace->job_count ? &trace->jobs[trace->job_count - 1] : NULL);
}

static bool respell_numbers(JobRowReader *rows, Row *row, GError **error)
{
    for (int i = 0; i < rows->columns.table.count; i++) {
        JobField field = rows->columns.fields[i];
        Look look = rows->columns.table.columns[i].look;
        if (look < LOOK_ID || field == FIELD_UNUSED)
            continue;
        char *text = (char *)row->fields[field];
        if (may_have_mark(text) && (look != LOOK_ID || is_marked_id(rows, row, text)) &&
            !numerals_respell(&rows->numerals, text, !row->foreign && look != LOOK_TIME))
            return field_fail(row, field, NUMERALS_EXPECTED, error);
    }
    /* The first row tells whether 20260105 is a day or a count of seconds. */
    const char *submit = row->fields[FIELD_SUBMIT];
    if (!rows->has_rows && submit)
        rows->spells_dates = is_bare_date(submit) || submit[strspn(submit, G_CSET_DIGITS ".")];
    rows->has_rows = true;
    row->spells_dates = rows->spells_dates;
    return true;
}

static bool respell_job_table(JobRowReader *rows, const InputCell *cells, Row *row, GError **error)
{
    const JobColumns *columns = &rows->columns;
    const char *values[TABLE_COLUMN_COUNT] = {0};
    for (JobTableColumn column = 0; column < TABLE_COLUMN_COUNT; column++) {
        int at = columns->job_table_columns[column];
        if (at < 0 || columns->fields[at] != FIELD_UNUSED)
            continue;
        char *text = cell_text(&columns->table, cells[at]);
        if (column != TABLE_PENDING_TASKS && !numerals_respell(&rows->numerals, text, true))
            return fail(error, "found \"%.80s\"; expected " NUMERALS_EXPECTED, text);
        values[column] = text;
    }
    g_string_chunk_clear(rows->texts);
    return respell_numbers(rows, row, error) &&
           job_table_respell(row, values, rows->texts, rows->reader->trace->notes, error);
}

static bool take_row(void *data, InputCell *cells, int line, GError **error)
{
    JobRowReader *rows = data;
    const JobColumns *columns = &rows->columns;
    const InputTable *table = &columns->table;
    Row row = {.foreign = columns->foreign,
               .fixed_width = !*table->delimiter || *table->delimiter == ' '};
    for (int i = 0; i < table->count; i++)
        if (columns->fields[i] != FIELD_UNUSED)
            row.fields[columns->fields[i]] = cell_text(table, cells[i]);
    bool respelled = columns->is_job_table ? respell_job_table(rows, cells, &row, error)
                                           : respell_numbers(rows, &row, error);
    if (!respelled || !tres_ids_respell(rows->tres_ids, &row, error))
        return blame_line(rows->input, line, error);
    return accounting_add(rows->reader->accounting, &row, rows->input, line, error);
}

static bool read_table(JobReader *reader, Input *input, GError **error)
{
    size_t length;
    const char *start = input_peek(input, 1, &length, error);
    if (!start || is_tres_table(start))
        return start;
    const TraceSource *source = reader->source;
    g_auto(GStrv) items = g_strsplit(source->columns ? source->columns : "", ",", -1);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    g_autoptr(TresIds) tres_ids = tres_ids_new(reader, input);
    g_autofree JobRowReader *rows = g_new(JobRowReader, 1);
    *rows = (JobRowReader){{{.take_row = take_row, .zone = source->zone}},
                           reader,
                           input,
                           .tres_ids = tres_ids,
                           .texts = texts};
    InputTable *table = &rows->columns.table;
    if (!job_columns_find(&rows->columns, items, source->delimiter, input, error))
        return false;
    rows->numerals = numerals_begin(*table->delimiter, !rows->columns.foreign);
    if (!input_table_read(table, input, error))
        return false;
    if (table->skipped_lines)
        notes_add(reader->trace->notes, NOTE_SKIPPED,
                  "lines that continue the text in the last column")
            ->count += table->skipped_lines - 1;
    return true;
}

const TraceFormat format_table = {"sacct or CSV", recognise, read_table, true};
