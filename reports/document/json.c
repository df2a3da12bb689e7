/* A document for programs. */
#include "reports/document/render.h"

#include <cJSON.h>

static cJSON *add_row(cJSON *object, const Table *table, int row)
{
    for (int column = 0; column < (int)table->columns->len; column++) {
        const Cell *cell = table_cell(table, row, column);
        cJSON *value = cell->text            ? cJSON_CreateString(cell->text)
                       : isnan(cell->number) ? cJSON_CreateNull()
                                             : cJSON_CreateNumber(cell->number);
        cJSON_AddItemToObject(object, table_column(table, column)->key, value);
    }
    return object;
}

static cJSON *table_value(const Table *table)
{
    if (table->layout == LAYOUT_FACTS)
        return table_row_count(table) ? add_row(cJSON_CreateObject(), table, 0)
                                      : cJSON_CreateNull();
    cJSON *rows = cJSON_CreateArray();
    for (int row = 0; row < table_row_count(table); row++)
        cJSON_AddItemToArray(rows, add_row(cJSON_CreateObject(), table, row));
    return rows;
}

char *render_json(const Document *document)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "title", document->title);
    cJSON *findings = cJSON_AddArrayToObject(root, "findings");
    DOCUMENT_EACH (part, document) {
        if (part->kind == PART_FINDING)
            cJSON_AddItemToArray(findings, cJSON_CreateString(part->text));
        else if (part->table && !*part->table->key)
            add_row(root, part->table, 0);
        else if (part->table)
            cJSON_AddItemToObject(root, part->table->key, table_value(part->table));
    }
    g_autofree char *text = cJSON_Print(root);
    cJSON_Delete(root);
    return g_strconcat(text, "\n", NULL);
}
