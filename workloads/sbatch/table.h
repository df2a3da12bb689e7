/* Every option of sbatch and salloc, and where its value goes. */
#pragma once

#include "workloads/sbatch/options.h"

/* A component while its options are read. */
typedef struct {
    JobOptions job;
    /* Lists of GRES. A repeated option replaces its list, so they are parsed last. */
    const char *gpus, *gres, *gpus_per_node, *gpus_per_socket, *gpus_per_task, *tres_per_task;
} OptionsDraft;

typedef enum { NO_VALUE, NEEDS_VALUE, MAY_HAVE_VALUE } Arity;

/* Stores a value in a field of the OptionsDraft. `value` is NULL if the option has none. */
typedef struct {
    bool (*store)(void *field, const char *value);
    Arity arity;
    const char *expected; /* for the message about a bad value */
} Syntax;

typedef enum { IN_SBATCH, SALLOC_ONLY, NOT_MODELLED } OptionSupport;

typedef struct {
    const char *name;
    char letter;
    const Syntax *syntax;
    unsigned field; /* offset in the OptionsDraft */
    OptionSupport standing;
} SbatchOption;

/* Ends with an entry without a name. */
extern const SbatchOption sbatch_options[];
