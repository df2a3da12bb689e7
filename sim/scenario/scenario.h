/* A .scenario file: a cluster, commands, and what each must print. See docs/scenarios.md. */
#pragma once

#include "configs/config.h"

typedef struct {
    char *comments; /* the comments and blank lines above it */
    char *command;  /* without the "$ " */
    int line;
    GPtrArray *expected; /* the lines below it in the file */
    GPtrArray *answer;   /* the lines that gresim prints, once played */
} Exchange;

typedef struct {
    char *name;
    GString *head;     /* all but the commands, as written */
    GString *tail;     /* comments after the last command */
    GArray *sections;  /* of ConfigFile */
    GArray *exchanges; /* of Exchange */
    bool names_anomalies;
} Scenario;

Scenario *scenario_read(const char *path, GError **error);
Scenario *scenario_parse(const char *name, const char *text, GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

const ConfigFile *scenario_section(const Scenario *scenario, const char *name); /* or NULL */

/* The .scenario files under a folder, sorted, or the path itself if it is no folder. */
bool scenario_find(const char *path, GPtrArray *found, GError **error);

/* Runs the commands and fills in the answers. `defects` adds to those that the file names, and is
 * NULL-terminated or NULL. */
bool scenario_play(Scenario *scenario, const char *const *defects, GError **error);

/* The first command whose answer is not the expected one, as a short diff; or NULL. */
char *scenario_difference(const Scenario *scenario);

/* The file with gresim's answers. */
char *scenario_format(const Scenario *scenario);
