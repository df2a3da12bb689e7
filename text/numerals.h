/* Numbers as a spreadsheet shows them: 3.600, 3,600, 3 600 or 3'600, and 3.600,00. */
#pragma once

#include "model/base.h"

typedef enum { MARK_UNKNOWN, MARK_THOUSANDS, MARK_DECIMAL } MarkUse;

/* What one file means by a point and by a comma. Its numbers tell as they come. */
typedef struct {
    MarkUse point, comma;
} Numerals;

/* What a table's delimiter lets one expect. `whole` says that it has no fractions. */
Numerals numerals_begin(char delimiter, bool whole);

/* Rewrites a number in place, without thousands marks and with a point before any fraction. Other
 * text stays. `whole` says that the column has no fractions. False if the mark could mean either.
 */
bool numerals_respell(Numerals *numerals, char *text, bool whole);

#define NUMERALS_EXPECTED "a number without thousands marks: this one could be a decimal mark"

/* Whether the text is a whole number with marks between its thousands. */
bool has_thousands(const char *text);
