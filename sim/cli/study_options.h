/* The options of commands that make many runs. */
#pragma once

#include "model/base.h"

typedef struct {
    int replicates, threads;
} StudyOptions;

extern StudyOptions study_options;
extern const GOptionEntry study_entries[];

bool study_options_check(GError **error);
