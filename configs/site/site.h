/* The stages that turn records into a Site, in the order in which they run. */
#pragma once

#include "configs/keys.h"

extern const KeyTable cluster_keys, node_keys, partition_keys, gres_keys, qos_keys,
    association_keys;

/* Makes an entry of each node that the records name. Overrides come after this stage. */
bool nodes_list(Reader *reader);
NodeEntry *nodes_add_entry(Reader *reader, const char *name, Record *record, int line);
bool nodes_add_new(Reader *reader, const char *name, Record *record); /* like no other node */

/* Adds what history.conf says to the records, before the overrides. */
bool amendments_apply(Reader *reader);
/* With "KEY=NEW Replaces=OLD", only if `record` has KEY=OLD: an edited copy keeps its own value. */
bool amendment_applies(const Record *line, const Record *record);
bool former_user_add(Reader *reader, Record *line);
bool former_nodes_add(Reader *reader, Record *line);
bool former_nodes_change(Reader *reader, Record *line);
bool former_partition_add(Reader *reader, Record *line);
bool former_partition_change(Reader *reader, Record *line);

/* Gives the nodes the fields of `changes`. */
void nodes_change(Reader *reader, const GPtrArray *entries, const Record *changes);

/* Like record_set(), but Nodes=+LIST and Nodes=-LIST change the list that the partition has. */
void partition_set(Record *record, Field field);

bool settings_build(Reader *reader);
void speed_build(Reader *reader);
bool nodes_build(Reader *reader);
bool partitions_build(Reader *reader);
bool topology_build(Reader *reader);
bool accounts_build(Reader *reader);
bool changes_build(Reader *reader);
bool reservations_build(Reader *reader);

/* What a list of nodes may name besides nodes of the cluster. */
typedef enum {
    NODES_KNOWN = 0,
    NODES_OR_UNKNOWN = 1, /* unknown names are noted and passed over */
    NODES_AND_ADDED = 2,  /* the nodes added like one of these belong too */
} NodeChoice;

/* The nodes that a host list names; ALL, feature{NAME} and NodeSets may stand in it. NULL on an
 * error. */
NodeSet *nodes_resolve(Reader *reader, const Field *field, NodeChoice choice);

/* What a node's line, and its `rows` of gres.conf, say of it: all but its name and place. */
bool node_line_read(Reader *reader, const NodeEntry *entry, const GPtrArray *rows, Node *node,
                    NodeKind *kind);
extern const Word node_states[];

#define SET_HOLDS_THROUGHOUT                                                                       \
    "a --set holds for the whole run, in place of the setting's dated changes"

/* Takes those overrides out of a partition's record that give it what it has in the files. */
bool partition_drop_repeats(Reader *reader, Record *record, const Record *in_files);

/* Whether a line of changes.conf is about a QOS or an association. */
bool is_account_change(const Record *record);

/* Gives QOS and associations the dated values of those lines, and adds to `changes`, of SiteChange.
 */
bool account_changes_build(Reader *reader, GArray *changes);

/* The Time= of a line, and its Until= or the end of its Duration=, else TIME_NEVER. */
bool change_period_read(Reader *reader, const Record *record, Time *time, Time *until);

bool node_set_build(Reader *reader, const Record *record);
bool partition_build(Reader *reader, const Record *record, Partition *partition);

/* One period, as if its reservation had no other. */
bool reservation_build(Reader *reader, const Record *record, Reservation *reservation);

/* Which cores it holds, from the record's CoreIDs, NodeCores, CoreCnt or TRES. */
bool reserved_cores_read(Reader *reader, const Record *record, Reservation *reservation);

/* Moves cores that are only assumed away from those that the `others` hold. */
void reserved_cores_avoid(Reader *reader, Reservation *reservation, const GPtrArray *others);
