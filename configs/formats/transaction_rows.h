/* The rows of `sacctmgr -P show transaction`. Their cells are scraps of SQL, unquoted, which may
 * hold the delimiter and line breaks. */
#pragma once

#include "configs/formats/formats.h"

typedef struct {
    Time time;
    const char *action, *where, *info;
} TransactionRow;

/* Calls `visit` with each row that is not of another cluster. */
typedef void TransactionVisitor(Reader *reader, const TransactionRow *row);
bool transaction_rows_visit(Reader *reader, const ConfigFile *file, TransactionVisitor *visit);

/* The parts of "a=1, b='x, y', c = if (id=2, 'z', c)", stripped. */
GPtrArray *sql_split(const char *list);

/* Of a part such as name='x': the text after the sign, without its quotes. This changes `part`,
 * which then is only the name. */
char *sql_take_value(char *part);
char *sql_unquote(char *text);
