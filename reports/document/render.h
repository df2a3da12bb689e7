/* A document as text, JSON, CSV or HTML. Each result is for g_free. */
#pragma once

#include "reports/document/document.h"

char *render_text(const Document *document, bool colour);

/* One object: "title", "findings", and each table under its key. */
char *render_json(const Document *document);

/* Every cell of every table on a line of its own, as table,row,column,value; or one table as is. */
char *render_csv(const Document *document);
char *render_csv_table(const Table *table);

/* One page that needs no other file. A chart that gnuplot cannot draw gives way to the reason. */
char *render_html(const Document *document);

#define GNUPLOT_IS_MISSING                                                                         \
    "Charts need gnuplot 5.2 or later: install the package gnuplot-nox (Debian, Ubuntu) or "       \
    "gnuplot"

/* Runs gnuplot, for a chart that has data. */
char *render_svg(const Chart *chart, GError **error);
bool chart_has_data(const Chart *chart);

#define CHART_SIGNATURE "<desc>A chart by gresim. "

/* Whether a file that begins so is a page or a chart from these functions. */
bool is_rendered(const char *start_of_file);
