/* The kinds of value in a document, and how people read them. */
#pragma once

#include "model/base.h"

#include <math.h>

typedef enum {
    CELL_TEXT,
    CELL_COMMAND, /* text to be typed */
    CELL_COUNT,
    CELL_NUMBER,
    CELL_SECONDS, /* a duration */
    CELL_SHARE,   /* of 1; people see a percentage */
    CELL_TIME,
} CellKind;

static inline bool is_text(CellKind kind)
{
    return kind == CELL_TEXT || kind == CELL_COMMAND;
}

/* Amounts are set flush right. */
static inline bool is_amount(CellKind kind)
{
    return !is_text(kind) && kind != CELL_TIME;
}

/* NAN, which stands for an unknown amount, if there is nothing to divide by. */
static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static inline double time_amount(Time time)
{
    return time == TIME_NEVER ? NAN : (double)time;
}

/* No cluster's history reaches back to 1980: an earlier time counts from a trace's own start. */
static inline bool is_calendar_time(double time)
{
    return time >= 10.0 * YEAR_S;
}

typedef struct {
    const char *symbol;
    int seconds;
} TimeUnit;

TimeUnit time_unit_for(double seconds);

/* Both are for g_free. The first gives a duration the unit that suits it. */
char *amount_format(CellKind kind, double number);
char *duration_format(double seconds, TimeUnit unit);
