/* Dates as people and spreadsheets write them: 5 Jan 2026, Jan 5, 2026 or 1/13/2026. */
#pragma once

#include "model/base.h"

typedef enum { ORDER_UNKNOWN, MONTH_FIRST, DAY_FIRST } DateOrder;

/* A date of three numbers that ends with the year, so that the others could be either way round. */
typedef struct {
    int first, second, year;
    DateOrder order; /* as far as this date shows */
    bool short_year; /* of two digits */
} YearLast;

/* Whether the text begins with such a date. */
bool year_last_parse(const char *text, YearLast *date);

enum { MAX_TIME_BYTES = 80 };

/* Writes a time again with its date as 2026-01-05, into `iso`, which has MAX_TIME_BYTES. False if
 * the text begins with no such date, or with one that needs an `order` and is given none. */
bool date_respell(const char *text, DateOrder order, char *iso);
