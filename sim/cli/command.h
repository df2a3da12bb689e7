/* What the commands share. Each command is one file here, and one row of the table in main.c. */
#pragma once

#include "model/base.h"

typedef enum { STATUS_DONE, STATUS_FOUND_FAULT, STATUS_BAD_INPUT, STATUS_OUT_OF_MEMORY } Status;

static inline Status status_of(bool done)
{
    return done ? STATUS_DONE : STATUS_BAD_INPUT;
}

/* The groups of options in options.h. */
typedef enum {
    TAKES_CONFIG = 1 << 0, /* --config, --set, --proposal, --timezone */
    TAKES_TRACE = 1 << 1,  /* --columns, --delimiter, --rewrite */
    TAKES_JSON = 1 << 2,
    TAKES_FORCE = 1 << 3,
    TAKES_PLAN = 1 << 4,     /* plan_options.h */
    TAKES_DOCUMENT = 1 << 5, /* print.h */
    TAKES_STUDY = 1 << 6,    /* study_options.h */
    TAKES_STUDY_GROUPS = TAKES_CONFIG | TAKES_TRACE | TAKES_JSON | TAKES_FORCE | TAKES_PLAN |
                         TAKES_DOCUMENT | TAKES_STUDY,
} OptionGroups;

/* GOptionEntry keeps a function in a pointer to data, which ISO C does not provide for. */
#define OPTION_CALLBACK(function) (G_GNUC_EXTENSION(void *)(function))

enum { ANY_NUMBER = UNLIMITED };

typedef struct Command {
    const char *name;
    const char *arguments; /* "RUN.db JOB" */
    const char *summary;   /* one line */
    const char *details;   /* the end of --help, with an example */
    int min_arguments, max_arguments;
    const GOptionEntry *options; /* its own; or NULL */
    OptionGroups groups;
    /* Options after this one may take the place of those before it; or NULL. */
    const char *overriding_option;
    /* `arguments` is what is left after the options, NULL-terminated. Sets `error` with
     * STATUS_BAD_INPUT. */
    Status (*run)(const char *const *arguments, GError **error);
} Command;

/* In the order of `gresim --help`; NULL-terminated. */
const Command *const *commands(void);
