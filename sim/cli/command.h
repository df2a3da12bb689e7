/* What the commands share. Each command is one file here, and one row of the table in main.c. */
#pragma once

#include "model/base.h"

typedef enum { STATUS_DONE, STATUS_FOUND_FAULT, STATUS_BAD_INPUT } Status;

typedef struct Command {
    const char *name;
    const char *arguments; /* "RUN.db JOB" */
    const char *summary;   /* one line */
    const char *details;   /* the end of --help, with an example */
    int min_arguments, max_arguments;
    const GOptionEntry *options;
    /* `arguments` is what is left after the options, NULL-terminated. Sets `error` with
     * STATUS_BAD_INPUT. */
    Status (*run)(const char *const *arguments, GError **error);
} Command;
