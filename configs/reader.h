/* The state that reading a site builds up. Files become records (formats/), overrides edit the
 * records, and the records become a Site (site/). The reader lives as long as its Site, whose
 * memory it owns. */
#pragma once

#include "configs/config.h"
#include "configs/evidence.h"
#include "configs/lint.h"
#include "configs/record.h"

enum {
    MAX_NODES = 131072,
    MAX_NODE_CPUS = 8192,
    MAX_PARTITIONS = 4096,
    MAX_SWITCHES = 16384,
    MAX_FIELDS = 1000,   /* of one record */
    MAX_ITEMS = 4000000, /* see reader_spend */
};

/* One node, before the table is sorted and its hardware worked out. */
typedef struct {
    const char *name;
    Record *record;   /* shared with the other nodes of its line */
    int line;         /* as in Node */
    const char *like; /* the node whose place an added node shares; or NULL */
    bool reshaped;    /* an override changed its hardware, so gres.conf no longer describes it */
    bool removed;
    bool was_up; /* when the history began, whatever its State= is today */
} NodeEntry;

typedef enum { SELECT_CONSUMABLE, SELECT_LINEAR } SelectType;

typedef struct FormerUsers FormerUsers;

typedef struct TransactionLog TransactionLog;

typedef struct SiteStorage {
    Site site;
    GError *error;
    GTimeZone *zone;
    char **overrides; /* or NULL */

    const char *folder;                 /* NULL if the files are in memory */
    GArray *offered, *included, *files; /* of ConfigFile; `files` are those that were read */
    GArray *dumps;                      /* of ConfigFile: of scontrol, but outranked by a file */
    int include_count;
    guint file_note_count; /* the first of the site's notes come from reading the files */

    Record *settings;
    GPtrArray *records[RECORD_KINDS];
    GPtrArray *entries;                 /* of NodeEntry; in table order once the nodes are built */
    GHashTable *entries_by_name;        /* the removed ones too */
    GHashTable *groups;                 /* name -> its users, each after a comma */
    GHashTable *node_sets;              /* name -> NodeSet */
    GHashTable *gres_flags;             /* "name flag", of any line of gres.conf */
    const Record **association_records; /* by the index of each association of the site */
    bool accounts_partial;              /* they come from sshare alone */
    bool autodetects;                   /* gres.conf has AutoDetect for every node */
    FormerUsers *former_users;          /* or NULL */
    GArray *node_events, *cluster_events;
    Field block_sizes;
    TransactionLog *transactions; /* or NULL */
    Record *diagnosis;            /* sdiag's figures; or NULL */
    int line_count, added_count;
    bool regrouped; /* an override gives nodes Partitions= */
    int64_t items_spent;

    /* Settings that the Site does not keep, but from which others are worked out. */
    SelectType select_type;
    bool backfills, unit_chosen;
    int over_time_limit_s;

    GArray *findings; /* of LintFinding */
    GHashTable *flagged;

    GStringChunk *strings;
    GPtrArray *blocks, *arrays, *tables;
} Reader;

Reader *reader_new(void);
void reader_free(Reader *reader);

/* Memory that lasts as long as the reader. `reader_keep` takes over what g_free() would free. */
void *reader_keep(Reader *reader, void *block);
void *reader_copy(Reader *reader, const void *data, size_t size);
GArray *reader_array(Reader *reader, size_t element_size); /* ends in a zeroed element */
GHashTable *reader_table(Reader *reader,
                         GDestroyNotify free_value); /* by text that it does not own */
const char *reader_text(Reader *reader, const char *text);
const char *reader_format(Reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define READER_NEW(reader, Type, count) ((Type *)reader_keep(reader, g_new0(Type, count)))

/* A record of its own, and one that joins the list of its kind. */
Record *reader_record(Reader *reader, const char *name, Place place);
Record *reader_add(Reader *reader, RecordKind kind, const char *name, Place place);
Record *reader_clone(Reader *reader, const Record *record);
Record *reader_find(const Reader *reader, RecordKind kind, const char *name); /* or NULL */

/* Copies the strings into the record. False if it has too many fields. */
bool reader_set(Reader *reader, Record *record, const char *key, const char *value, Place place);

/* The names of a host list, counted as items. NULL on an error. */
GPtrArray *reader_expand(Reader *reader, const char *hostlist, Place place);

/* Counts work against an allowance for the whole site, so that no input takes long or much memory.
 * An item is a name of a host list, and other things count by what they cost. */
enum { ITEMS_PER_LINE = 4, ITEMS_PER_DEVICE = 4, ITEMS_PER_LINKS = 32 };
bool reader_spend(Reader *reader, int64_t items, Place place);

/* Sets the reader's error and returns false. */
bool reader_fail(Reader *reader, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Keeps a finding for lint, once for each rule and place. */
void reader_flag(Reader *reader, LintRule rule, Place place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#define reader_assume(reader, ...) notes_add((reader)->site.notes, NOTE_ASSUMED, __VA_ARGS__)
#define reader_skip(reader, ...) notes_add((reader)->site.notes, NOTE_SKIPPED, __VA_ARGS__)
#define reader_not_modelled(reader, ...)                                                           \
    notes_add((reader)->site.notes, NOTE_NOT_MODELLED, __VA_ARGS__)
