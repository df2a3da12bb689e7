#include "reports/store/writer.h"

#include "reports/store/database.h"

#include <string.h>

extern const char reports_store_begin_sql[], reports_store_schema_sql[];

/* The most parameters that older SQLite takes in a statement. */
enum { MAX_VALUES = 999 };

typedef struct {
    enum { VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT } type;
    int length;
    union {
        int64_t integer; /* for a text, its offset */
        double real;
    };
} Value;

struct RowBuffer {
    Writer *writer;
    char *name;
    int width; /* without the id, which SQLite fills in */
    int64_t row_count;
    int value_count;
    GString *texts;
    sqlite3_stmt *full; /* inserts a full buffer */
    Value values[MAX_VALUES];
    Value bound[MAX_VALUES]; /* in `full`: a value that comes again is not bound again */
};

struct Writer {
    sqlite3 *connection;
    GHashTable *tables;
    GPtrArray *in_order;
    char *failure;
};

static void check(Writer *writer, int result)
{
    if (result == SQLITE_OK || result == SQLITE_DONE || writer->failure)
        return;
    int cause = result == SQLITE_IOERR ? sqlite3_system_errno(writer->connection) : 0;
    writer->failure = g_strdup(cause ? g_strerror(cause) : sqlite3_errmsg(writer->connection));
}

static void execute(Writer *writer, const char *sql)
{
    if (!writer->failure)
        check(writer, sqlite3_exec(writer->connection, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(Writer *writer, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    check(writer, sqlite3_prepare_v2(writer->connection, sql, -1, &statement, NULL));
    return statement;
}

static void row_buffer_free(void *data)
{
    RowBuffer *table = data;
    sqlite3_finalize(table->full);
    g_string_free(table->texts, TRUE);
    g_free(table->name);
    g_free(table);
}

Writer *writer_open(const char *path, GError **error)
{
    Writer *writer = g_new(Writer, 1);
    *writer = (Writer){.tables = g_hash_table_new(g_str_hash, g_str_equal),
                       .in_order = g_ptr_array_new_with_free_func(row_buffer_free)};
    check(writer, database_connect(path, SQLITE_OPEN_READWRITE, &writer->connection));
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             DATABASE_APPLICATION_ID, DATABASE_FORMAT);
    execute(writer, reports_store_begin_sql);
    execute(writer, stamp);
    execute(writer, reports_store_schema_sql);
    if (!writer->failure)
        return writer;
    fail(error, "%s", writer->failure);
    writer_free(writer);
    return NULL;
}

void writer_free(Writer *writer)
{
    g_hash_table_unref(writer->tables);
    g_ptr_array_unref(writer->in_order);
    sqlite3_close(writer->connection);
    g_free(writer->failure);
    g_free(writer);
}

RowBuffer *writer_table(Writer *writer, const char *name)
{
    RowBuffer *table = g_hash_table_lookup(writer->tables, name);
    if (table)
        return table;
    table = g_new0(RowBuffer, 1);
    table->writer = writer;
    table->name = g_strdup(name);
    table->texts = g_string_new(NULL);
    g_autofree char *sql = g_strconcat("SELECT * FROM ", name, NULL);
    sqlite3_stmt *statement = prepare(writer, sql);
    table->width = sqlite3_column_count(statement) - 1;
    sqlite3_finalize(statement);
    g_hash_table_insert(writer->tables, table->name, table);
    g_ptr_array_add(writer->in_order, table);
    return table;
}

static sqlite3_stmt *prepare_insert(const RowBuffer *table)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (NULL", table->name);
    for (int i = 0; i < table->value_count; i++)
        g_string_append(sql, i && i % table->width == 0 ? "),(NULL,?" : ",?");
    g_string_append_c(sql, ')');
    return prepare(table->writer, sql->str);
}

static void bind_values(RowBuffer *table, sqlite3_stmt *statement)
{
    for (int i = 0; i < table->value_count; i++) {
        const Value *value = &table->values[i];
        if (value->type == VALUE_TEXT)
            sqlite3_bind_text(statement, i + 1, table->texts->str + value->integer, value->length,
                              SQLITE_STATIC);
        else if (value->type == table->bound[i].type && value->integer == table->bound[i].integer)
            continue;
        else if (value->type == VALUE_INTEGER)
            sqlite3_bind_int64(statement, i + 1, value->integer);
        else if (value->type == VALUE_REAL)
            sqlite3_bind_double(statement, i + 1, value->real);
        else
            sqlite3_bind_null(statement, i + 1);
        table->bound[i] = *value;
    }
}

static void flush(RowBuffer *table)
{
    Writer *writer = table->writer;
    if (table->value_count && !writer->failure) {
        g_assert(table->value_count % table->width == 0);
        table->full = table->full ? table->full : prepare_insert(table);
        bind_values(table, table->full);
        sqlite3_step(table->full);
        check(writer, sqlite3_reset(table->full));
    }
    table->value_count = 0;
    g_string_truncate(table->texts, 0);
}

bool writer_finish(Writer *writer, GError **error)
{
    EACH (RowBuffer, table, writer->in_order) {
        /* The last rows need a shorter statement. */
        sqlite3_finalize(g_steal_pointer(&table->full));
        memset(table->bound, 0, sizeof table->bound);
        flush(table);
    }
    execute(writer, "COMMIT");
    return !writer->failure || fail(error, "%s", writer->failure);
}

int64_t row_begin(RowBuffer *table)
{
    if (table->value_count + table->width > MAX_VALUES || table->writer->failure)
        flush(table);
    return ++table->row_count;
}

int64_t row_next_id(const RowBuffer *table)
{
    return table->row_count + 1;
}

void put_integer(RowBuffer *table, int64_t value)
{
    table->values[table->value_count++] = (Value){VALUE_INTEGER, .integer = value};
}

void put_amount(RowBuffer *table, double value)
{
    if (value == (double)(int64_t)value)
        put_integer(table, (int64_t)value);
    else
        table->values[table->value_count++] = (Value){VALUE_REAL, .real = value};
}

void put_null(RowBuffer *table)
{
    table->values[table->value_count++] = (Value){VALUE_NULL};
}

void put_time(RowBuffer *table, Time time)
{
    if (time == TIME_NEVER)
        put_null(table);
    else
        put_integer(table, time);
}

void put_text(RowBuffer *table, const char *text)
{
    if (!text) {
        put_null(table);
        return;
    }
    Value value = {VALUE_TEXT, (int)strlen(text), .integer = (int64_t)table->texts->len};
    table->values[table->value_count++] = value;
    g_string_append_len(table->texts, text, value.length);
}
