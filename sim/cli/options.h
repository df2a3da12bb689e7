/* The options that several commands take. A command names the ones it wants in its `groups`. */
#pragma once

#include "configs/config.h"
#include "sim/cli/command.h"
#include "workloads/trace.h"

typedef struct {
    char *config;     /* or NULL */
    char *proposal;   /* or NULL */
    char **overrides; /* --set; or NULL */
    GTimeZone *zone;  /* or NULL */
    char *zone_name;
    char *columns, *delimiter, *rewrites;
    gboolean json, force;
    char **typed; /* the whole command line after the program */
} SharedOptions;

extern SharedOptions shared_options;

/* A command's own options and then its groups', ending with an empty entry. For g_free. */
GOptionEntry *options_of(const Command *command);

ConfigSource options_config_source(void);
TraceSource options_trace_source(const char *const *paths, const Site *site);

/* What --rewrite names, or else the file of rules beside the proposal or the configuration; or
 * NULL. */
const char *options_rewrites(void);

/* Reads what --config names, as --proposal and --set change it; an error without --config. */
Site *options_read_site(GError **error);

/* Refuses a `path` that is one of the `inputs`, or part of the configuration. */
bool options_spare_inputs(const char *path, const char *const *inputs, GError **error);

/* Call this before working towards a file. It refuses the above, an existing file unless --force
 * was given, and a folder that cannot be written. A NULL `path` passes. */
bool options_may_write(const char *path, const char *const *inputs, GError **error);
