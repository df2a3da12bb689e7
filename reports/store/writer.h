/* Fills the tables of schema.sql, many rows to a statement. A failure is kept for the end. */
#pragma once

#include "model/base.h"

typedef struct Writer Writer;
typedef struct RowBuffer RowBuffer;

Writer *writer_open(const char *path, GError **error);
void writer_free(Writer *writer);

/* Writes what is left, and commits. */
bool writer_finish(Writer *writer, GError **error);

RowBuffer *writer_table(Writer *writer, const char *name);

/* Begins a row and returns its id. A value for each further column must follow, in order. */
int64_t row_begin(RowBuffer *table);
int64_t row_next_id(const RowBuffer *table);

void put_integer(RowBuffer *table, int64_t value);
void put_amount(RowBuffer *table, double value);
void put_null(RowBuffer *table);
void put_time(RowBuffer *table, Time time);        /* NULL for TIME_NEVER */
void put_text(RowBuffer *table, const char *text); /* which is copied, and may be NULL */
