#include "configs/formats/transaction_rows.h"

#include "text/input.h"

typedef enum { TIME, ACTION, WHERE, INFO, CLUSTER, COLUMNS } Column;

typedef struct {
    Reader *reader;
    TransactionVisitor *visit;
    char delimiter; /* 0 until the header is found */
    int column_count, columns[COLUMNS];
    GString *row; /* the lines of the row that is being read */
    Place place;
} Table;

/* An apostrophe within a description is not escaped. */
static bool closes_quote(const char *at)
{
    return *at == '\'' && strchr(",)", at[1]);
}

GPtrArray *sql_split(const char *list)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    int depth = 0;
    bool quoted = false;
    for (const char *at = list, *start = list;; at++) {
        if (!*at || (*at == ',' && !quoted && depth <= 0)) {
            g_ptr_array_add(parts, g_strstrip(g_strndup(start, at - start)));
            start = at + 1;
        }
        if (!*at)
            return parts;
        quoted = quoted ? !closes_quote(at) : *at == '\'';
        depth += quoted ? 0 : (*at == '(') - (*at == ')');
    }
}

char *sql_unquote(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("'`", *text) || text[length - 1] != *text)
        return text;
    text[length - 1] = '\0';
    return memmove(text, text + 1, length - 1);
}

char *sql_take_value(char *part)
{
    char *value = strchrnul(part, '=');
    if (*value)
        *value++ = '\0';
    sql_unquote(part);
    return sql_unquote(value);
}

/* " || " joins the conditions of Where, and a spreadsheet puts a cell in double quotes. */
static GPtrArray *cut_cells(const char *text, char delimiter)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) cell = g_string_new(NULL);
    bool quoted = false;
    for (const char *at = text;; at++) {
        if (*at == ' ' && g_str_has_prefix(at, " || ")) {
            g_string_append(cell, " or");
            at += strlen("||");
        } else if (*at == '"' && (quoted || !cell->len || at[-1] == '"')) {
            quoted = !quoted;
        } else if (*at && (*at != delimiter || quoted)) {
            g_string_append_c(cell, *at);
        } else {
            g_ptr_array_add(cells, g_strstrip(g_strdup(cell->str)));
            g_string_truncate(cell, 0);
            if (!*at)
                return cells;
        }
    }
}

static void try_header(Table *table, const char *line)
{
    static const char *const names[] = {"Time TimeStamp", "Action", "Where", "Info", "Cluster"};
    const char *delimiter = strpbrk(line, "|\t;,");
    if (!delimiter || strchr(line, '='))
        return;
    g_autoptr(GPtrArray) cells = cut_cells(line, *delimiter);
    for (Column column = 0; column < COLUMNS; column++) {
        table->columns[column] = -1;
        for (guint i = 0; i < cells->len; i++)
            if (*(char *)cells->pdata[i] && word_among(cells->pdata[i], names[column]))
                table->columns[column] = (int)i;
        if (table->columns[column] < 0 && column != CLUSTER)
            return;
    }
    table->column_count = (int)cells->len;
    table->delimiter = *delimiter;
}

/* Cells beyond the header's number are pieces of Info. */
static void rejoin_info(const Table *table, GPtrArray *cells)
{
    int info = table->columns[INFO], surplus = (int)cells->len - table->column_count;
    if (surplus <= 0)
        return;
    GString *whole = g_string_new(cells->pdata[info]);
    for (int i = 1; i <= surplus; i++)
        g_string_append_printf(whole, "%c%s", table->delimiter, (char *)cells->pdata[info + i]);
    g_ptr_array_remove_range(cells, info, surplus + 1);
    g_ptr_array_insert(cells, info, g_string_free(whole, false));
}

static const char *cell_of(const Table *table, const GPtrArray *cells, Column column)
{
    int index = table->columns[column];
    return index >= 0 && index < (int)cells->len ? cells->pdata[index] : "";
}

static bool finish_row(Table *table)
{
    Reader *reader = table->reader;
    if (!table->row->len)
        return true;
    g_autoptr(GPtrArray) cells = cut_cells(table->row->str, table->delimiter);
    g_string_truncate(table->row, 0);
    rejoin_info(table, cells);
    TransactionRow row = {TIME_NEVER, cell_of(table, cells, ACTION), cell_of(table, cells, WHERE),
                          cell_of(table, cells, INFO)};
    if (!as_moment(reader, &(Field){"Time", cell_of(table, cells, TIME), table->place}, NULL,
                   &row.time))
        return false;
    if (row.time < YEAR_S)
        return reader_fail(reader, table->place,
                           "Time=%.40s is a spreadsheet's day number; export the table again",
                           cell_of(table, cells, TIME));
    const char *ours = record_value(reader->settings, "ClusterName"),
               *cluster = cell_of(table, cells, CLUSTER);
    /* Each cluster numbers its associations by itself. */
    if (row.time != TIME_NEVER &&
        !(ours && *cluster && !same_word(ours, cluster) && strstr(row.action, "Associations")))
        table->visit(reader, &row);
    return true;
}

static bool begins_row(const Table *table, const char *line)
{
    const char *action = line;
    for (int i = 0; i < table->columns[ACTION] && action; i++)
        action = (action = strchr(action, table->delimiter)) ? action + 1 : NULL;
    action = action ? action + strspn(action, " \"") : "";
    return g_str_has_prefix(action, "Add ") || g_str_has_prefix(action, "Modify ") ||
           g_str_has_prefix(action, "Remove ");
}

/* A line goes on from the last only within a quoted text. */
static bool is_open(const GString *row)
{
    bool quoted = false;
    for (const char *at = row->str; *at; at++)
        quoted = quoted ? *at != '\'' || !strchr(",) |\t;\"", at[1]) : *at == '\'';
    return quoted;
}

static bool take_line(Table *table, const char *line, Place place)
{
    enum { MAX_OPEN_BYTES = 1 << 16 };
    if (!table->delimiter) {
        try_header(table, line);
    } else if (begins_row(table, line)) {
        if (!finish_row(table))
            return false;
        g_string_assign(table->row, line);
        table->place = place;
    } else if (*line && table->row->len < MAX_OPEN_BYTES && is_open(table->row)) {
        g_string_append(g_string_append_c(table->row, ' '), line);
    } else {
        return finish_row(table);
    }
    return true;
}

bool transaction_rows_visit(Reader *reader, const ConfigFile *file, TransactionVisitor *visit)
{
    Place start = file_start(file);
    g_autoptr(GString) row = g_string_new(NULL);
    Table table = {reader, visit, .row = row};
    g_autoptr(Input) input =
        file->text ? input_from_text(start.file, file->text, strlen(file->text), start.line)
                   : input_open(file->origin, &reader->error);
    for (const char *line; input && (line = input_line(input, NULL, &reader->error));)
        if (!take_line(&table, line, (Place){start.file, input_line_number(input)}))
            return false;
    if (!table.delimiter && !reader->error)
        reader_skip(reader,
                    "%s, since the changes of limits in it are cut short or lack a column; save "
                    "`sacctmgr -P show transaction`",
                    file->name);
    return !reader->error && finish_row(&table);
}
