#include "configs/formats/transaction_rows.h"

#include "text/table/table.h"

typedef enum { TIME, ACTION, WHERE, INFO, CLUSTER, COLUMNS } TransactionColumn;

static const char *const column_names[COLUMNS] = {"Time", "Action", "Where", "Info", "Cluster"};

typedef struct {
    Reader *reader;
    TransactionVisitor *visit;
    const char *file;
    InputTable table;
    int columns[COLUMNS]; /* where each is in the table, or -1 */
} TransactionTable;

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

static const char *column_name(G_GNUC_UNUSED void *data, const char *heading)
{
    for (TransactionColumn column = 0; column < COLUMNS; column++)
        if (same_word(heading, column_names[column]))
            return column_names[column];
    return same_word(heading, "TimeStamp") ? column_names[TIME] : NULL;
}

/* " || " joins the conditions of Where, and would pass for two delimiters. */
static void spell_or(char *line)
{
    for (char *at = line; (at = strstr(at, " || "));) {
        *++at = 'o';
        *++at = 'r';
    }
}

/* A row goes on in the next line only within a quoted text. */
static bool ends_in_quotes(const char *line)
{
    bool quoted = false;
    for (const char *at = line; *at; at++)
        quoted = quoted ? *at != '\'' || !strchr(",) |\t;\"", at[1]) : *at == '\'';
    return quoted;
}

static bool take_row(void *data, InputCell *cells, int line, G_GNUC_UNUSED GError **error)
{
    const TransactionTable *log = data;
    const char *values[COLUMNS];
    for (TransactionColumn column = 0; column < COLUMNS; column++)
        values[column] =
            log->columns[column] < 0 ? "" : cell_text(&log->table, cells[log->columns[column]]);
    TransactionRow row = {TIME_NEVER, values[ACTION], values[WHERE], values[INFO]};
    if (!g_str_has_prefix(row.action, "Add ") && !g_str_has_prefix(row.action, "Modify ") &&
        !g_str_has_prefix(row.action, "Remove "))
        return true;
    if (!as_moment(log->reader, &(Field){"Time", values[TIME], {log->file, line}}, NULL, &row.time))
        return false;
    if (row.time < YEAR_S)
        return reader_fail(log->reader, (Place){log->file, line},
                           "Time=%.40s is a spreadsheet's day number; export the table again",
                           values[TIME]);
    const char *ours = record_value(log->reader->settings, "ClusterName");
    /* Each cluster numbers its associations by itself. */
    if (row.time != TIME_NEVER && !(ours && *values[CLUSTER] && !same_word(ours, values[CLUSTER]) &&
                                    strstr(row.action, "Associations")))
        log->visit(log->reader, &row);
    return true;
}

/* False if one but Cluster is missing. */
static bool find_columns(TransactionTable *log)
{
    static const Look looks[COLUMNS] = {[TIME] = LOOK_TIME, [INFO] = LOOK_TEXT};
    for (TransactionColumn column = 0; column < COLUMNS; column++) {
        log->columns[column] = -1;
        for (int i = 0; i < log->table.count; i++)
            if (log->table.columns[i].name == column_names[column]) {
                log->columns[column] = i;
                log->table.columns[i].look = looks[column];
            }
        if (log->columns[column] < 0 && column != CLUSTER)
            return false;
    }
    return true;
}

bool transaction_rows_visit(Reader *reader, const ConfigFile *file, TransactionVisitor *visit)
{
    g_autoptr(Input) input = file_open(reader, file);
    g_autofree TransactionTable *log = g_new(TransactionTable, 1);
    *log = (TransactionTable){reader,
                              visit,
                              file_start(file).file,
                              {column_name, take_row, log, .lenient = true, .edit_line = spell_or,
                               .goes_on = ends_in_quotes}};
    InputTable *table = &log->table;
    if (!input || !input_table_find_header(table, input, NULL, &reader->error))
        return false;
    if (!find_columns(log) || !*table->delimiter || *table->delimiter == ' ')
        return reader_skip(reader,
                           "%s, since the changes of limits in it are cut short or lack a column; "
                           "save `sacctmgr -P show transaction`",
                           file->name);
    return input_table_read(table, input, &reader->error);
}
