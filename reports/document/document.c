#include "reports/document/document.h"

#include "text/words.h"

#include <string.h>

/* Control characters could drive a terminal or begin a line of CSV, and bad UTF-8 breaks JSON. */
static const char *keep_line(GStringChunk *strings, const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            memset(at, ' ', (size_t)(next - at));
    }
    return g_string_chunk_insert_const(strings, valid);
}

/* Like keep_line(), and frees `text`. */
static const char *take_line(GStringChunk *strings, char *text)
{
    g_autofree char *owned = text;
    return keep_line(strings, owned);
}

static void part_clear(void *data)
{
    Table *table = ((Part *)data)->table;
    if (!table)
        return;
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_free(table);
}

Document *document_new(const char *title_format, ...)
{
    Document *document = g_new0(Document, 1);
    document->strings = g_string_chunk_new(4096);
    document->parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(document->parts, part_clear);
    document->title = take_line(document->strings, FORMAT_ARGUMENTS(title_format));
    return document;
}

void document_free(Document *document)
{
    g_array_unref(document->parts);
    g_string_chunk_free(document->strings);
    g_free(document);
}

static Part *add_part(Document *document, Part part)
{
    g_array_append_val(document->parts, part);
    return &g_array_index(document->parts, Part, document->parts->len - 1);
}

void document_subtitle(Document *document, const char *text)
{
    document->subtitle = keep_line(document->strings, text);
}

void document_finding(Document *document, Tone tone, const char *format, ...)
{
    Part *part = add_part(document, (Part){.kind = PART_FINDING, .tone = tone});
    part->text = take_line(document->strings, FORMAT_ARGUMENTS(format));
}

void document_heading(Document *document, const char *format, ...)
{
    Part *part = add_part(document, (Part){.kind = PART_HEADING});
    part->text = take_line(document->strings, FORMAT_ARGUMENTS(format));
}

void document_prose(Document *document, const char *format, ...)
{
    Part *part = add_part(document, (Part){.kind = PART_PROSE});
    part->text = take_line(document->strings, FORMAT_ARGUMENTS(format));
}

void document_drawing(Document *document, const char *lines)
{
    g_auto(GStrv) split = g_strsplit(lines, "\n", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char **line = split; *line && (**line || line[1]); line++)
        g_string_append_printf(kept, "%s\n", keep_line(document->strings, *line));
    add_part(document, (Part){PART_DRAWING, g_string_chunk_insert(document->strings, kept->str)});
}

void document_chart(Document *document, const Chart *chart)
{
    Part *part = add_part(document, (Part){.kind = PART_CHART, .chart = *chart});
    part->chart.title = keep_line(document->strings, chart->title);
}

Table *document_table(Document *document, const char *key, TableLayout layout,
                      const Column *columns)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.key = keep_line(document->strings, key),
                     .layout = layout,
                     .columns = g_array_new(FALSE, FALSE, sizeof(Column)),
                     .cells = g_array_new(FALSE, FALSE, sizeof(Cell)),
                     .strings = document->strings};
    for (; columns && columns->key; columns++)
        table_add_column(table, *columns);
    return add_part(document, (Part){.kind = PART_TABLE, .table = table})->table;
}

static bool is_visible(const Part *part, bool with_charts)
{
    for (int i = 0; part->table && i < (int)part->table->columns->len; i++)
        if (table_shows_column(part->table, i))
            return true;
    return part->kind == PART_PROSE || part->kind == PART_DRAWING ||
           (part->kind == PART_CHART && with_charts);
}

GPtrArray *document_body(const Document *document, bool with_charts)
{
    GPtrArray *body = g_ptr_array_new();
    const Part *heading = NULL;
    DOCUMENT_EACH (part, document) {
        heading = part->kind == PART_HEADING ? part : heading;
        if (!is_visible(part, with_charts))
            continue;
        if (heading)
            g_ptr_array_add(body, (Part *)g_steal_pointer(&heading));
        g_ptr_array_add(body, (Part *)part);
    }
    return body;
}

const Table *document_find_table(const Document *document, const char *key)
{
    DOCUMENT_EACH (part, document)
        if (part->table && strcmp(part->table->key, key) == 0)
            return part->table;
    return NULL;
}

const char *spell(Document *document, CellKind kind, double number)
{
    g_autofree char *text = amount_format(kind, number);
    return keep_line(document->strings, text);
}

const char *spell_count(Document *document, double count, const char *noun)
{
    return spell_format(document, "%s %s%s", spell(document, CELL_COUNT, count), noun,
                        count == 1 ? "" : "s");
}

const char *spell_word(Document *document, const char *word)
{
    g_autofree char *quoted = shell_word(word);
    return keep_line(document->strings, quoted);
}

const char *spell_format(Document *document, const char *format, ...)
{
    return take_line(document->strings, FORMAT_ARGUMENTS(format));
}

void table_add_column(Table *table, Column column)
{
    column.key = keep_line(table->strings, column.key);
    column.heading = keep_line(table->strings, column.heading);
    g_array_append_val(table->columns, column);
}

static const Column *next_column(const Table *table)
{
    return table_column(table, (int)(table->cells->len % table->columns->len));
}

static Cell *add_cell(Table *table)
{
    Cell cell = {.number = NAN, .kind = next_column(table)->kind};
    g_array_append_val(table->cells, cell);
    return &g_array_index(table->cells, Cell, table->cells->len - 1);
}

void table_text(Table *table, const char *text)
{
    add_cell(table)->text = keep_line(table->strings, text);
}

void table_number(Table *table, double number)
{
    table_amount(table, next_column(table)->kind, number);
}

void table_amount(Table *table, CellKind kind, double number)
{
    bool is_shown = !table->shown_rows || table_row_count(table) < table->shown_rows;
    if (kind == CELL_SECONDS && is_shown && next_column(table)->heading)
        table->longest_s = fmax(table->longest_s, fabs(number));
    *add_cell(table) = (Cell){.number = number, .kind = kind};
}

void table_printf(Table *table, const char *format, ...)
{
    Cell *cell = add_cell(table);
    cell->text = take_line(table->strings, FORMAT_ARGUMENTS(format));
}

int table_row_count(const Table *table)
{
    return table->columns->len ? (int)(table->cells->len / table->columns->len) : 0;
}

int table_find_column(const Table *table, const char *key)
{
    for (int i = 0; i < (int)table->columns->len; i++)
        if (strcmp(table_column(table, i)->key, key) == 0)
            return i;
    return -1;
}

const Column *table_column(const Table *table, int column)
{
    return &g_array_index(table->columns, Column, column);
}

const Cell *table_cell(const Table *table, int row, int column)
{
    return &g_array_index(table->cells, Cell, (size_t)row * table->columns->len + (size_t)column);
}

bool table_shows_column(const Table *table, int column)
{
    for (int row = 0; row < table_shown_row_count(table); row++) {
        const Cell *cell = table_cell(table, row, column);
        if (cell->text || !isnan(cell->number))
            return table_column(table, column)->heading != NULL;
    }
    return false;
}

int table_shown_row_count(const Table *table)
{
    int count = table->layout == LAYOUT_DATA ? 0 : table_row_count(table);
    return table->shown_rows ? MIN(count, table->shown_rows) : count;
}

char *table_spell(const Table *table, int row, int column)
{
    const Cell *cell = table_cell(table, row, column);
    if (is_text(cell->kind))
        return g_strdup(cell->text ? cell->text : "");
    /* The unit is never days, in which most waits would round to nothing. */
    TimeUnit unit = time_unit_for(fmin(table->longest_s, DAY_S));
    g_autofree char *amount = cell->kind == CELL_SECONDS ? duration_format(cell->number, unit)
                                                         : amount_format(cell->kind, cell->number);
    bool has_plus = table_column(table, column)->is_change && cell->number > 0;
    return g_strconcat(has_plus ? "+" : "", amount, NULL);
}
