/* Numbers, sizes, durations and times as Slurm spells them. A parser returns false unless it
 * understands the whole text and the value is in range. */
#pragma once

#include "model/job.h"
#include "text/times.h"

bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value);

/* "12", "0.5", "1.2e+03", in any locale. */
bool parse_real(const char *text, double min, double max, double *value);

/* "4", "2k": K, M, G and T are powers of 1024. */
bool parse_count(const char *text, int64_t *count);

/* "4000", "62.5G": megabytes unless a unit follows. */
bool parse_megabytes(const char *text, int64_t *mb);

/* "90" (minutes), "5:30", "1:00:00", "2-12", "2-12:00:00"; UNLIMITED for "INFINITE" and its kin. */
bool parse_duration(const char *text, int *seconds);

/* A duration that shows its units, as pandas, Python and ISO 8601 write it: "0 days 00:22:19",
 * "1 day, 2:03:04.5", "0:22:19", "P0DT0H22M19S" or "22m 19s". */
bool parse_timedelta(const char *text, double *seconds);

char *format_duration(int64_t seconds); /* "1-02:03:04" */

/* Empty, or one of the ways to write that there is no value. */
bool is_unset(const char *text);

/* "CANCELLED by 1001", "OUT_OF_ME+", "CD". RESIZING reads as JOB_REQUEUED. */
bool state_parse(const char *text, JobState *state);
