/* A --constraint expression, as sets of nodes. */
#pragma once

#include "model/cluster.h"

typedef struct {
    NodeSet *nodes;
    int count; /* the 2 of rack1*2, or 0 */
} FeatureTerm;

typedef struct {
    NodeSet *allowed; /* every node of the job is among these */
    /* Either the choices of [a|b], of which one must serve the whole job, or terms with counts. */
    FeatureTerm *terms;
    int term_count;
    bool has_choices, has_counts;
} Features;

/* NULL if the text is malformed or names a feature that no node has. */
Features *features_parse(const Cluster *cluster, const char *text);
void features_free(Features *features);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Features, features_free)
