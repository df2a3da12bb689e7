/* A scenario in the making: some of a site's nodes, and commands and settings that can be dropped
 * one by one. */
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
    bool with_limits;       /* and with whatever else may stand in a job's way, such as blocks */
    NodeSet *nodes;
    GArray *actions;
    GPtrArray *users;    /* the site's names for u1, u2, ... */
    GPtrArray *settings; /* all that draft_keeps was asked about */
    GHashTable *dropped; /* of those */
} Draft;

Draft *draft_new(const Site *site, const char *const *defects, const Anomaly *anomaly,
                 const NodeSet *nodes, bool with_limits);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* `options` is as a shell would take it, or NULL. */
void draft_add(Draft *draft, ActionKind kind, int job, const char *options);

/* The 2 of u2. */
int draft_user_number(Draft *draft, const char *user);

int draft_command_count(const Draft *draft);

/* Whether a command that is left has --option=value. */
bool draft_names(const Draft *draft, const char *option, const char *value);

/* Whether to write a part of the configuration that the anomaly may not need. Shrinking tries to
 * do without each that was asked about. */
bool draft_keeps(const Draft *draft, const char *setting);

/* The scenario with its answers if it raises that kind of anomaly for that job; else NULL. */
char *draft_play(const Draft *draft);

/* Drops commands, options, nodes and settings for as long as it goes on raising the anomaly. */
void draft_shrink(Draft *draft);
