/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include "model/base.h"

/* One that understands escape sequences. */
bool is_terminal(int descriptor);

typedef struct {
    const char *unit; /* "jobs" */
    int64_t began_us, drawn_us;
    bool wanted, visible;
} Progress;

Progress progress_begin(const char *unit);
void progress_show(Progress *progress, int done, int total);

/* Wipes the bar. */
void progress_end(Progress *progress);
