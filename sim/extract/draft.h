/* A scenario in the making: some of a site's nodes, and commands that can be dropped one by one. */
#pragma once

#include "model/check/anomaly.h"
#include "model/site.h"

typedef enum { ACTION_SUBMIT, ACTION_CANCEL, ACTION_RESTART } ActionKind;

typedef struct {
    ActionKind kind;
    int job;       /* its sequence in the run */
    GStrv options; /* of a submission; one that is dropped is "" */
    bool dropped;
} Action;

typedef struct {
    const Site *site;
    const char *const *defects;
    const Anomaly *anomaly; /* the one to raise */
    NodeSet *nodes;
    GArray *actions;
    bool flat, peaceful; /* without the site's topology, and without its preemption */
} Draft;

Draft *draft_new(const Site *site, const char *const *defects, const Anomaly *anomaly,
                 const NodeSet *nodes);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* `options` is as a shell would take it, or NULL. */
void draft_add(Draft *draft, ActionKind kind, int job, const char *options);

int draft_command_count(const Draft *draft);

/* The scenario with its answers if it raises that kind of anomaly for that job; else NULL. */
char *draft_play(const Draft *draft);

/* Drops commands, nodes and options for as long as it goes on raising the anomaly. */
void draft_shrink(Draft *draft);

/* The sections that describe its cluster, and of the partitions those that `commands` name. */
void draft_append_cluster(const Draft *draft, const char *commands, GString *out);
