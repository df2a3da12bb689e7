/* Stand-ins for the names of users, accounts and reservations. With NULL aliases, names stay. */
#pragma once

#include "model/job.h"
#include "model/site.h"
#include "reports/store/writer.h"

typedef struct Aliases Aliases;

Aliases *aliases_new(const Site *site, const Trace *trace);
void aliases_free(Aliases *aliases);

/* Like put_text, with each name that stands in `text` as a word replaced. */
void put_aliased(RowBuffer *table, const Aliases *aliases, const char *text);

/* Likewise for a text that quotes an input, where people whom the run does not know may be named:
 * paths, and what follows "user=" and its kin, are left out too. */
void put_censored(RowBuffer *table, const Aliases *aliases, const char *text);
