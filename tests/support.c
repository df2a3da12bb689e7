#include "tests/support.h"
#include "tests/test.h"

#include <ftw.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static char *scratch;
static GPtrArray *strings;

static char *keep(char *text)
{
    g_ptr_array_add(strings, text);
    return text;
}

void support_find_gresim(void)
{
    const char *named = g_getenv("GRESIM");
    g_autofree char *binary = realpath(named ? named : "build/gresim", NULL);
    g_autofree char *folder = g_path_get_dirname(binary ? binary : ".");
    g_autofree char *path = g_strconcat(folder, ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, TRUE);
}

void support_begin_test(void)
{
    strings = g_ptr_array_new_with_free_func(g_free);
    scratch = keep(g_dir_make_tmp("gresim-test-XXXXXX", NULL));
    g_setenv("SCRATCH", scratch, TRUE);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

void support_end_test(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_ptr_array_unref(strings);
}

const char *scratch_path(const char *name)
{
    return keep(g_build_filename(scratch, name, NULL));
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    g_mkdir_with_parents(keep(g_path_get_dirname(path)), 0700);
    CHECK(g_file_set_contents(path, text, -1, NULL));
    return path;
}

Outcome shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *words[] = {"/bin/sh", "-c", keep(g_strdup_vprintf(format, arguments)), NULL};
    va_end(arguments);

    char *out = NULL, *err = NULL;
    int status = 0;
    CHECK(g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &out, &err, &status,
                       NULL));
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, keep(out), keep(err)};
}

static int append_row(void *rows, int count, char **values, G_GNUC_UNUSED char **names)
{
    for (int i = 0; i < count; i++)
        g_string_append_printf(rows, "%s%c", values[i] ? values[i] : "",
                               i + 1 < count ? '|' : '\n');
    return 0;
}

const char *query(const char *database, const char *sql)
{
    sqlite3 *connection = NULL;
    GString *rows = g_string_new(NULL);
    if (sqlite3_open_v2(database, &connection, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK ||
        sqlite3_exec(connection, sql, append_row, rows, NULL) != SQLITE_OK)
        CHECK_TEXT(sqlite3_errmsg(connection), "no error");
    sqlite3_close(connection);
    return keep(g_string_free(rows, FALSE));
}
