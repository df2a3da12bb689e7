/* What a site's files tell of its past, besides what the Site is built from. All of it lasts as
 * long as the Site. */
#pragma once

#include "model/site.h"

/* A row of `sacctmgr show event`, or a line of changes.conf about nodes. */
typedef struct {
    const char *nodes; /* a host list, which may name nodes that the site lacks */
    Time start, end;   /* `end` may be TIME_NEVER */
    NodeState state;
    bool is_recorded;
    bool is_move;     /* ARRIVE or LEAVE, so it has no state */
    const char *tres; /* or NULL */
} NodeEvent;

/* The nodes that the controller had from a time on. */
typedef struct {
    Time start, end;
    const char *nodes;
} ClusterEvent;

/* A setting in which a dump differs from slurm.conf. */
typedef struct {
    const char *partition; /* or NULL, and */
    const char *node;
    const char *key;
    const char *in_file; /* as written; "" if it is not */
    const char *in_dump;
    int number; /* of the dump, for MaxTime and MaxNodes */
} Update;

/* What the dumps beside slurm.conf show. */
typedef struct {
    GArray *updates; /* of Update. For a key "PartitionName", `in_dump` is a line's settings. */
    Time boot;       /* the controller last forgot all updates to partitions; or 0 */
    GHashTable *node_names;
    const char *fault; /* why they could not be compared; or NULL */
} Dumps;

const GArray *site_node_events(const Site *site);    /* in order of time */
const GArray *site_cluster_events(const Site *site); /* likewise */

/* Reads them, and so is not for a site that threads share. */
Dumps site_read_dumps(Site *site);

/* True also of a node that an override has removed. */
bool site_defines_node(const Site *site, const char *name);
