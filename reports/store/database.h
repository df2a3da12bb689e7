/* A run's database, opened for reading. */
#pragma once

#include "model/base.h"

#include <sqlite3.h>

/* "GRSM", and the version of schema.sql. */
enum { DATABASE_APPLICATION_ID = 0x4752534d, DATABASE_FORMAT = 1 };

typedef struct {
    sqlite3 *connection;
    char *path;
    GError *error; /* of the first query that failed */
} Database;

/* Refuses a file that is not a run's database, or is of a newer format. */
Database *database_open(const char *path, GError **error);
void database_close(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_close)

/* A query that fails gives no more rows. Ask here before believing what was read. */
bool database_check(const Database *database, GError **error);

/* The values that store_add_option was given under this name; never NULL. */
GStrv database_option(Database *database, const char *name);

typedef struct {
    Database *database;
    sqlite3_stmt *statement;
} Rows;

/* Runs the statement that follows "-- name: NAME" in queries.sql. `types` has a letter for each of
 * its parameters: i for an int64_t, s for a string that outlives the rows. */
Rows database_query(Database *database, const char *name, const char *types, ...);
void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

bool rows_next(Rows *rows);

/* For a NULL these give 0, TIME_NEVER and NULL. The text lasts until the next row. */
int64_t rows_integer(const Rows *rows, int column);
Time rows_time(const Rows *rows, int column);
const char *rows_text(const Rows *rows, int column);
