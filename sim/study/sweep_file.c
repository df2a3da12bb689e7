#include "sim/study/sweep_file.h"

#include "model/version.h"
#include "reports/output.h"
#include "reports/store/database.h"

#include <errno.h>
#include <glib/gstdio.h>

extern const char sim_study_sweep_schema_sql[], sim_study_sweep_statements_sql[];

typedef enum {
    ADD_VARIANT,
    ADD_CHOICE,
    ADD_RUN,
    ADD_FIGURE,
    COMMIT,
    READ,
    STATEMENTS
} SweepStatement;

typedef struct {
    sqlite3 *connection;
    sqlite3_stmt *statements[STATEMENTS];
} File;

static void file_close(File *file)
{
    for (int i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(file->statements[i]);
    sqlite3_close(file->connection);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(File, file_close)

static bool file_open(File *file, const char *path, int flags, const char *schema)
{
    if (database_connect(path, flags, &file->connection) != SQLITE_OK ||
        sqlite3_exec(file->connection, schema, NULL, NULL, NULL) != SQLITE_OK)
        return false;
    const char *sql = sim_study_sweep_statements_sql;
    for (int i = 0; i < STATEMENTS; i++)
        if (sqlite3_prepare_v2(file->connection, sql, -1, &file->statements[i], &sql) != SQLITE_OK)
            return false;
    return true;
}

/* `types` has s for a string and d for a double, which integer columns store as an integer. */
static bool execute(const File *file, SweepStatement which, const char *types, ...)
{
    sqlite3_stmt *statement = file->statements[which];
    va_list values;
    va_start(values, types);
    for (int i = 0; types[i]; i++) {
        if (types[i] == 's')
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        else
            sqlite3_bind_double(statement, i + 1, va_arg(values, double));
    }
    va_end(values);
    sqlite3_step(statement);
    return sqlite3_reset(statement) == SQLITE_OK;
}

static bool write_variant(const File *file, const Variant *variant, double id)
{
    bool written = execute(file, ADD_VARIANT, "ds", id, variant->label);
    const Choice *choice;
    for (int i = 0; written && (choice = plan_choice(variant->plan, i)); i++)
        written = execute(file, ADD_CHOICE, "dss", id, choice->name, choice->value);
    return written;
}

static bool write_row(const File *file, double run, const ResultRow *row)
{
    for (int i = 0; i < FIGURE_COUNT; i++)
        if (!isnan(row->group.figures[i]) &&
            !execute(file, ADD_FIGURE, "dsssd", run, grouping_columns[row->grouping].key,
                     row->group.name, figure_columns[i].key, row->group.figures[i]))
            return false;
    return true;
}

static bool write_runs(const File *file, const Sweep *sweep, int first, int count)
{
    bool written = true;
    for (int run = first; written && run < first + count; run++) {
        int variant = run / sweep->replicates, seed = run % sweep->replicates;
        const Result *result = sweep->results[run];
        if (run == first || seed == 0)
            written = write_variant(file, sweep_variant(sweep, variant), variant);
        written =
            written && execute(file, ADD_RUN, "dddsds", (double)run, (double)variant, (double)seed,
                               sweep->keys[run], (double)result->errors, GRESIM_VERSION);
        for (guint i = 0; written && i < result->rows->len; i++)
            written = write_row(file, run, &g_array_index(result->rows, ResultRow, i));
    }
    return written && execute(file, COMMIT, "");
}

static bool save_runs(const Sweep *sweep, int first, int count, const char *path, bool replace,
                      GError **error)
{
    g_autoptr(Output) output = output_open(path, replace, error);
    if (!output)
        return false;
    g_auto(File) file = {0};
    if (!file_open(&file, output_partial_path(output), SQLITE_OPEN_READWRITE,
                   sim_study_sweep_schema_sql) ||
        !write_runs(&file, sweep, first, count))
        return fail(error, "cannot write %s: %s", path, sqlite3_errmsg(file.connection));
    return output_commit(output, error);
}

static char *parts_folder(const char *path)
{
    return g_strconcat(path, ".parts", NULL);
}

static char *part_path(const Sweep *sweep, int run, const char *path)
{
    g_autofree char *folder = parts_folder(path);
    return g_build_filename(folder, sweep->keys[run], NULL);
}

bool sweep_prepare_parts(const char *path, GError **error)
{
    g_autofree char *folder = parts_folder(path);
    return g_mkdir(folder, 0777) == 0 || errno == EEXIST ||
           fail(error, "cannot create %s: %s", folder, g_strerror(errno));
}

bool sweep_save_part(const Sweep *sweep, int run, const char *path, GError **error)
{
    g_autofree char *part = part_path(sweep, run, path);
    /* Another sweep to the same name may have finished, and removed the folder. */
    return sweep_prepare_parts(path, error) && save_runs(sweep, run, 1, part, true, error);
}

bool sweep_save(const Sweep *sweep, const char *path, bool replace, GError **error)
{
    if (!save_runs(sweep, 0, sweep->run_count, path, replace, error))
        return false;
    for (int run = 0; run < sweep->run_count; run++) {
        g_autofree char *part = part_path(sweep, run, path);
        g_remove(part);
    }
    g_autofree char *folder = parts_folder(path);
    g_rmdir(folder); /* stays if it holds the runs of another sweep */
    return true;
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static void read_figure(Result *result, sqlite3_stmt *row)
{
    Grouping grouping = BY_ALL;
    while (grouping < BY_COUNT && g_strcmp0(grouping_columns[grouping].key, text_at(row, 3)) != 0)
        grouping++;
    int figure = text_at(row, 5) ? figure_find(text_at(row, 5)) : -1;
    if (grouping == BY_COUNT || figure < 0)
        return;
    GArray *rows = result->rows;
    ResultRow *last = rows->len ? &g_array_index(rows, ResultRow, rows->len - 1) : NULL;
    bool goes_on =
        last && last->grouping == grouping && g_strcmp0(last->group.name, text_at(row, 4)) == 0;
    Group *group = goes_on ? &last->group : result_add_row(result, grouping, text_at(row, 4));
    group->figures[figure] = sqlite3_column_double(row, 6);
}

/* Key -> Result. A damaged file gives none, so its runs are done again. */
static GHashTable *read_results(const char *path)
{
    GHashTable *results = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, result_free);
    g_auto(File) file = {0};
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !file_open(&file, path, SQLITE_OPEN_READONLY, ""))
        return results;
    sqlite3_stmt *row = file.statements[READ];
    Result *result = NULL;
    int status, run = -1;
    while ((status = sqlite3_step(row)) == SQLITE_ROW && text_at(row, 1)) {
        if (!result || sqlite3_column_int(row, 0) != run) {
            run = sqlite3_column_int(row, 0);
            result = result_new(sqlite3_column_int64(row, 2));
            g_hash_table_insert(results, g_strdup(text_at(row, 1)), result);
        }
        read_figure(result, row);
    }
    if (status != SQLITE_DONE)
        g_hash_table_remove_all(results);
    return results;
}

static void take_result(Sweep *sweep, int run, GHashTable *results)
{
    const Result *found = g_hash_table_lookup(results, sweep->keys[run]);
    if (found && !sweep->results[run]) {
        sweep->results[run] = g_new(Result, 1);
        *sweep->results[run] = (Result){g_array_ref(found->rows), found->errors};
    }
}

void sweep_load(Sweep *sweep, const char *path)
{
    g_autoptr(GHashTable) results = read_results(path);
    for (int run = 0; run < sweep->run_count; run++)
        take_result(sweep, run, results);
}

void sweep_load_parts(Sweep *sweep, const char *path, int task)
{
    for (int run = 0; run < sweep->run_count; run++) {
        if (task != ALL_TASKS && task != sweep_task_of(sweep, run))
            continue;
        g_autofree char *part = part_path(sweep, run, path);
        g_autoptr(GHashTable) results = read_results(part);
        take_result(sweep, run, results);
    }
}
