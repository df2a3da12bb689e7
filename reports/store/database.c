#include "reports/store/database.h"

#include "reports/figures/gpus.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

extern const char reports_store_queries_sql[], reports_store_format_1_sql[];

int database_connect(const char *path, int flags, sqlite3 **connection)
{
    /* SQLite gives names like ":memory:" and "file:x" another meaning. */
    g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    /* Without locks, which network file systems often lack: no file changes once it has its name.
     * The pragma then lets SQLite read a file that some tool has put into WAL mode. */
    int result = sqlite3_open_v2(plain, connection, flags | SQLITE_OPEN_NOMUTEX, "unix-none");
    return result != SQLITE_OK
               ? result
               : sqlite3_exec(*connection, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
}

static void sql_gpu_size(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    sqlite3_result_double(context, gpu_size((const char *)sqlite3_value_text(values[0])));
}

static int present_format_1(sqlite3 *connection)
{
    int result = sqlite3_create_function(connection, "gpu_size", 1, SQLITE_UTF8, NULL, sql_gpu_size,
                                         NULL, NULL);
    return result ? result : sqlite3_exec(connection, reports_store_format_1_sql, NULL, NULL, NULL);
}

static bool check_format(Database *database, GError **error)
{
    g_auto(QueryRows) format = database_query(database, "format", "");
    bool is_sqlite = rows_next(&format);
    if (sqlite3_errcode(database->connection) == SQLITE_CORRUPT)
        return database_check(database, error);
    if (!is_sqlite || rows_integer(&format, 0) != DATABASE_APPLICATION_ID)
        return fail(error, "%s is not the database of a run; `gresim run --out RUN.db` writes one",
                    database->path);
    if (rows_integer(&format, 1) > DATABASE_FORMAT)
        return fail(error, "%s has format %s, and this gresim reads up to %d; use a newer gresim",
                    database->path, rows_text(&format, 1), DATABASE_FORMAT);
    database->format = (int)rows_integer(&format, 1);
    rows_clear(&format);
    if (database->format == 1 && present_format_1(database->connection) != SQLITE_OK)
        database_damaged(database, sqlite3_errmsg(database->connection));
    g_auto(QueryRows) run = database_query(database, "run", "");
    return rows_next(&run) ||
           (database_check(database, error) && fail(error, "%s is incomplete", database->path));
}

Database *database_open(const char *path, GError **error)
{
    g_autoptr(Database) database = g_new(Database, 1);
    *database = (Database){.path = g_strdup(path), .strings = g_string_chunk_new(4096)};
    if (access(path, R_OK) != 0) {
        fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        database_connect(path, SQLITE_OPEN_READONLY, &database->connection) != SQLITE_OK) {
        fail(error, "cannot read %s: it is not a regular file", path);
        return NULL;
    }
    return check_format(database, error) ? g_steal_pointer(&database) : NULL;
}

void database_close(Database *database)
{
    sqlite3_close(database->connection);
    g_string_chunk_free(database->strings);
    g_clear_error(&database->error);
    g_free(database->path);
    g_free(database);
}

void database_damaged(Database *database, const char *cause)
{
    if (!database->error)
        fail(&database->error, "%s is damaged: %s", database->path, cause);
}

bool database_check(const Database *database, GError **error)
{
    return !database->error || fail(error, "%s", database->error->message);
}

GStrv database_option(Database *database, const char *name)
{
    GPtrArray *values = g_ptr_array_new();
    g_auto(QueryRows) rows = database_query(database, "option", "s", name);
    while (rows_next(&rows))
        g_ptr_array_add(values, g_strdup(rows_text(&rows, 0)));
    g_ptr_array_add(values, NULL);
    return (GStrv)g_ptr_array_free(values, FALSE);
}

QueryRows database_query(Database *database, const char *name, const char *types, ...)
{
    g_autofree char *label = g_strdup_printf("-- name: %s\n", name);
    const char *sql = strstr(reports_store_queries_sql, label);
    g_assert(sql);
    QueryRows rows = {database};
    if (sqlite3_prepare_v2(database->connection, sql, -1, &rows.statement, NULL) != SQLITE_OK)
        database_damaged(database, sqlite3_errmsg(database->connection));

    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i] && rows.statement; i++) {
        if (types[i] == 'i')
            sqlite3_bind_int64(rows.statement, i + 1, va_arg(arguments, int64_t));
        else
            sqlite3_bind_text(rows.statement, i + 1, va_arg(arguments, const char *), -1, NULL);
    }
    va_end(arguments);
    return rows;
}

void rows_clear(QueryRows *rows)
{
    sqlite3_finalize(g_steal_pointer(&rows->statement));
}

bool rows_next(QueryRows *rows)
{
    if (rows->database->error)
        return false;
    int result = sqlite3_step(rows->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        database_damaged(rows->database, sqlite3_errmsg(rows->database->connection));
    return result == SQLITE_ROW;
}

int64_t rows_integer(const QueryRows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

Time rows_time(const QueryRows *rows, int column)
{
    Time time = rows_integer(rows, column);
    return time || sqlite3_column_type(rows->statement, column) != SQLITE_NULL ? time : TIME_NEVER;
}

double rows_amount(const QueryRows *rows, int column)
{
    double amount = sqlite3_column_double(rows->statement, column);
    return amount != 0 || sqlite3_column_type(rows->statement, column) != SQLITE_NULL ? amount
                                                                                      : NAN;
}

const char *rows_text(const QueryRows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

const char *rows_kept_text(const QueryRows *rows, int column)
{
    const char *text = rows_text(rows, column);
    return text ? g_string_chunk_insert_const(rows->database->strings, text) : NULL;
}

int rows_choice(const QueryRows *rows, int column, const char *const *words, int count)
{
    for (int i = 0; i < count; i++)
        if (g_strcmp0(words[i], rows_text(rows, column)) == 0)
            return i;
    return 0;
}
