#include "sim/cli/study_options.h"

enum { MAX_REPLICATES = 1000, MAX_THREADS = 4096 };

StudyOptions study_options = {.replicates = 5};

const GOptionEntry study_entries[] = {
    {"replicates", 0, 0, G_OPTION_ARG_INT, &study_options.replicates,
     "Run each under this many seeds (default 5)", "N"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &study_options.threads,
     "Runs at a time (default: one a core)", "N"},
    {0},
};

bool study_options_check(GError **error)
{
    if (study_options.replicates < 1 || study_options.replicates > MAX_REPLICATES)
        return fail(error, "--replicates takes a number from 1 to %d", MAX_REPLICATES);
    if (study_options.threads < 0 || study_options.threads > MAX_THREADS)
        return fail(error, "--threads takes a number from 1 to %d", MAX_THREADS);
    return true;
}
