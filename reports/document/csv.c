/* A document for spreadsheets. */
#include "reports/document/render.h"

#include <string.h>

static void append_text(GString *out, const char *text)
{
    /* A spreadsheet would take these for the start of a formula, quoted or not. */
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@", first);
    if (!is_formula && !strpbrk(text, "\",;")) {
        g_string_append(out, text);
        return;
    }
    g_string_append(out, is_formula ? "\"'" : "\"");
    for (; *text; text++)
        g_string_append_len(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    g_string_append_c(out, '"');
}

static void append_cell(GString *out, const Cell *cell)
{
    if (cell->text)
        append_text(out, cell->text);
    else if (!isnan(cell->number))
        g_string_append_printf(out, "%.12g", cell->number);
}

char *render_csv_table(const Table *table)
{
    GString *out = g_string_new(NULL);
    int columns = (int)table->columns->len;
    for (int row = -1; row < table_row_count(table); row++) {
        for (int column = 0; column < columns; column++) {
            if (row < 0)
                append_text(out, table_column(table, column)->key);
            else
                append_cell(out, table_cell(table, row, column));
            g_string_append_c(out, column + 1 < columns ? ',' : '\n');
        }
    }
    return g_string_free(out, FALSE);
}

static void append_line(GString *out, const char *table, int row, const char *key, const Cell *cell)
{
    append_text(out, table);
    g_string_append_printf(out, ",%d,", row + 1);
    append_text(out, key);
    g_string_append_c(out, ',');
    append_cell(out, cell);
    g_string_append_c(out, '\n');
}

char *render_csv(const Document *document)
{
    GString *out = g_string_new("table,row,column,value\n");
    int findings = 0;
    DOCUMENT_EACH (part, document)
        if (part->kind == PART_FINDING)
            append_line(out, "findings", findings++, "text", &(Cell){.text = part->text});
    DOCUMENT_EACH (part, document) {
        const Table *table = part->table;
        for (int row = 0; table && row < table_row_count(table); row++)
            for (int column = 0; column < (int)table->columns->len; column++)
                append_line(out, table->key, row, table_column(table, column)->key,
                            table_cell(table, row, column));
    }
    return g_string_free(out, FALSE);
}
