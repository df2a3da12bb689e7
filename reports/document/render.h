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
bool is_rendered_html(const char *start_of_file);

/* Runs gnuplot. */
char *render_svg(const Chart *chart, GError **error);
