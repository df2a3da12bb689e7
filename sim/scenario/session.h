/* A scenario being played: what its commands share. */
#pragma once

#include "model/check/checker.h"
#include "model/step/step.h"
#include "sim/controller/controller.h"
#include "sim/scenario/scenario.h"

typedef struct {
    const Job *job;
    const JobRun *run; /* NULL once finished */
    JobState last_state;
    const char *refusal;
    int printed_state; /* or -1 */
    GArray *tasks;     /* of its last step; or NULL */
} Watched;

typedef struct {
    const Scenario *scenario;
    Site *site;
    AllocStages *stages;
    Controller *ctld;
    Checker *checker;
    Numbering **numberings; /* by node; NULL until stated or needed */
    Trace *trace;
    GPtrArray *watched; /* of Watched, in order of submission */
    GPtrArray *kept;    /* blocks that must outlive the engine */
    int submissions;
    bool immediate;                /* of the latest submission */
    GPtrArray *answer, *anomalies; /* lines of the command in hand */
} Session;

void session_say(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns `block`, which is freed with the session. */
void *session_keep(Session *session, void *block);

/* Keeps `watched` up to date. */
Observer session_watcher(Session *session);

/* Lets the schedulers settle, and says which jobs have changed their state. */
void session_settle(Session *session);

/* Carries out one command; `words` is NULL-terminated. */
bool session_command(Session *session, const char *const *words, GError **error);

bool session_parse_id(const char *word, JobId *id, GError **error);

bool session_srun(Session *session, const char *const *words, GError **error);
bool session_widen_mask(Session *session, const char *const *words, GError **error);

/* The first reads the section cpu-numbering; the second fills in what it left out for a job. */
bool session_read_numberings(Session *session, GError **error);
bool session_number_cpus(Session *session, const Placement *placement, GError **error);
