/* The tables of a comparison, and the findings that rest on its groups. */
#pragma once

#include "reports/analysis/comparison.h"

typedef struct {
    const Comparison *comparison;
    Document *document;
    const char *names[2]; /* of the runs; they last as long as the document */
} ComparePage;

void compare_add_figures(const ComparePage *page);
void compare_add_groups(const ComparePage *page);
