/* The site as it was then. The files describe the site of today, and a recorded history shows where
 * it differed. What that implies is written as one more file of the site, history.conf, so that it
 * survives --set and is stored with a run. configs/site/amendments.c says what its lines mean. */
#pragma once

#include "configs/config.h"
#include "sim/history/past_nodes.h"

/* Replaces `*site` if the trace implies any amendment, and settles what that implies for the jobs.
 */
bool history_amend(Site **site, Trace *trace, GError **error);

/* What follows is for the files of this folder. */

typedef struct {
    const Site *site; /* of today */
    const Trace *trace;
    GString *text; /* of history.conf */
    GPtrArray *values;
    const PastNodes *past;
    const Dumps *dumps;
} Amendments;

/* Ends the doubt about an amendment that may undo an edit of the site's files. */
#define HOW_TO_PROPOSE "; if the files were edited to try a change, give them as --proposal instead"

/* A comment that heads the lines of one kind, and that becomes a note of the site. */
void amend_note(Amendments *amendments, NoteKind kind, int64_t count, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void amend_line(Amendments *amendments, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A name and a time as values of a line, whatever the characters and --timezone. They last until
 * the next amend_line() has returned. */
const char *amend_name(Amendments *amendments, const char *name);
const char *amend_time(Amendments *amendments, Time time);

/* Where the dump of that partition differs from slurm.conf in that key; or NULL. */
const Update *update_find(const Amendments *amendments, const char *partition, const char *key);

/* If so, changes.conf tells its history and nothing is inferred. */
bool partition_has_changes(const Site *site, const Partition *partition);

/* Each kind of amendment. */
void amend_accounts(Amendments *amendments);
void amend_limits(Amendments *amendments);
void amend_retired_nodes(Amendments *amendments);
void amend_larger_nodes(Amendments *amendments);
void amend_moves(Amendments *amendments);
void amend_outages(Amendments *amendments);
void amend_updates(Amendments *amendments);
void amend_partitions(Amendments *amendments);
void amend_ceilings(Amendments *amendments);
void amend_reservations(Amendments *amendments);
