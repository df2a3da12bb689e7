/* What a configuration says, whatever its format: named things with KEY=VALUE fields. */
#pragma once

#include "text/words.h"

typedef struct {
    const char *file; /* for an override, the whole option */
    int line;         /* 0 for an override */
} Place;

typedef struct {
    const char *key, *value;
    Place place;
} Field;

typedef enum {
    RECORD_NODE,
    RECORD_NODE_SET,
    RECORD_DOWN_NODES,
    RECORD_PARTITION,
    RECORD_GRES,
    RECORD_SWITCH,
    RECORD_BLOCK,
    RECORD_QOS,
    RECORD_ACCOUNT,
    RECORD_USER,
    RECORD_USAGE,
    RECORD_RESERVATION,
    RECORD_RESERVATION_AMENDMENT,
    RECORD_ASSOCIATION_ID,
    RECORD_CHANGE,
    RECORD_AMENDMENT, /* a line of history.conf */
    /* Rows of a table of associations, if there is accounts.cfg too. They include deleted ones. */
    RECORD_LISTED_ACCOUNT,
    RECORD_LISTED_USER,
    RECORD_KINDS
} RecordKind;

/* A record does not own its strings. Keys compare in any letter case. */
typedef struct Record {
    const char *name;
    Place place;
    GArray *fields;                /* of Field */
    int indent;                    /* of the Account in a table's row */
    bool dumped;                   /* a running Slurm printed it, so it holds no typing mistakes */
    const struct Record *in_files; /* as it was before any override; NULL if none has changed it */
} Record;

/* False for NULL and for the ways in which Slurm writes that there is no value. */
bool is_given(const char *value);

const Field *record_field(const Record *record, const char *key); /* the last, or NULL */
const char *record_value(const Record *record, const char *key);  /* NULL unless given */

/* Takes the place of any field with that key. */
void record_set(Record *record, Field field);
void record_remove(Record *record, const char *key);
void record_rename(Record *record, const char *from, const char *to);

/* What tells a record from the others of its kind: its name, and for a user the account and the
 * partition too. For g_free. */
char *record_identity(RecordKind kind, const Record *record);
