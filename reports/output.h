/* A file that appears under its name only when it is complete. Until then it is NAME.partial-XXXXXX
 * beside it, so a kill, a full disk or a second writer cannot harm what the name stands for. */
#pragma once

#include "model/base.h"

#include <stdio.h>

typedef struct Output Output;

/* Unless `replace` is set, a file that has the name now or at output_commit is kept: an error. */
Output *output_open(const char *path, bool replace, GError **error);

/* Write to the stream, or let a library open the path. */
FILE *output_stream(const Output *output);
const char *output_partial_path(const Output *output);

/* Gives the file its name, unless a write to the stream has failed. */
bool output_commit(Output *output, GError **error);

/* Removes what was not committed. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Fails as output_open would, so that a command can find out before it works. */
bool output_check(const char *path, bool replace, GError **error);

/* All of the above for a text in memory. */
bool output_save(const char *path, const char *text, bool replace, GError **error);

/* For main(): from now on Ctrl-C, a hang-up or SIGTERM removes the partial files. */
void output_clean_up_on_signals(void);

/* For a program that is about to end abruptly. Safe in a signal handler. */
void output_remove_partial_files(void);
