/* All that is known of one attempt's request. */
#pragma once

#include "workloads/accounting/amounts.h"

/* The options that the job's owner typed; all zero where nothing shows them. */
typedef struct {
    const Request *request;
    const Terms *terms;
    bool complete; /* no unseen script or command line holds more */
} Typed;

/* What a request does without, because the node on which the job ran lacks it today. */
typedef enum {
    LEFT_OUT_CONSTRAINT,
    LEFT_OUT_GPU_TYPE,
    LEFT_OUT_GRES,
    LEFT_OUT_MEMORY,
    LEFT_OUT_KINDS
} LeftOut;

typedef struct {
    const Row *row;
    const RowAmounts *resources;
    Typed typed;
    /* Each is NULL if it is not known. */
    const Cluster *cluster;
    const Partition *partition;
    const Node *node; /* the first of NodeList */
    bool never_started;
    bool on_unknown_node; /* NodeList begins with one that the site lacks */
    bool *left_out;       /* by LeftOut; set as the request is rebuilt */
} Evidence;

/* The nodes that the job ran on, or else asked for; 0 if the record does not tell. */
static inline int recorded_nodes(const Evidence *evidence)
{
    const RowAmounts *resources = evidence->resources;
    return resources->got.nodes ? resources->got.nodes : resources->asked.nodes;
}

/* Whether the job held an allocation on nodes that the record does not name. */
static inline bool ran_on_unnamed_nodes(const Evidence *evidence)
{
    return evidence->cluster && !evidence->node && !evidence->on_unknown_node &&
           !evidence->never_started && !is_unset(evidence->row->fields[FIELD_ALLOC_TRES]);
}
