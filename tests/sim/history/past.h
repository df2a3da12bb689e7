/* Small recorded histories, replayed on a site of today. */
#pragma once

#include "tests/test.h"

/* Writes site/: the text of slurm.conf, and then of any other files, each under a line "-- NAME".
 */
void past_site(const char *files);

/* Writes jobs.txt. Times are seconds after PAST_DAY began. A row is
 * "ID USER ACCOUNT QOS PARTITION NODELIST CPUS SUBMIT START END [STATE [MORE,TRES]]". */
void past_jobs(const char *rows);
#define PAST_DAY "2026-03-02"

/* Replays them into run.db, and returns "ID START NODELIST" for each job, or "ID STATE" unless it
 * completed. */
const char *past_replay(const char *options);

/* Of the last replay: "KIND COUNT: TEXT" for each note, and the lines of history.conf. */
const char *past_notes(void);
const char *past_amendments(void);
