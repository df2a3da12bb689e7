/* Tables that say what each key of a record means, and the parsers of their values. */
#pragma once

#include "configs/reader.h"

typedef struct Key Key;

/* Stores the field's value at `target`, or fails the reader. */
typedef bool Parser(Reader *reader, const Field *field, const Key *key, void *target);

/* Of two keys that set the same thing, the later in the table wins. */
struct Key {
    const char *name;
    Parser *parse; /* NULL: the table's user reads the field itself */
    size_t offset;
    const void *detail;
    int value;
};

/* The three lists together name every key that Slurm has or had. */
typedef struct {
    const char *title;
    const Key *modelled;        /* ends with an empty key */
    const char *not_modelled;   /* keys that change scheduling unless off; separated by spaces */
    const char *without_effect; /* on scheduling */
} KeyTable;

typedef struct {
    const char *name;
    int value;
} Word;

extern const char *const no_names[]; /* an empty list */

/* Parses the record's fields into `base`, overrides last, and notes what is not modelled. */
bool keys_apply(Reader *reader, const KeyTable *table, const Record *record, void *base);

bool keys_know(const KeyTable *table, const char *name);
void keys_list(const KeyTable *table, GPtrArray *names); /* adds copies of the names */

/* Always fails the reader. `expected` completes "expected ...". */
bool bad_value(Reader *reader, const Field *field, const char *expected);

/* For a value that Slurm ignores or once accepted: a note, but an error in an override. */
bool odd_value(Reader *reader, const Field *field, const char *expected);

/* Reads "0-3,8,10-14:2" into `ids`, which has room for MAX_NODE_CPUS. */
bool parse_ids(const char *text, bool *ids);

Parser as_int;        /* int from `value` up; UNLIMITED is allowed */
Parser as_minutes;    /* int seconds, from a number of minutes */
Parser as_time;       /* int seconds, from a duration */
Parser as_time_limit; /* the same, rounded up to minutes as Slurm keeps it */
Parser as_moment;     /* Time; "Unknown" leaves it as it is */
Parser as_uint32, as_int64, as_real, as_bool;
Parser as_megabytes;    /* int64_t */
Parser as_text;         /* const char * */
Parser as_name;         /* the same in lower case */
Parser as_list;         /* const char *const *; equal members are one pointer */
Parser as_names;        /* the same in lower case; NULL for ALL */
Parser as_word;         /* an enum; `detail` is the Words, ending with an empty one */
Parser as_constant;     /* an enum, set to `value` by the bare option */
Parser as_options;      /* a list of OPTION[=VALUE]; `detail` is their KeyTable */
Parser as_memory;       /* MemAmount, whose basis is `value` */
Parser as_preempt_mode; /* PreemptMode */

/* Reads the record's field `name`, such as TRESBillingWeights, if it has one. */
bool read_tres_weights(Reader *reader, const Record *record, const char *name,
                       const TresWeight **weights, int *count);
