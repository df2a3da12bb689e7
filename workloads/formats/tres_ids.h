/* slurmdbd keeps TRES by number: "1=20,2=170000,1001=2". Ids up to 8 are the same everywhere, and
 * those from 1001 are the site's own. */
#pragma once

#include "workloads/accounting/fields.h"
#include "workloads/reader.h"

/* Where the output of `sacctmgr -P show tres` is looked for, beside a file of jobs. */
#define TRES_FILE_NAME "tres.txt"

typedef struct TresIds TresIds;

TresIds *tres_ids_new(JobReader *reader, const Input *jobs);
void tres_ids_free(TresIds *ids);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TresIds, tres_ids_free)

/* Puts names for the numbers in the row's TRES, which last until the next call. Fails for an id
 * whose name cannot be known. */
bool tres_ids_respell(TresIds *ids, Row *row, GError **error);

/* Whether a file that begins so is a table of TRES, and not of jobs. */
bool is_tres_table(const char *start);
