/* The syntax of --dependency. */
#pragma once

#include "model/job.h"

typedef enum {
    AFTER,
    AFTER_ANY,
    AFTER_OK,
    AFTER_NOT_OK,
    AFTER_CORRESPONDING,
    SINGLETON
} ClauseKind;

/* One parent that a job waits for. */
typedef struct {
    ClauseKind kind;
    char *parent; /* its key */
    char
        *own_task; /* for aftercorr, the key of the parent's task with this job's number; or NULL */
    int delay_s;   /* of after:ID+MINUTES */
} Clause;

/* The Clauses of a job that has a dependency. */
GArray *dependency_parse(const Job *job);

/* Whether they are joined by "?". */
bool dependency_needs_only_one(const Job *job);

/* The keys under which a job can be a parent: "17", "17_3", and its user and name. */
typedef enum { KEY_OF_SUBMISSION, KEY_OF_TASK, KEY_OF_NAMESAKES, PARENT_KEY_COUNT } ParentKey;

/* Sets `key`. False if the job has none of that kind. */
bool dependency_key(GString *key, const Job *job, ParentKey kind);
