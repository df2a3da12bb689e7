/* Finds a site's files and turns each into records. */
#pragma once

#include "configs/keys.h"
#include "text/input.h"

bool files_read(Reader *reader, const ConfigSource *source);
const ConfigFile *find_file(const GArray *files, const char *name); /* or NULL */
const char *files_name_like(const char *name); /* gres.conf for gres-new.conf; or NULL */

/* The steps that files_read adds for a proposal. It is `named` if it is one file. `found` has the
 * format of each file on offer, or NULL. */
void proposal_offer_original(Reader *reader, const Site *original, bool named);
bool proposal_check_is_read(Reader *reader, const char *path, bool named);
void proposal_doubt_unread_edits(Reader *reader, const Site *original, const GPtrArray *found);

/* Gives a file on disk its text, and keeps the file. */
bool files_load(Reader *reader, ConfigFile *file);

/* The file that an Include at `from` names; false on an error. */
bool files_include(Reader *reader, const char *name, Place from, ConfigFile *file);

/* Each format's reader. */
typedef bool FormatReader(Reader *reader, const ConfigFile *file);
FormatReader slurm_conf_read, gres_conf_read, topology_conf_read, changes_conf_read,
    history_conf_read, groups_read, accounts_read, topology_yaml_read, scontrol_read, sdiag_read,
    sshare_read, qos_table_read, association_table_read, event_table_read, reservation_table_read,
    transactions_read, tres_table_read, alibaba_nodes_read, nodes_json_read, sinfo_json_read,
    partitions_json_read;

/* The users in these groups, each after a comma. NULL if groups.txt lacks one of the groups. */
const char *groups_members(Reader *reader, const char *const *groups);

/* Makes up for the dumps that are missing beside `scontrol show nodes`. */
void scontrol_complete(Reader *reader);

/* Adds the accounts that tables only mention, and puts each after its parent. */
bool associations_complete(Reader *reader);

/* Puts names for the numbers in transactions. */
void transactions_complete(Reader *reader);

Place file_start(const ConfigFile *file);

/* NULL on an error, which only a file that is not loaded can have. */
Input *file_open(Reader *reader, const ConfigFile *file);

/* Calls `visit` with each row of a table, if its header has the `needed` column. */
typedef bool RowVisitor(Reader *reader, Record *row);
bool table_visit(Reader *reader, const ConfigFile *file, const char *needed, RowVisitor *visit);

/* Makes the row a record that is named by one of its cells. */
bool row_enlist(Reader *reader, RecordKind kind, Record *row, const char *key);

/* Calls `visit` with each line of a file, without its ending. `visit` may change the line. */
typedef bool LineVisitor(Reader *reader, char *line, Place place, void *state);
bool lines_visit(Reader *reader, const ConfigFile *file, LineVisitor *visit, void *state);

/* Reads a line of KEY=VALUE pairs, as slurm.conf writes them, into `record`. */
bool pairs_read(Reader *reader, const char *line, Place place, Record *record);

/* Gives a QOS's limit its long name: MaxJobsPU is MaxJobsPerUser. */
const char *accounts_long_key(Reader *reader, const char *key);

/* The record of the root account, which this adds if it is missing. */
Record *accounts_root(Reader *reader, Place place);
