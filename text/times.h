/* Points in time. A parser returns false unless it understands the whole text. */
#pragma once

#include "model/base.h"

/* The latest time that an input may name: the start of the year 2200. */
#define MAX_TIME INT64_C(7258118400)

/* "2026-01-05T08:00:00", its usual variants, "5 Jan 2026 8:00 AM", a date alone, or Unix time. A
 * time without a zone is taken to be in `zone`, or as written (UTC) if that is NULL. "1/5/2026" is
 * refused: see dates.h. */
bool parse_time(const char *text, GTimeZone *zone, Time *time);

/* Whether the text is a day written as 20260105, which parse_time() does not take for seconds. */
enum { BARE_DATE_DIGITS = 8 };
bool is_bare_date(const char *text);

char *format_time(Time time); /* "2026-01-05T08:00:00" */
