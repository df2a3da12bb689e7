/* Small replays through the command line, for the tests of the engine and the policies. */
#pragma once

#include "tests/test.h"

#define CORES_AND_MEMORY                                                                           \
    "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=10\n"

/* One node or two, of four cores each. Jobs start the moment that they can. */
#define PROMPT "SchedulerParameters=batch_sched_delay=0,bf_interval=1\n"
#define ONE_NODE                                                                                   \
    CORES_AND_MEMORY PROMPT                                                                        \
        "NodeName=n1 CPUs=4 RealMemory=1000\nPartitionName=main Nodes=ALL Default=YES\n"
#define TWO_NODES                                                                                  \
    CORES_AND_MEMORY PROMPT                                                                        \
        "NodeName=n[1-2] CPUs=4 RealMemory=1000\nPartitionName=main Nodes=ALL Default=YES\n"

/* Time 0 of these replays: 2026-01-05T00:00:00. */
#define EPOCH "1767571200"

/* `jobs` has a line "SUBMIT RUNTIME USER OPTIONS" for each job, whose id is the line's number.
 * Returns the path of a trace of them. */
const char *trace_of(const char *jobs);

/* Other files of the site are taken from the scratch folder. Returns the database. */
const char *replay(const char *slurm_conf, const char *jobs, const char *options);

/* Likewise for a trace in any format. */
const char *replay_file(const char *slurm_conf, const char *trace, const char *options);

/* "1@0 2@100 3@-": when each job started. */
const char *starts(const char *database);

/* "COMPLETED TIMEOUT": how each job ended. */
const char *states(const char *database);
