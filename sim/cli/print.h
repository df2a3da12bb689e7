/* Shows a document in the form that the options ask for. */
#pragma once

#include "reports/document/document.h"

/* --csv, --table, --html and --charts. A command that takes them takes --json and --force too. */
extern const GOptionEntry print_options[];

/* Refuses options that contradict each other and files that must not be written, so that a command
 * can find out before it works. `inputs` is NULL-terminated. */
bool print_check(const char *const *inputs, GError **error);

/* Refuses a --table that is none of these NULL-terminated keys, for a command that knows its
 * tables before it works. */
bool print_check_table(const char *const *keys, GError **error);

bool print_wants_charts(void);

/* Writes the files asked for, and prints text, JSON or CSV: even if a file cannot be written, as
 * the result may have taken hours. */
bool print_document(const Document *document, GError **error);
