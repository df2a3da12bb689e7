/* The words of a script's #SBATCH line. */
#pragma once

#include "model/base.h"

/* Appends the words of `text`, which follows "#SBATCH", to an array that owns them. "hetjob"
 * becomes ":", as on a command line. False if sbatch would refuse the line. */
bool directive_add_words(GPtrArray *words, const char *text, GError **error);
