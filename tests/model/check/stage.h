/* Shows the checker decisions that are made up, right or wrong, with no engine behind them. */
#pragma once

#include "configs/config.h"
#include "model/check/checker.h"

typedef struct {
    Site *site;
    Trace *trace;
    Checker *checker;
    Observer observer;
    GPtrArray *kept;
    GString *raised, *told;
    char *detail; /* of the latest anomaly */
    int submissions;
} Stage;

/* Nodes n1 and n2 have 2 sockets of 4 cores, 16000M, two GPUs a socket with 4 shards each, and 10
 * of "scratch". n1 has the feature "fast". `settings` is added to slurm.conf after partition main,
 * whose line it may continue. `accounts` may be NULL. */
Stage *stage_new(const char *settings, const char *accounts);
void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

/* A pending job with these options. */
JobRun *stage_job(Stage *stage, const char *options);

/* Gives it rows as scontrol prints them, without the first "Nodes=". */
JobRun *stage_place(Stage *stage, JobRun *run, const char *rows);

/* The kinds raised since the last call of any of these, with spaces between. */
const char *stage_raised(Stage *stage);
const char *stage_begin(Stage *stage, JobRun *run);
const char *stage_start(Stage *stage, const char *options, const char *rows);
const char *stage_block(Stage *stage, JobRun *run);
