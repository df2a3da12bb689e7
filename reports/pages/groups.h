/* Tables of figures, a row for each group of jobs. */
#pragma once

#include "reports/figures/summary.h"

/* The figures that people see, as bits. JSON and CSV get all. */
typedef uint32_t FigureSet;
#define FIGURE_BIT(name) ((FigureSet)1 << FIGURE_##name)

enum { MAX_SHOWN_GROUPS = 15 };

/* The table "summary" for BY_ALL, else "by_partition" and so on. Accounts and users come with the
 * most jobs first, and people see only the first. */
Table *groups_add_table(Document *document, const Summary *summary, Grouping grouping,
                        FigureSet shown);

/* Bars of the mean and p95 wait in such a table, if it has groups and waits to compare. */
void groups_add_chart(Document *document, const Table *table, const char *key, const char *title);

/* Whether preemption or an outage discarded any work. */
bool groups_waste_work(const double *figures);

/* Each is a warning, if there is cause for it. `where` is "" or such as " in B". */
void groups_find_waste(Document *document, const double *figures, const char *where);
void groups_find_exempted(Document *document, const double *figures, const char *where);

/* "3 rejected, 1 cut short; 12 CPU-hours not done". For g_free. */
char *groups_describe_loss(Document *document, const double *figures);
