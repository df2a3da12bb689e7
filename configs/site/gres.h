/* Works out a node's devices from its Gres= and the lines of gres.conf that apply to it. */
#pragma once

#include "configs/site/site.h"

/* One member of Gres=, such as gpu:a100:4. */
typedef struct {
    const char *name, *type;
    int64_t count;
    uint64_t sockets; /* the (S:0-1) that scontrol adds */
    bool no_consume;
} Wanted;

/* Adds to `list` a Wanted for each name and type in `field`, which may be NULL. */
bool gres_field_read(Reader *reader, const Field *field, GArray *list);

/* A line of gres.conf. */
typedef struct {
    const Record *record;
    const char *name, *type;
    const char **files; /* NULL-terminated; NULL if it has none */
    int file_count;
    int64_t count;
    const Field *cores; /* or NULL */
    const char *links;
    const char *const *flags; /* or NULL */
    bool autodetects;
} GresRow;

/* For each node a GPtrArray of its GresRows. NULL on an error. */
GPtrArray *gres_rows_by_node(Reader *reader);

/* A flag on one line of gres.conf holds for that resource on every node. */
bool gres_has_flag(const Reader *reader, const char *name, const char *flag);

/* Fills in the units of `kind`, whose shape is set. */
bool gres_build(Reader *reader, const NodeEntry *node, const GPtrArray *rows, NodeKind *kind);

/* Sets each row's member of `sockets` to those that its Cores= touches. */
bool gres_row_sockets(Reader *reader, const NodeEntry *node, const NodeKind *kind,
                      const GPtrArray *rows, uint64_t *sockets);

/* One node while its devices are worked out. */
typedef struct {
    Reader *reader;
    const NodeEntry *node;
    const NodeKind *kind;
    Place place; /* of Gres= */
    GPtrArray *rows;
    uint64_t *row_sockets;
    int64_t *taken; /* from each row */
    GArray *wanted, *devices;
    int next_row;
    bool autodetects;
} GresBuild;

/* Shards and MPS shares are parts of a GPU. */
static inline bool is_shared(const char *name)
{
    return word_among(name, "shard mps");
}

/* Flags and notes what is amiss, once the node has its devices. */
void gres_check(const GresBuild *build);
