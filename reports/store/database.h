/* A run's database, opened for reading. */
#pragma once

#include "model/base.h"

#include <sqlite3.h>

/* "GRSM", and the version of schema.sql. */
enum { DATABASE_APPLICATION_ID = 0x4752534d, DATABASE_FORMAT = 2 };

typedef struct {
    sqlite3 *connection;
    char *path;
    int format;    /* of the file; queries see every format as the newest */
    GError *error; /* of the first query that failed */
    GStringChunk *strings;
} Database;

/* Refuses a file that is not a run's database, or is of a newer format. */
Database *database_open(const char *path, GError **error);
void database_close(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_close)

/* For writers too. Returns SQLite's result, and sets a connection that must be closed. */
int database_connect(const char *path, int flags, sqlite3 **connection);

/* A query that fails gives no more rows. Ask here before believing what was read. */
bool database_check(const Database *database, GError **error);

/* For a reader that meets a row which cannot be. */
void database_damaged(Database *database, const char *cause);

/* The values that store_add_option was given under this name; never NULL. */
GStrv database_option(Database *database, const char *name);

typedef struct {
    Database *database;
    sqlite3_stmt *statement;
} QueryRows;

/* Runs the statement that follows "-- name: NAME" in queries.sql. `types` has a letter for each of
 * its parameters: i for an int64_t, s for a string that outlives the rows. */
QueryRows database_query(Database *database, const char *name, const char *types, ...);
void rows_clear(QueryRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QueryRows, rows_clear)

bool rows_next(QueryRows *rows);

/* For a NULL these give 0, TIME_NEVER and NULL. The text lasts until the next row. */
int64_t rows_integer(const QueryRows *rows, int column);
Time rows_time(const QueryRows *rows, int column);
const char *rows_text(const QueryRows *rows, int column);
double rows_amount(const QueryRows *rows, int column); /* NAN for a NULL */

/* Like rows_text, but the copy lasts as long as the database is open, and equal texts share it. */
const char *rows_kept_text(const QueryRows *rows, int column);

/* The index of a column's text among `words`, where a NULL stands for SQL's; else 0. */
int rows_choice(const QueryRows *rows, int column, const char *const *words, int count);
