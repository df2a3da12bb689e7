/* Numbers, sizes, durations and times as Slurm spells them. A parser returns false unless it
 * understands the whole text and the value is in range. */
#pragma once

#include "model/base.h"

/* The latest time that an input may name: the start of the year 2200. */
#define MAX_TIME INT64_C(7258118400)

bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value);

/* "12", "0.5", "1.2e+03", in any locale. */
bool parse_real(const char *text, double min, double max, double *value);

/* "4", "2k": K, M, G and T are powers of 1024. */
bool parse_count(const char *text, int64_t *count);

/* "4000", "62.5G": megabytes unless a unit follows. */
bool parse_megabytes(const char *text, int64_t *mb);

/* "90" (minutes), "5:30", "1:00:00", "2-12", "2-12:00:00"; UNLIMITED for "INFINITE" and its kin. */
bool parse_duration(const char *text, int *seconds);

/* "2026-01-05T08:00:00", its usual variants, a date alone, or Unix time. A time without a zone is
 * taken to be in `zone`, or as written (UTC) if that is NULL. */
bool parse_time(const char *text, GTimeZone *zone, Time *time);

/* Whether the text is a day written as 20260105, which parse_time() does not take for seconds. */
enum { BARE_DATE_DIGITS = 8 };
bool is_bare_date(const char *text);

/* "2026-01-05T08:00:00" and "1-02:03:04". */
char *format_time(Time time);
char *format_duration(int64_t seconds);
